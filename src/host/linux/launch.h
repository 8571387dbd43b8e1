#pragma once

#include <sys/types.h>

#include <array>
#include <optional>

#include "src/host/host.h"

namespace cudoctor {

// An isolated child has a process group of its own, leaves no core dump and dies with us.
enum class Isolation { Isolated, None };

// Starts the command with `streams` as its stdin, stdout and stderr. The caller reaps it.
std::optional<pid_t> launch(const Command& command, const std::array<int, 3>& streams,
                            Isolation isolation = Isolation::Isolated);

// From the status that waitpid gives.
void record_end(int status, ProcessResult& result);

}  // namespace cudoctor
