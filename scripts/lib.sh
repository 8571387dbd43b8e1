# shellcheck shell=bash
# Shared by the scripts beside it.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# Where scripts/get-parts puts real toolkits and drivers for the tests.
# shellcheck disable=SC2034
parts=${CUDOCTOR_PARTS:-${XDG_CACHE_HOME:-$HOME/.cache}/cudoctor/parts}

is_installed() {
  [[ $(dpkg-query -W -f '${Status}' "$1" 2>/dev/null) == *"ok installed"* ]]
}

has_boost() {
  local version
  version=$(sed -n 's/^#define BOOST_VERSION //p' /usr/include/boost/version.hpp 2>/dev/null) || true
  ((${version:-0} >= 108100))
}

# Installs what is missing of the build's own packages and the named ones. Elsewhere than on Debian
# and Ubuntu it does nothing, and CMake names what it lacks.
install_missing() {
  command -v apt-get >/dev/null || return 0
  local missing=() package sudo=()
  for package in g++ cmake ninja-build libfmt-dev libtomlplusplus-dev nlohmann-json3-dev libcli11-dev zlib1g-dev libeigen3-dev "$@"; do
    is_installed "$package" || missing+=("$package")
  done
  has_boost || missing+=(libboost-dev)
  ((${#missing[@]})) || return 0

  echo "Installing with apt-get: ${missing[*]}" >&2
  ((EUID == 0)) || sudo=(sudo)
  "${sudo[@]}" apt-get update -qq >&2 </dev/null
  # Debian 12's default Boost is 1.74, and it has 1.81 beside it.
  if ! has_boost && [[ $(apt-cache show libboost-dev) == *"Version: 1.7"* ]]; then
    missing[-1]=libboost1.81-dev
  fi
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2 </dev/null
}

# Installs conda-forge's packages into a folder of that name among the parts, unless it is there.
get_conda() {
  local folder=$parts/$1
  shift
  [[ -f $folder/.complete ]] && return
  if ! command -v micromamba >/dev/null; then
    echo "This needs micromamba on PATH, to install from conda-forge: $*" >&2
    return 2
  fi
  echo "Installing $folder" >&2
  rm -rf "$folder"
  micromamba create --quiet --yes --prefix "$folder" --override-channels --channel conda-forge "$@" >&2
  touch "$folder/.complete"
}

# Builds a target in build/. It stays off stdout, and is silent when there is nothing to do.
build() {
  local log
  if [[ ! -f $root/build/build.ninja && ! -f $root/build/Makefile ]]; then
    echo "Building in $root/build; the first time takes a few minutes." >&2
    local generator=()
    [[ -f $root/build/CMakeCache.txt ]] || generator=(-G Ninja)
    log=$(cmake -S "$root" -B "$root/build" "${generator[@]}" 2>&1) || { echo "$log" >&2 && return 2; }
  fi
  log=$(cmake --build "$root/build" --parallel "$(nproc)" --target "$1" 2>&1) || { echo "$log" >&2 && return 2; }
}

# As build, for a target under tests/: GoogleTest may have been missing when build/ was configured.
build_with_tests() {
  [[ ! -f $root/build/CMakeCache.txt ]] || cmake -S "$root" -B "$root/build" -DCUDOCTOR_TESTS=ON >/dev/null
  build "$1"
}

# Prints the median of five runs of cudoctor, after checking that the output has what it should.
measure() {
  local title=$1 expected=$2
  shift 2
  "$root/build/cudoctor" "$@" >output 2>&1 || true
  grep -q "$expected" output || { echo "$title: expected $expected" >&2 && return 1; }
  for _ in 1 2 3 4 5; do
    /usr/bin/time -q -o timing -f "%e s, %M KiB" "$root/build/cudoctor" "$@" >/dev/null 2>&1 || true
    cat timing
  done | sort -n | sed -n "3s/^/$title: /p"
}
