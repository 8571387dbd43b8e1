#include "src/engine/apply.h"

namespace cudoctor {
namespace {

std::vector<Scope> iterations(const std::optional<Loop>& loop, const Scope& scope) {
  if (!loop) return {scope};
  std::vector<Scope> scopes;
  for (const Record& item : scope.facts->list(loop->list).items)
    scopes.push_back(scope.with(loop->variable, item));
  return scopes;
}

bool given_and_holds(const Condition& condition, const Scope& scope) {
  return condition && holds(condition, scope);
}

std::optional<EnvironmentChanges> fill_environment(const FixRecipe& recipe, const Scope& scope) {
  EnvironmentChanges changes;
  for (const auto& [name, value] : recipe.environment) {
    const auto variable = name.fill(scope);
    const auto text = value ? value->fill(scope) : std::nullopt;
    if (!variable || !is_variable_name(*variable) || (value && !text)) return std::nullopt;
    changes[*variable] = text;
  }
  if (recipe.environment_from.empty()) return changes;
  const List& list = scope.facts->list(recipe.environment_from);
  if (list.items.empty()) return std::nullopt;
  for (const Record& change : list.items)
    changes[change.text("name").value_or("")] = change.text("value");
  return changes;
}

// A change may come with a shorter way to write it, as one to PATH does.
Texts commands_for(const EnvironmentChanges& changes, const List& described, Shell shell) {
  Texts commands;
  for (const auto& change : changes) {
    commands.push_back(environment_commands({change}, shell).front());
    for (const Record& item : described.items) {
      if (item.text("name") == change.first)
        commands.back() = item.text("command").value_or(commands.back());
    }
  }
  return commands;
}

std::optional<Fix> fill_fix(const Rulebook& book, const FixRecipe& recipe, const Scope& scope);

std::optional<Fix> fill_advice(const Rulebook& book, const std::string& name, const Scope& scope) {
  const auto advice = book.advice.find(name);
  if (advice == book.advice.end()) return std::nullopt;
  for (const FixRecipe& option : advice->second) {
    if (auto fix = fill_fix(book, option, {scope.facts, {}, scope.memo, scope.shell})) return fix;
  }
  return std::nullopt;
}

// A fix with a hole in it would be wrong advice, so it is left out whole.
std::optional<Fix> fill_fix(const Rulebook& book, const FixRecipe& recipe, const Scope& scope) {
  if (!holds(recipe.when, scope)) return std::nullopt;
  if (!recipe.use.empty()) return fill_advice(book, recipe.use, scope);
  const auto text = recipe.text.fill(scope);
  const auto environment = fill_environment(recipe, scope);
  if (!text || !environment) return std::nullopt;
  Fix fix{*text,
          commands_for(*environment, scope.facts->list(recipe.environment_from), scope.shell),
          *environment, given_and_holds(recipe.verified_when, scope)};
  const bool translated = scope.shell == Shell::PowerShell && recipe.powershell;
  for (const Phrase& command : translated ? *recipe.powershell : recipe.commands) {
    const auto filled = command.fill_command(scope);
    if (!filled) return std::nullopt;
    fix.commands.push_back(*filled);
  }
  if (const auto next = fill_advice(book, recipe.then, scope)) {
    fix.text += "; then " + next->text;
    fix.commands.insert(fix.commands.end(), next->commands.begin(), next->commands.end());
  }
  return fix;
}

Severity severity_in(const Rule& rule, const Scope& scope) {
  if (given_and_holds(rule.error_when, scope)) return Severity::Error;
  if (given_and_holds(rule.warning_when, scope)) return std::min(rule.severity, Severity::Warning);
  return rule.severity;
}

void add_details(const Rulebook& book, const Rule& rule, const Scope& scope, Finding& finding) {
  for (Evidence& quote : quotes_for(rule.when, scope)) add_once(finding.evidence, std::move(quote));
  for (const Line& line : rule.evidence) {
    for (Evidence& evidence : fill_line(line, scope))
      add_once(finding.evidence, std::move(evidence));
  }
  for (const Line& line : rule.notes) {
    for (Evidence& note : fill_line(line, scope)) add_once(finding.notes, std::move(note.text));
  }
  const std::size_t earlier = finding.fixes.size();
  for (const FixRecipe& recipe : rule.fixes) {
    auto fix = fill_fix(book, recipe, scope);
    if (!fix) continue;
    fix->also = earlier > 0 && finding.fixes.size() == earlier;
    const auto same = [&](const Fix& other) {
      return other.text == fix->text && other.commands == fix->commands;
    };
    if (std::none_of(finding.fixes.begin(), finding.fixes.end(), same))
      finding.fixes.push_back(std::move(*fix));
    if (recipe.last) break;
  }
}

}  // namespace

std::vector<Evidence> fill_line(const Line& line, const Scope& scope) {
  std::vector<Evidence> filled;
  for (const Scope& inner : iterations(line.for_each, scope)) {
    if (!holds(line.when, inner)) continue;
    const auto text = line.text.fill(inner);
    if (!text) continue;
    const std::string source = line.source.fill(inner).value_or("");
    filled.push_back({*text, source.empty() ? line.text.source(inner) : source});
  }
  return filled;
}

std::vector<Evidence> quotes_for(const Condition& condition, const Scope& scope) {
  std::vector<const Record*> seen;
  add_lines_seen(condition, scope, seen);
  std::sort(seen.begin(), seen.end());
  std::vector<Evidence> quotes;
  for (const Record* line : seen) {
    const Fact& text = line->get("text");
    const auto says_it = [&](const Evidence& quote) {
      return quote.source == text.source && contains(quote.text, to_text(text.value).substr(0, 40));
    };
    if (text.known() && std::none_of(quotes.begin(), quotes.end(), says_it))
      quotes.push_back({to_text(text.value), text.source});
  }
  return quotes;
}

std::optional<Finding> apply_rule(const Rulebook& book, const Rule& rule, const Scope& top,
                                  Texts* missing) {
  // An item that nothing is known about stands for those that could not be listed.
  const Record unlisted;
  if (missing != nullptr && rule.for_each && !top.facts->list(rule.for_each->list).complete &&
      evaluate(rule.when, top.with(rule.for_each->variable, unlisted)) != Truth::False) {
    missing->push_back(rule.for_each->list);
  }
  std::vector<Scope> fitting = iterations(rule.for_each, top);
  std::erase_if(fitting, [&](const Scope& scope) {
    return evaluate(rule.when, scope, missing) != Truth::True;
  });
  if (fitting.empty()) return std::nullopt;

  std::stable_sort(fitting.begin(), fitting.end(), [&](const Scope& left, const Scope& right) {
    return severity_in(rule, left) < severity_in(rule, right);
  });
  Finding finding;
  finding.id = rule.id;
  finding.severity = severity_in(rule, fitting.front());
  finding.title = rule.title.fill_anyway(fitting.front());
  for (const Scope& scope : fitting) add_details(book, rule, scope, finding);
  return finding;
}

}  // namespace cudoctor
