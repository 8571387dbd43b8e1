#include "src/engine/examples.h"

#include "src/engine/apply.h"
#include "src/engine/example_facts.h"

namespace cudoctor {
namespace {

std::optional<Finding> apply_to(const Example& example, const Rulebook& book, const Rule& rule,
                                const ReadReport& read) {
  const auto* given = std::get_if<Facts>(&example);
  const Facts facts = given != nullptr ? completed_example(*given, book.catalogue)
                                       : read(std::get<std::string>(example));
  return apply_rule(book, rule, book.scope_for(facts));
}

void test_rule(const Rulebook& book, const Rule& rule, const ReadReport& read, Texts& failures) {
  const auto fail = [&](const std::string& what) {
    failures.push_back(rule.place + ": " + rule.id + " " + what);
  };
  const auto finding = example_finding(book, rule, read);
  if (!rule.fires) {
    fail("has no \"fires\" example");
  } else if (!finding) {
    fail("does not fire on its \"fires\" example");
  } else if (contains(finding->title, "(unknown)")) {
    fail("has a title with a fact that its example lacks");
  }
  if (!rule.near_miss) {
    fail("has no \"near_miss\" example");
  } else if (apply_to(*rule.near_miss, book, rule, read)) {
    fail("fires on its \"near_miss\" example");
  }
  const Facts nothing;
  if (apply_rule(book, rule, {&nothing})) fail("fires when nothing is known");
}

}  // namespace

std::optional<Finding> example_finding(const Rulebook& book, const Rule& rule,
                                       const ReadReport& read) {
  return rule.fires ? apply_to(*rule.fires, book, rule, read) : std::nullopt;
}

Texts test_rulebook(const Rulebook& book, const ReadReport& read) {
  Texts failures;
  for (const Signature& signature : book.signatures) {
    if (const auto mistake = pattern_mistake(signature))
      failures.push_back(signature.place + ": " + *mistake);
  }
  for (const Rule& rule : book.rules) test_rule(book, rule, read, failures);
  return failures;
}

}  // namespace cudoctor
