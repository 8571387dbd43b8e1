#include <windows.h>

#include <array>
#include <cstdlib>

#include "tests/fake/settings.h"

std::filesystem::path fake::folder() {
  HMODULE module = nullptr;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, reinterpret_cast<LPCWSTR>(&folder),
                     &module);
  std::array<wchar_t, 4096> path{};
  GetModuleFileNameW(module, path.data(), path.size());
  return std::filesystem::path(path.data()).parent_path();
}

void fake::crash() { RaiseException(EXCEPTION_ACCESS_VIOLATION, 0, 0, nullptr); }

// Windows has no fork.
void fake::leave_a_child() { std::abort(); }
