// The rules and tables as the build packs them, beside their source.
#include "src/packed/packed.h"

#include "src/derive/derive.h"
#include "src/engine/judge.h"
#include "src/render/report.h"
#include "src/triage/reader.h"
#include "tests/support/replay_host.h"
#include "tests/support/reports.h"
#include "tests/support/sandbox.h"

namespace cudoctor::testing {
namespace {

TEST(Packed, JudgesEveryMachineAndReportAsTheSourceDoes) {
  const Rulebook book = rulebook_from_source();
  const Tables tables = tables_from_source();
  const auto expect_same = [&](const Facts& from_source, const Facts& from_packed) {
    EXPECT_EQ(render_json(judge(book, from_source), from_source, true),
              render_json(judge(built_in_rulebook(), from_packed), from_packed, true));
  };
  for (const std::string& name : machine_names()) {
    const Facts observed = observations_of(ReplayHost(name));
    expect_same(derive(observed, tables), derive(observed, built_in_tables()));
  }
  const triage::ReportReader reader(book, tables);
  for (const LabelledReport& report : labelled_reports(source_path("fixtures/reports/public")))
    expect_same(reader.read(report.text), facts_in(report.text));
}

}  // namespace
}  // namespace cudoctor::testing
