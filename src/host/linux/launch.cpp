#include "src/host/linux/launch.h"

#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <mutex>
#include <utility>

#include <boost/version.hpp>
#if BOOST_VERSION >= 108600
#include <boost/process/v1/child.hpp>
#include <boost/process/v1/error.hpp>
#include <boost/process/v1/exe.hpp>
#include <boost/process/v1/extend.hpp>
namespace process = boost::process::v1;
#else
#include <boost/process/child.hpp>
#include <boost/process/error.hpp>
#include <boost/process/exe.hpp>
#include <boost/process/extend.hpp>
namespace process = boost::process;
#endif

namespace cudoctor {
namespace {

std::string own_executable() {
  constexpr const char* kLink = "/proc/self/exe";
  if (const char* starter = std::getenv("CUDOCTOR_SELF"); starter != nullptr && *starter != 0)
    return starter;
  if (::access(kLink, X_OK) == 0) return kLink;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): getauxval returns addresses as integers.
  const auto* started_as = reinterpret_cast<const char*>(::getauxval(AT_EXECFN));
  return started_as != nullptr ? started_as : kLink;
}

// Boost's own environment class drops empty values, and an empty CUDA_VISIBLE_DEVICES matters.
Texts changed_environment(const EnvironmentChanges& changes) {
  Texts entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string text = *entry;
    if (!changes.contains(text.substr(0, text.find('=')))) entries.push_back(text);
  }
  for (const auto& [name, value] : changes) {
    if (value) entries.push_back(name + "=" + *value);
  }
  return entries;
}

// Boost's own argument list reads the first letter of an empty argument.
std::vector<char*> pointers_to(Texts& texts) {
  std::vector<char*> pointers;
  for (std::string& text : texts) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

// Runs between fork and exec, so it must not allocate.
void prepare_child(const std::array<int, 3>& streams, Isolation isolation) {
  int target = 0;
  for (const int stream : streams) ::dup2(stream, target++);
  if (isolation == Isolation::None) return;
  ::setpgid(0, 0);
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  ::signal(SIGPIPE, SIG_DFL);
  const rlimit no_core_dump{};
  ::setrlimit(RLIMIT_CORE, &no_core_dump);
}

}  // namespace

std::optional<pid_t> launch(const Command& command, const std::array<int, 3>& streams,
                            Isolation isolation) {
  Texts words = command.arguments;
  if (words.front() == Command::kSelf) words.front() = own_executable();
  if (words.front().empty()) return std::nullopt;
  Texts entries = changed_environment(command.environment);
  std::vector<char*> arguments = pointers_to(words);
  std::vector<char*> environment = pointers_to(entries);

  // Boost's pipe for exec errors would leak into a child that another thread starts meanwhile.
  static std::mutex one_at_a_time;
  const std::scoped_lock lock(one_at_a_time);
  std::error_code error;
  process::child child(
      process::exe = words.front(), error,
      process::extend::on_setup =
          [&](auto& executor) {
            executor.cmd_line = arguments.data();
            executor.env = environment.data();
          },
      process::extend::on_exec_setup = [&](auto&) { prepare_child(streams, isolation); });
  if (error) return std::nullopt;
  child.detach();
  return child.id();
}

void record_end(int status, ProcessResult& result) {
  result.end = WIFSIGNALED(status) ? ProcessResult::End::Signalled : ProcessResult::End::Exited;
  result.code = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status);
}

}  // namespace cudoctor
