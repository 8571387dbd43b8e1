#include "src/base/error.h"
#include "src/cli/commands.h"
#include "src/host/native.h"
#include "src/probe/probes.h"

namespace cudoctor {
namespace {

void tell(const std::string& message) { write_standard_error("cudoctor: " + message + "\n"); }

Style style_for(const Host& host, bool to_file) {
  const Terminal terminal = output_terminal();
  const bool colour_refused =
      !host.variable("NO_COLOR").value_or("").empty() || host.variable("TERM") == "dumb";
  return {terminal.colour && !to_file && !colour_refused, terminal.unicode,
          terminal.present && !to_file};
}

int run(const Texts& words) {
  if (!words.empty() && words.front() == "probe")
    probe::run_probe(Texts(words.begin() + 1, words.end()));
  Arguments arguments = parse_arguments(words);
  arguments.checks.progress = [](const std::string& step) { tell(step + " ..."); };
  const auto host = make_native_host(
      [](const std::string& subject) { tell("waiting for " + printable(subject) + " ..."); });
  const Result result =
      run_command(arguments, *host, style_for(*host, arguments.output.has_value()));
  if (!result.refused)
    arguments.output ? write_file_atomically(*arguments.output, result.output)
                     : write_standard_output(result.output);
  if (!result.remark.empty()) tell(result.remark);
  return result.status;
}

}  // namespace
}  // namespace cudoctor

int main(int argc, char** argv) {
  using namespace cudoctor;
  try {
    return run(program_arguments(argc, argv));
  } catch (const UserError& error) {
    tell(error.what());
  } catch (const std::exception& error) {
    tell(std::string("internal error: ") + error.what());
  }
  return kBadUsage;
}
