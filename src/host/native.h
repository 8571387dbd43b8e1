#pragma once

#include <functional>
#include <memory>
#include <string>

#include "src/host/host.h"

// What each platform implements, in the folder named after it. All text is UTF-8.
namespace cudoctor {

// Told the subject of a command that is taking long.
using SlowCommandListener = std::function<void(const std::string& subject)>;

// `patience` is how long a named pipe may be without its other end.
std::unique_ptr<Host> make_native_host(SlowCommandListener on_slow,
                                       std::chrono::milliseconds patience = {});
// Once, before anything else: sets up the standard streams, and what an interruption clears away.
void prepare_process();
ProcessResult run_process(const Command& command, const SlowCommandListener& on_slow);
ProcessResult run_attached_process(const Command& command, bool output_to_errors);

// From what main was given, and without the program's own name.
Texts program_arguments(int count, const char* const* values);

struct Terminal {
  bool present = false;  // as the standard output
  bool colour = false;
  bool unicode = false;
};

Terminal output_terminal();
// Throws UserError.
void write_standard_output(std::string_view text);
void write_standard_error(std::string_view text);
// Replaces the file only once the new content is whole. Throws UserError.
void write_file_atomically(const std::string& path, const std::string& content,
                           std::chrono::milliseconds patience);

}  // namespace cudoctor
