#pragma once

#include "src/base/shell.h"

namespace cudoctor {

enum class System { Linux, Windows };

// How an operating system names things.
struct Conventions {
  System system;
  char list_separator;
  const char* program_suffix;
  const char* library_variable;  // the list of folders that libraries are loaded from
  const char* home_variable;
  const char* driver_library;
  bool names_have_case;
  Shell shell;
};

inline constexpr Conventions kLinux = {System::Linux,  ':',  "",          "LD_LIBRARY_PATH", "HOME",
                                       "libcuda.so.1", true, Shell::Posix};
inline constexpr Conventions kWindows = {System::Windows, ';',          ".exe", "PATH",
                                         "USERPROFILE",   "nvcuda.dll", false,  Shell::PowerShell};

}  // namespace cudoctor
