// Runs commands in turn, round after round, and prints their times and peak memory as a table.
// It uses the working folder for their output.
#include <fcntl.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <fstream>
#include <random>

#include "src/base/text.h"

namespace cudoctor {
namespace {

constexpr const char* kOutputFile = "output";

struct Contestant {
  std::string title;
  std::string expected;  // in its output, so that a quick failure does not pass for speed
  std::vector<char*> command{};
  std::vector<double> milliseconds{};
  double peak_mib = 0;

  [[nodiscard]] double quantile(double fraction) const {
    return milliseconds[static_cast<std::size_t>(fraction *
                                                 static_cast<double>(milliseconds.size() - 1))];
  }
};

bool printed(const std::string& expected) {
  std::ifstream output(kOutputFile);
  for (std::string line; std::getline(output, line);) {
    if (contains(line, expected)) return true;
  }
  return false;
}

bool run_once(Contestant& contestant) {
  posix_spawn_file_actions_t streams;
  posix_spawn_file_actions_init(&streams);
  posix_spawn_file_actions_addopen(&streams, 1, kOutputFile, O_WRONLY | O_CREAT | O_TRUNC, 0600);
  posix_spawn_file_actions_adddup2(&streams, 1, 2);
  ::unlink(kOutputFile);
  const auto start = std::chrono::steady_clock::now();
  pid_t child = 0;
  int status = 0;
  rusage usage{};
  const bool ran = posix_spawnp(&child, contestant.command[0], &streams, nullptr,
                                contestant.command.data(), environ) == 0 &&
                   ::wait4(child, &status, 0, &usage) == child;
  contestant.milliseconds.push_back(
      std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
  posix_spawn_file_actions_destroy(&streams);
  contestant.peak_mib = std::max(contestant.peak_mib, static_cast<double>(usage.ru_maxrss) / 1024);
  return ran && (contestant.expected.empty() ? status == 0 : printed(contestant.expected));
}

int compare(std::vector<Contestant>& all, std::int64_t rounds) {
  std::vector<std::reference_wrapper<Contestant>> order(all.begin(), all.end());
  std::mt19937 random(1);
  // Round 0 warms the caches.
  for (std::int64_t round = 0; round <= rounds; ++round) {
    // The driver is still clearing up after one run when the next starts.
    std::shuffle(order.begin(), order.end(), random);
    for (Contestant& contestant : order) {
      if (!run_once(contestant)) {
        std::fprintf(stderr, "%s did not give what was expected\n", contestant.title.c_str());
        return 1;
      }
      if (round == 0) contestant.milliseconds.clear();
    }
  }
  std::puts("| Run | Median | Quartiles | Of the first | Peak memory |\n|-|-|-|-|-|");
  for (Contestant& contestant : all) {
    std::sort(contestant.milliseconds.begin(), contestant.milliseconds.end());
    const int decimals = contestant.quantile(0.5) < 100 ? 1 : 0;
    std::printf("| %s | %.*f ms | %.*f–%.*f ms | %.2f | %.0f MiB |\n", contestant.title.c_str(),
                decimals, contestant.quantile(0.5), decimals, contestant.quantile(0.25), decimals,
                contestant.quantile(0.75), contestant.quantile(0.5) / all.front().quantile(0.5),
                contestant.peak_mib);
  }
  return 0;
}

}  // namespace
}  // namespace cudoctor

int main(int argc, char** argv) {
  std::vector<cudoctor::Contestant> all;
  for (int at = 2; at + 2 < argc; ++at) {
    auto& command = all.emplace_back(cudoctor::Contestant{argv[at], argv[at + 1]}).command;
    for (at += 2; at < argc && std::string_view(argv[at]) != ";"; ++at) command.push_back(argv[at]);
    command.push_back(nullptr);
  }
  const auto rounds = all.empty() ? std::nullopt : cudoctor::parse_integer(argv[1]);
  if (rounds && *rounds > 0) return cudoctor::compare(all, *rounds);
  std::fputs("usage: benchmark ROUNDS TITLE EXPECTED COMMAND... [';' TITLE ...]\n", stderr);
  return 2;
}
