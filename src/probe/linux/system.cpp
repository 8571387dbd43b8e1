#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <sched.h>

#include <mutex>

#include "src/host/linux/descriptor.h"
#include "src/probe/system.h"

namespace cudoctor::probe {
namespace {

int protocol_stream = STDOUT_FILENO;

}  // namespace

const char* const kDriverLibrary = "libcuda.so.1";

Texts nvml_libraries() { return {"libnvidia-ml.so.1"}; }

// The reference BLAS is left out: it is far slower than Eigen.
std::vector<Blas> blas_libraries() {
  return {{"libopenblas.so.0", "OpenBLAS"}, {"libmkl_rt.so.2", "MKL"}, {"libmkl_rt.so", "MKL"}};
}

std::size_t usable_processors() {
  cpu_set_t allowed;
  return ::sched_getaffinity(0, sizeof allowed, &allowed) == 0
             ? static_cast<std::size_t>(CPU_COUNT(&allowed))
             : 1;
}

void claim_output() {
  protocol_stream = ::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3);
  ::dup2(STDERR_FILENO, STDOUT_FILENO);
}

void write_output(std::string_view text) {
  static std::mutex whole_lines;
  const std::scoped_lock lock(whole_lines);
  write_all(protocol_stream, text);
}

void end_at_once(int status) { ::_exit(status); }

Library open_library(const std::string& name) {
  Library library;
  library.handle = ::dlopen(name.c_str(), RTLD_NOW);
  if (library.handle == nullptr) {
    const char* error = ::dlerror();
    library.error = error != nullptr ? error : "cannot be loaded";
  } else if (link_map* map = nullptr; ::dlinfo(library.handle, RTLD_DI_LINKMAP, &map) == 0) {
    library.path = map->l_name;
  }
  return library;
}

void* find_symbol(const Library& library, const char* name) {
  return ::dlsym(library.handle, name);
}

}  // namespace cudoctor::probe
