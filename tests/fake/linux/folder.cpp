#include <dlfcn.h>
#include <unistd.h>

#include <csignal>

#include "tests/fake/settings.h"

std::filesystem::path fake::folder() {
  Dl_info info{};
  dladdr(reinterpret_cast<void*>(&folder), &info);
  return std::filesystem::path(info.dli_fname).parent_path();
}

void fake::crash() { std::raise(SIGSEGV); }

void fake::leave_a_child() {
  if (fork() != 0) return;
  sleep(600);
  _exit(0);
}
