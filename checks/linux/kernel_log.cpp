// What the driver has told the kernel log since boot.
#include "checks/driver_probe.h"
#include "src/parse/kernel.h"

namespace cudoctor::on_linux {
namespace {

// Open to the adm and systemd-journal groups where dmesg needs root.
std::optional<std::string> read_journal(const Context& context) {
  const auto journalctl = find_system_program(context.host, "journalctl");
  if (!journalctl) return std::nullopt;
  const ProcessResult result = context.run(
      {*journalctl, "-k", "-b", "-q", "--no-pager", "-n", "20000", "-o", "short-monotonic"});
  return result.succeeded() && !trim(result.output).empty() ? std::optional(result.output)
                                                            : std::nullopt;
}

Facts check_kernel_log(const Context& context) {
  Facts facts;
  List& log = facts.lists["kernel_log"] = {{}, false, "only root may read it"};
  // After the probe, so that what the probe provoked is in it.
  const bool trouble = !driver_works(context.facts_of("driver"));
  auto text = context.host.kernel_log();
  if (!text && trouble && !context.facts_of("pci").list("pci").items.empty())
    text = read_journal(context);
  if (!text) return facts;

  log = {{}, true, "kernel log"};
  const std::int64_t now = context.host.system().uptime_seconds;
  for (const LogMessage& message : parse_kernel_log(*text)) {
    Record& entry = log.items.emplace_back();
    entry.set("text", message.text, "kernel log");
    entry.set_or_absent("xid", message.xid, "kernel log");
    entry.set_or_absent("address", message.address, "kernel log");
    if (message.second)
      entry.set("minutes_ago", std::max<std::int64_t>(0, now - *message.second) / 60);
  }
  return facts;
}

const Registration kernel_log_check("kernel_log", check_kernel_log, System::Linux);

}  // namespace
}  // namespace cudoctor::on_linux
