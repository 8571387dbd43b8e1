#include "src/host/windows/launch.h"

#include <map>

namespace cudoctor::win32 {
namespace {

// As the C runtime splits it again: backslashes count only before a quote. cmd.exe, which runs a
// batch file, leaves its own signs alone inside quotes.
std::string quoted_argument(const std::string& argument) {
  if (!argument.empty() && argument.find_first_of(" \t\n\v\"&|<>^") == kNowhere) return argument;
  std::string text = "\"";
  std::size_t backslashes = 0;
  for (const char character : argument) {
    if (character == '"') text.append(backslashes + 1, '\\');
    backslashes = character == '\\' ? backslashes + 1 : 0;
    text += character;
  }
  return text.append(backslashes, '\\') + "\"";
}

std::wstring environment_block(const EnvironmentChanges& changes) {
  std::map<std::string, std::string> entries;
  for (const std::string& entry : environment_entries())
    entries[lowercase(entry.substr(0, entry.find('=', 1)))] = entry;
  for (const auto& [name, value] : changes) {
    entries.erase(lowercase(name));
    if (value) entries[lowercase(name)] = name + "=" + *value;
  }
  std::wstring block;
  for (const auto& entry : entries) block += wide(entry.second) + L'\0';
  return block + L'\0';
}

}  // namespace

Pipe::Pipe() {
  constexpr DWORD kRoom = 1U << 20U;
  HANDLE read_end = nullptr;
  HANDLE write_end = nullptr;
  ::CreatePipe(&read_end, &write_end, nullptr, kRoom);
  reading.reset(read_end);
  writing.reset(write_end);
}

std::string Pipe::take() {
  DWORD count = 0;
  if (!reading.is_open() ||
      ::PeekNamedPipe(reading.get(), nullptr, 0, nullptr, &count, nullptr) == 0)
    reading.reset();
  std::string text(count, '\0');
  if (count > 0 && ::ReadFile(reading.get(), text.data(), count, &count, nullptr) == 0) return "";
  text.resize(count);
  return text;
}

bool Process::start(const Command& command, const std::array<HANDLE, 3>& streams, DWORD flags) {
  Texts arguments = command.arguments;
  arguments.front() = arguments.front() == Command::kSelf
                          ? path_of_module()
                          : replace_all(arguments.front(), "/", "\\");
  const std::wstring program = wide_path(arguments.front());
  for (std::string& argument : arguments) argument = quoted_argument(argument);
  std::wstring line = wide(join(arguments, " "));
  std::wstring environment = environment_block(command.environment);

  std::array<Handle, 3> copies;
  std::vector<HANDLE> inherited;
  for (std::size_t index = 0; index < streams.size(); ++index) {
    HANDLE copy = nullptr;
    if (::DuplicateHandle(::GetCurrentProcess(), streams[index], ::GetCurrentProcess(), &copy, 0,
                          TRUE, DUPLICATE_SAME_ACCESS) == 0)
      continue;
    copies[index].reset(copy);
    inherited.push_back(copy);
  }
  // Without the list, a child that another thread starts meanwhile would hold these pipes open.
  SIZE_T size = 0;
  ::InitializeProcThreadAttributeList(nullptr, 1, 0, &size);
  std::vector<char> attributes(size);
  STARTUPINFOEXW startup{};
  startup.lpAttributeList = reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(attributes.data());
  ::InitializeProcThreadAttributeList(startup.lpAttributeList, 1, 0, &size);
  ::UpdateProcThreadAttribute(startup.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST,
                              inherited.data(), inherited.size() * sizeof(HANDLE), nullptr,
                              nullptr);
  startup.StartupInfo.cb = sizeof startup;
  startup.StartupInfo.dwFlags = STARTF_USESTDHANDLES;
  startup.StartupInfo.hStdInput = copies[0].get();
  startup.StartupInfo.hStdOutput = copies[1].get();
  startup.StartupInfo.hStdError = copies[2].get();

  PROCESS_INFORMATION started{};
  ::CreateProcessW(program.c_str(), line.data(), nullptr, nullptr, TRUE,
                   flags | CREATE_UNICODE_ENVIRONMENT | EXTENDED_STARTUPINFO_PRESENT,
                   environment.data(), nullptr, &startup.StartupInfo, &started);
  ::DeleteProcThreadAttributeList(startup.lpAttributeList);
  process.reset(started.hProcess);
  thread.reset(started.hThread);
  id = started.dwProcessId;
  return process.is_open();
}

void Process::record_end(ProcessResult& result) const {
  DWORD status = 0;
  ::GetExitCodeProcess(process.get(), &status);
  // An exception's code is the status, and -1 is a common plain one.
  const bool crashed = status >> 28U == 0xc;
  result.end = crashed ? ProcessResult::End::Signalled : ProcessResult::End::Exited;
  result.code = static_cast<int>(status);
}

}  // namespace cudoctor::win32
