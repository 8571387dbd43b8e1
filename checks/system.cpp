// The operating system, the process's limits and the variables that bear on CUDA.
#include "src/parse/system.h"

#include "checks/check.h"

namespace cudoctor {
namespace {

Facts check_system(const Context& context) {
  const Host& host = context.host;
  const SystemInfo system = host.system();
  Facts facts;
  facts.set("os.kernel", system.kernel_release, "uname -r");
  facts.set("os.architecture", system.architecture, "uname -m");
  facts.set_if_known("os.glibc", Version::parse(system.glibc), "glibc");
  if (const auto text = read_text(host, "/etc/os-release")) {
    const Distribution distribution = parse_os_release(*text);
    facts.set("os.name", distribution.name, "/etc/os-release");
    facts.set("os.family", distribution.family, "/etc/os-release");
    facts.set_if_known("os.version", distribution.version, "/etc/os-release");
  }

  facts.set_absent("limits.address_space_mib", "ulimit -v");
  if (system.address_space_limit)
    facts.set("limits.address_space_mib", *system.address_space_limit >> 20, "ulimit -v");
  facts.set("limits.address_space_hard", system.address_space_hard_limit, "ulimit -H -v");

  for (const std::string name :
       {"CUDA_VISIBLE_DEVICES", "CUDA_DISABLE_PTX_JIT", "CUDA_DISABLE_JIT", "CUDA_FORCE_PTX_JIT",
        "CUDA_FORCE_JIT", "CUDA_HOME", "CUDA_PATH", "CUDACXX", "CONDA_PREFIX", "LD_LIBRARY_PATH",
        "LD_PRELOAD", "PATH", "NVIDIA_VISIBLE_DEVICES", "NVIDIA_DRIVER_CAPABILITIES",
        "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "MODULESHOME"}) {
    facts.set_or_absent("env." + lowercase(name), host.variable(name), "environment");
  }
  return facts;
}

const Registration system_check("system", check_system);

}  // namespace
}  // namespace cudoctor
