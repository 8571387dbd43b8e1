// What scripts/fuzz has found.
#include "src/base/path.h"
#include "src/host/files.h"
#include "tests/fuzz/targets.h"
#include "tests/support/sandbox.h"

namespace cudoctor::testing {
namespace {

TEST(Fuzzing, EveryFindingIsNowTakenOrRefused) {
  const Texts findings = glob(this_machine(), "*/*", source_path("fixtures/fuzz"));
  EXPECT_THAT(findings, Not(IsEmpty()));
  for (const std::string& file : findings) {
    const FuzzTarget target = fuzz_targets().at(name_of(parent_of(file)));
    EXPECT_NO_THROW(target(this_machine().read(file, Host::kLargestFile).value.value_or("")))
        << file;
  }
}

TEST(Fuzzing, EveryParserTakesOrRefusesNothing) {
  for (const auto& target : fuzz_targets()) EXPECT_NO_THROW(target.second("")) << target.first;
}

}  // namespace
}  // namespace cudoctor::testing
