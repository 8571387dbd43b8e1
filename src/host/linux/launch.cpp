#include "src/host/linux/launch.h"

#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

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

std::vector<char*> pointers_to(Texts& texts) {
  std::vector<char*> pointers;
  for (std::string& text : texts) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

// Runs in our own memory until the exec, so it makes system calls only.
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

// A fork, as Boost.Process makes, copies the page tables of every thread's heap, which is a fifth
// of a short run. posix_spawn cannot tie the child's life to ours.
[[gnu::noinline]] std::optional<pid_t> spawn(char* const* arguments, char* const* environment,
                                             const std::array<int, 3>& streams,
                                             Isolation isolation) {
  volatile bool failed = false;
  const pid_t child = ::vfork();
  if (child == 0) {
    prepare_child(streams, isolation);
    ::execve(arguments[0], arguments, environment);
    failed = true;
    ::_exit(127);
  }
  if (failed) ::waitpid(child, nullptr, 0);
  return child < 0 || failed ? std::nullopt : std::optional(child);
}

}  // namespace

std::optional<pid_t> launch(const Command& command, const std::array<int, 3>& streams,
                            Isolation isolation) {
  Texts words = command.arguments;
  if (words.front() == Command::kSelf) words.front() = own_executable();
  if (words.front().empty()) return std::nullopt;
  Texts entries = changed_environment(command.environment);
  return spawn(pointers_to(words).data(), pointers_to(entries).data(), streams, isolation);
}

void record_end(int status, ProcessResult& result) {
  result.end = WIFSIGNALED(status) ? ProcessResult::End::Signalled : ProcessResult::End::Exited;
  result.code = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status);
}

}  // namespace cudoctor
