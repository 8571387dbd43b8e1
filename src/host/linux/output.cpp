#include <fcntl.h>
#include <sys/stat.h>

#include <array>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <thread>

#include "src/base/error.h"
#include "src/host/leftovers.h"
#include "src/host/linux/descriptor.h"
#include "src/host/native.h"

namespace cudoctor {
namespace {

[[noreturn]] void fail_to_write(const std::string& path, int reason) {
  throw UserError("cannot write " + printable(path) + ": " + std::strerror(reason));
}

int open_stream(const std::string& path, std::chrono::milliseconds patience) {
  const auto give_up = std::chrono::steady_clock::now() + patience;
  while (true) {
    const int stream = ::open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC | O_NONBLOCK);
    if (stream >= 0 || errno != ENXIO || std::chrono::steady_clock::now() > give_up) return stream;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

}  // namespace

Texts program_arguments(int count, const char* const* values) {
  return {values + std::min(count, 1), values + count};
}

Terminal output_terminal() {
  std::string locale;
  for (const char* name : {"LC_ALL", "LC_CTYPE", "LANG"}) {
    if (const char* value = std::getenv(name); value != nullptr && locale.empty())
      locale = lowercase(value);
  }
  const bool present = ::isatty(STDOUT_FILENO) != 0;
  return {present, present, contains(locale, "utf-8") || contains(locale, "utf8")};
}

void write_standard_output(std::string_view text) {
  if (!write_all(STDOUT_FILENO, text)) fail_to_write("the output", errno);
}

void write_standard_error(std::string_view text) { write_all(STDERR_FILENO, text); }

void write_file_atomically(const std::string& path, const std::string& content,
                           std::chrono::milliseconds patience) {
  struct stat old {};
  const bool replacing = ::stat(path.c_str(), &old) == 0;
  // A device, a pipe or one of our own streams must be written to, not replaced.
  if (replacing && (!S_ISREG(old.st_mode) || path == "/dev/stdout" || path == "/dev/stderr" ||
                    path.starts_with("/dev/fd/"))) {
    const Descriptor stream(
        open_stream(path, S_ISFIFO(old.st_mode) ? patience : std::chrono::milliseconds()));
    if (!stream.is_open() && errno == ENXIO && S_ISFIFO(old.st_mode))
      throw UserError("cannot write " + printable(path) + ": it is a pipe that nothing reads");
    if (!stream.is_open() || !write_all(stream.get(), content)) fail_to_write(path, errno);
    return;
  }
  if (replacing && ::access(path.c_str(), W_OK) != 0) fail_to_write(path, errno);

  std::array<char, PATH_MAX> real{};
  const std::string target = ::realpath(path.c_str(), real.data()) != nullptr ? real.data() : path;
  const std::string draft = target + "." + std::to_string(::getpid()) + ".tmp";
  const Descriptor file(::open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (!file.is_open()) fail_to_write(path, errno);
  const Leftover unless_renamed([&] { ::unlink(draft.c_str()); });
  if (replacing) ::fchmod(file.get(), old.st_mode & 0777U);
  if (!write_all(file.get(), content) || ::fsync(file.get()) != 0 ||
      std::rename(draft.c_str(), target.c_str()) != 0) {
    fail_to_write(path, errno);
  }
}

}  // namespace cudoctor
