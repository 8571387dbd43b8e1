#include "src/base/error.h"
#include "src/host/native.h"
#include "src/host/windows/win32.h"

// This needs windows.h first.
#include <shellapi.h>

namespace cudoctor {
namespace {

// A console takes UTF-16 whatever its code page is. Files and pipes get UTF-8.
bool write_stream(DWORD which, std::string_view text) {
  HANDLE stream = ::GetStdHandle(which);
  if (DWORD mode = 0; ::GetConsoleMode(stream, &mode) == 0) return win32::write_all(stream, text);
  const std::wstring characters = win32::wide(text);
  DWORD written = 0;
  return ::WriteConsoleW(stream, characters.data(), static_cast<DWORD>(characters.size()), &written,
                         nullptr) != 0;
}

[[noreturn]] void fail_to_write(const std::string& path, DWORD reason = ::GetLastError()) {
  throw UserError("cannot write " + printable(path) + ": " + win32::error_text(reason));
}

}  // namespace

Texts program_arguments(int /*count*/, const char* const* /*values*/) {
  // main's own have lost what the code page lacks.
  int count = 0;
  wchar_t** values = ::CommandLineToArgvW(::GetCommandLineW(), &count);
  Texts arguments;
  for (int index = 1; index < count; ++index) arguments.push_back(win32::narrow(values[index]));
  ::LocalFree(values);
  return arguments;
}

Terminal output_terminal() {
  HANDLE stream = ::GetStdHandle(STD_OUTPUT_HANDLE);
  DWORD mode = 0;
  if (::GetConsoleMode(stream, &mode) == 0) return {};
  // The fonts of the old console window have no check mark.
  const bool modern = ::GetEnvironmentVariableW(L"WT_SESSION", nullptr, 0) != 0 ||
                      ::GetEnvironmentVariableW(L"TERM_PROGRAM", nullptr, 0) != 0;
  return {true, ::SetConsoleMode(stream, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING) != 0, modern};
}

void write_standard_output(std::string_view text) {
  if (!write_stream(STD_OUTPUT_HANDLE, text)) fail_to_write("the output");
}

void write_standard_error(std::string_view text) { write_stream(STD_ERROR_HANDLE, text); }

void write_file_atomically(const std::string& path, const std::string& content,
                           std::chrono::milliseconds /*patience*/) {
  win32::Handle file(::CreateFileW(win32::wide_path(path).c_str(), GENERIC_WRITE,
                                   FILE_SHARE_READ | FILE_SHARE_WRITE, nullptr, OPEN_EXISTING, 0,
                                   nullptr));
  if (!file.is_open() && ::GetLastError() != ERROR_FILE_NOT_FOUND) fail_to_write(path);
  // NUL or a pipe must be written to, not replaced.
  if (file.is_open() && ::GetFileType(file.get()) != FILE_TYPE_DISK) {
    if (!win32::write_all(file.get(), content)) fail_to_write(path);
    return;
  }
  const std::string target = win32::path_of_file(file.get()).value_or(path);
  const std::wstring draft =
      win32::wide_path(target + "." + std::to_string(::GetCurrentProcessId()) + ".tmp");
  file.reset();
  file.reset(::CreateFileW(draft.c_str(), GENERIC_WRITE, 0, nullptr, CREATE_NEW, 0, nullptr));
  if (!file.is_open()) fail_to_write(path);
  const bool written = win32::write_all(file.get(), content) && ::FlushFileBuffers(file.get()) != 0;
  DWORD reason = ::GetLastError();
  file.reset();
  if (written) {
    if (::MoveFileExW(draft.c_str(), win32::wide_path(target).c_str(), MOVEFILE_REPLACE_EXISTING) !=
        0)
      return;
    reason = ::GetLastError();
  }
  ::DeleteFileW(draft.c_str());
  fail_to_write(path, reason);
}

}  // namespace cudoctor
