#include "src/engine/judge.h"

#include "src/engine/apply.h"
#include "src/engine/doubts.h"
#include "src/engine/words.h"

namespace cudoctor {
namespace {

struct Fired {
  const Rule* rule;
  Finding finding;
  bool ignored = false;
  const Fired* cause = nullptr;

  [[nodiscard]] bool hidden() const { return ignored || (cause != nullptr && cause->hidden()); }
  [[nodiscard]] bool is_root_error() const {
    return cause == nullptr && !ignored && finding.severity == Severity::Error;
  }
};

void drop_replaced(std::vector<Fired>& fired) {
  Texts replaced;
  for (const Fired& item : fired) replaced.push_back(item.rule->like);
  std::erase_if(fired, [&](const Fired& item) { return has(replaced, item.rule->id); });
}

// A milder finding never swallows a graver one, and a cause that is shown beats one that is not.
void link_symptoms(std::vector<Fired>& fired) {
  for (Fired& symptom : fired) {
    for (const Fired& cause : fired) {
      if (!cause.rule->can_explain(*symptom.rule) ||
          cause.finding.severity > symptom.finding.severity)
        continue;
      if (symptom.cause == nullptr || (symptom.cause->ignored && !cause.ignored))
        symptom.cause = &cause;
    }
  }
}

void append_with_symptoms(const std::vector<Fired>& fired, const Fired* cause, Report& report) {
  for (const Fired& item : fired) {
    if (item.cause != cause || item.hidden()) continue;
    Finding& finding = report.findings.emplace_back(item.finding);
    if (cause != nullptr) {
      // Treating a symptom is how wrong advice comes about.
      finding.caused_by = cause->finding.id;
      finding.fixes.clear();
      finding.notes.clear();
    }
    append_with_symptoms(fired, &item, report);
  }
}

CheckResult summarize(const CheckRecipe& recipe, const Facts& facts,
                      const std::vector<Fired>& fired, const Policy& policy) {
  CheckResult result{recipe.name, recipe.label, Status::Skipped, {}, true};
  for (const CheckRecipe::Case& option : policy.pasted ? recipe.pasted : recipe.cases) {
    for (Evidence& line : fill_line(option.line, {&facts}))
      result.details.push_back(std::move(line.text));
    if (result.details.empty()) continue;
    result.status = option.status;
    result.quiet = option.quiet;
    break;
  }
  for (const Fired& item : fired) {
    if (!item.is_root_error() || item.rule->check != recipe.name) continue;
    if (result.quiet) result.details = {item.finding.title};
    result.status = Status::Failed;
    result.quiet = false;
    result.has_cause = true;
  }
  return result;
}

Verdict verdict_of(const Rulebook& book, const Facts& facts, const std::vector<Fired>& fired,
                   const Policy& policy) {
  const Severity mildest_failure = policy.strict ? Severity::Warning : Severity::Error;
  bool error_accepted = false;
  for (const Fired& item : fired) {
    if (!item.hidden() && item.finding.severity <= mildest_failure) return Verdict::Problems;
    error_accepted = error_accepted || item.finding.severity == Severity::Error;
  }
  return error_accepted || (!policy.pasted && holds(book.proven_healthy, {&facts}))
             ? Verdict::Healthy
             : Verdict::Inconclusive;
}

void ask_for(const Catalogue& catalogue, const Texts& missing, const std::string& cause,
             Report& report) {
  const std::string purpose = ", to confirm or rule out ";
  for (const std::string& name : missing) {
    const FactEntry* entry = catalogue.find(name);
    const std::string& command =
        report.shell == Shell::PowerShell ? entry->ask_powershell : entry->ask;
    const auto same = [&](const Question& question) { return question.command == command; };
    const auto asked = std::find_if(report.questions.begin(), report.questions.end(), same);
    if (asked != report.questions.end()) {
      if (!contains(asked->why, cause))
        asked->why += (contains(asked->why, "rule out") ? ", " : purpose) + cause;
    } else if (!command.empty() && report.questions.size() < kMostQuestions) {
      report.questions.push_back(
          {command, "shows " + entry->about + (cause.empty() ? "" : purpose + cause)});
    }
  }
}

// A rule is worth a question if it could be the cause of an error that has none yet, or if
// nothing is settled at all.
void add_questions(const Rulebook& book, const Scope& scope, const std::vector<Fired>& fired,
                   const Policy& policy, Report& report) {
  const bool unsettled = report.verdict == Verdict::Inconclusive;
  if (unsettled) {
    Texts missing;
    evaluate(book.proven_healthy, {scope.facts}, &missing);
    ask_for(book.catalogue, missing, "", report);
  }
  for (const Rule& rule : book.rules) {
    const bool could_explain = std::any_of(fired.begin(), fired.end(), [&](const Fired& item) {
      return item.is_root_error() && rule.can_explain(*item.rule);
    });
    if (policy.ignores(rule) || !(could_explain || (unsettled && rule.severity == Severity::Error)))
      continue;
    if (Texts missing; !apply_rule(book, rule, scope, &missing))
      ask_for(book.catalogue, missing, cause_of(rule.id), report);
  }
}

}  // namespace

bool Policy::ignores(const Rule& rule) const {
  return !rule.enabled || std::any_of(ignore.begin(), ignore.end(), [&](const std::string& id) {
    return id_matches(rule.id, id) || id == rule.like;
  });
}

Report judge(const Rulebook& book, const Facts& facts, const Policy& policy) {
  Memo memo(facts);
  const Scope scope = book.scope_for(facts, &memo);
  std::vector<Fired> fired;
  for (const Rule& rule : book.rules) {
    if (auto finding = apply_rule(book, rule, scope))
      fired.push_back({&rule, std::move(*finding), policy.ignores(rule)});
  }
  drop_replaced(fired);
  std::stable_sort(fired.begin(), fired.end(), [](const Fired& left, const Fired& right) {
    return left.finding.severity < right.finding.severity;
  });
  link_symptoms(fired);

  Report report;
  report.pasted = policy.pasted;
  report.shell = scope.shell;
  append_with_symptoms(fired, nullptr, report);
  explain_words(book.words, report);
  for (const Fired& item : fired) {
    if (item.hidden()) report.ignored.push_back(item.finding.id);
  }
  for (const CheckRecipe& check : book.checks) {
    if (holds(check.when, scope)) report.checks.push_back(summarize(check, facts, fired, policy));
  }
  report.verdict = verdict_of(book, facts, fired, policy);
  if (!policy.pasted) {
    add_questions(book, scope, fired, policy, report);
  } else if (report.verdict == Verdict::Inconclusive && !add_doubt(book, scope, policy, report)) {
    report.verdict = Verdict::Healthy;
  }
  return report;
}

}  // namespace cudoctor
