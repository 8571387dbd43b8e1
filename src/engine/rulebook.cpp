#include "src/engine/rulebook.h"

#include <set>

#include "src/engine/rule_reader.h"

namespace cudoctor {
namespace {

// The files laid over one another, before anything in them is compiled.
struct Layers {
  std::map<std::string, Node> conditions;
  Texts condition_names;  // as they were written, where each mostly uses those before it
  std::map<std::string, std::vector<Node>> advice;
  std::vector<Node> checks;
  std::vector<Node> rules;
  std::vector<Node> doubts;
  std::vector<Signature> signatures;
  std::map<std::string, std::string> words;

  [[nodiscard]] Texts advice_names() const {
    Texts names;
    for (const auto& entry : advice) names.push_back(entry.first);
    return names;
  }
};

void override_key(Node& table, const Node& value) {
  std::erase_if(table.children, [&](const Node& old) { return old.key == value.key; });
  table.children.push_back(value);
}

// A table whose `key` was seen in an earlier file changes only the keys that it gives.
void lay_over(std::vector<Node>& tables, const Node& table, std::string_view key,
              Mistakes& mistakes) {
  const Node* name = table.find(key);
  const auto earlier = std::find_if(tables.begin(), tables.end(), [&](const Node& other) {
    return name != nullptr && other.find(key) != nullptr && other.find(key)->text == name->text;
  });
  if (earlier == tables.end()) {
    tables.push_back(table);
    return;
  }
  if (earlier->file == table.file) {
    mistakes.add(*name, "\"" + name->text + "\" is already defined at " + earlier->place() +
                            "; expected it once in a file");
  }
  // A severity that is given outright is meant to hold.
  if (table.find("severity") != nullptr) {
    std::erase_if(earlier->children, [](const Node& old) {
      return is_one_of(old.key, {"error_when", "warning_when"});
    });
  }
  // The old examples would not describe a new condition.
  if (table.find("when") != nullptr) {
    std::erase_if(earlier->children, [](const Node& old) {
      return is_one_of(old.key, {"fires", "near_miss"});
    });
  }
  for (const Node& value : table.children) override_key(*earlier, value);
  earlier->file = table.file;
  earlier->line = table.line;
}

// Silencing takes a whole cause too, as --ignore does. A table without a condition can only be a
// change.
void add_rule(std::vector<Node>& rules, const Node& table, Mistakes& mistakes) {
  const Node* id = table.find("id");
  const Node* enabled = table.find("enabled");
  if (id == nullptr || table.find("when") != nullptr) return lay_over(rules, table, "id", mistakes);
  const bool only_switches = enabled != nullptr && table.children.size() == 2;
  Texts known;
  bool switched = false;
  for (Node& rule : rules) {
    const Node* other = rule.find("id");
    if (other == nullptr) continue;
    known.push_back(other->text);
    if (!only_switches || !id_matches(other->text, id->text)) continue;
    override_key(rule, *enabled);
    switched = true;
  }
  if (switched) return;
  if (!has(known, id->text)) {
    mistakes.add(table, "expected the key \"when\" for a new rule, or the id of a rule to change" +
                            did_you_mean(id->text, known));
    return;
  }
  lay_over(rules, table, "id", mistakes);
}

// Texts that name a loop's item make sense only within the same loop.
bool shares_loop(const Node& rule, const Node& model) {
  const Node* loop = model.find("for_each");
  return loop == nullptr ||
         (rule.find("for_each") != nullptr && rule.find("for_each")->text == loop->text);
}

void inherit_keys(std::vector<Node>& rules, const Texts& keys, Mistakes& mistakes) {
  for (Node& rule : rules) {
    const Node* like = rule.find("like");
    if (like == nullptr) continue;
    const auto model = std::find_if(rules.begin(), rules.end(), [&](const Node& other) {
      return other.find("id") != nullptr && other.find("id")->text == like->text;
    });
    if (model == rules.end() || model->find("like") != nullptr) {
      mistakes.add(*like, "expected the id of a rule that is itself like no other, not \"" +
                              like->text + "\"");
      continue;
    }
    for (const Node& value : model->children) {
      if (has(keys, value.key) && rule.find(value.key) == nullptr &&
          (shares_loop(rule, *model) || !is_one_of(value.key, {"title", "notes", "fix"})))
        rule.children.push_back(value);
    }
  }
}

void add_layer(Layers& layers, const SourceFile& file, const Catalogue& catalogue,
               Mistakes& mistakes) {
  const Node document = parse_toml(file, mistakes);
  const Fields fields(
      document, mistakes,
      {"format", "conditions", "advice", "check", "rule", "signature", "doubt", "words"});
  for (const Node& word : fields.entries("words")) {
    if (mistakes.expect(word, Node::Kind::Text)) layers.words[word.key] = word.text;
  }
  for (const Node& signature : fields.items("signature"))
    layers.signatures.push_back(read_signature(signature, catalogue, mistakes));
  const auto& doubts = fields.items("doubt");
  layers.doubts.insert(layers.doubts.begin(), doubts.begin(), doubts.end());
  if (const Node* format = fields.find("format", Node::Kind::Integer);
      format != nullptr && format->number != 1) {
    mistakes.add(*format, "expected format = 1; a later format needs a newer cudoctor");
  }
  for (const Node& condition : fields.entries("conditions")) {
    layers.conditions[condition.key] = condition;
    layers.condition_names.push_back(condition.key);
  }
  for (const Node& advice : fields.entries("advice")) {
    if (!mistakes.expect(advice, Node::Kind::Array)) continue;
    auto& recipes = layers.advice[advice.key];
    recipes.insert(recipes.begin(), advice.children.begin(), advice.children.end());
  }
  for (const Node& check : fields.items("check")) lay_over(layers.checks, check, "name", mistakes);
  for (const Node& rule : fields.items("rule")) add_rule(layers.rules, rule, mistakes);
}

// Follows `explains` depth first; `path` holds the rules on the way here.
void find_cycles(const Rulebook& book, const Rule& rule, Texts& path,
                 std::set<std::string>& cleared, Mistakes& mistakes) {
  if (cleared.contains(rule.id)) return;
  if (const auto first = std::find(path.begin(), path.end(), rule.id); first != path.end()) {
    // Rules are read in file order, so the last one on the circle is the likeliest newcomer.
    const Texts circle(first, path.end());
    const auto newest = std::find_if(book.rules.rbegin(), book.rules.rend(),
                                     [&](const Rule& other) { return has(circle, other.id); });
    mistakes.add(newest->place, "expected no cycle in \"explains\", but " + join(circle, " -> ") +
                                    " -> " + rule.id);
    return;
  }
  path.push_back(rule.id);
  for (const Rule& symptom : book.rules) {
    if (rule.can_explain(symptom)) find_cycles(book, symptom, path, cleared, mistakes);
  }
  path.pop_back();
  cleared.insert(rule.id);
}

// Advice that nothing uses is most likely a slip in its name.
void check_advice_is_used(const Rulebook& book, const Layers& layers, Texts used,
                          Mistakes& mistakes) {
  for (const Rule& rule : book.rules) {
    for (const FixRecipe& fix : rule.fixes) used.insert(used.end(), {fix.use, fix.then});
  }
  for (const auto& [name, recipes] : layers.advice) {
    if (has(used, name) || recipes.empty()) continue;
    mistakes.add(recipes.back(), "expected the name of an advice that a rule uses, not \"" + name +
                                     "\"" + did_you_mean(name, used));
  }
}

void check_links(const Rulebook& book, const Layers& layers, Mistakes& mistakes) {
  Texts path;
  std::set<std::string> cleared;
  for (const Rule& rule : book.rules) find_cycles(book, rule, path, cleared, mistakes);
  for (const Node& rule : layers.rules) {
    const Node* explains = rule.find("explains");
    if (explains == nullptr) continue;
    for (const Node& id : explains->children) {
      if (!book.matching(id.text).empty()) continue;
      mistakes.add(id, "expected the id of a rule, not \"" + id.text + "\"" +
                           did_you_mean(id.text, book.ids()));
    }
  }
}

}  // namespace

bool Rule::can_explain(const Rule& symptom) const {
  return std::any_of(explains.begin(), explains.end(), [&](const std::string& wanted) {
    // A cause also stands for those of its finer rules that rank later.
    return symptom.id == wanted || (rank < symptom.rank && id_matches(symptom.id, wanted));
  });
}

std::string Rule::summary() const {
  const auto end = about.find(". ");
  return end == std::string::npos ? about : about.substr(0, end + 1);
}

Scope Rulebook::scope_for(const Facts& facts, Memo* memo) const {
  Scope scope{&facts, {}, memo};
  if (uses_powershell && holds(uses_powershell, scope)) scope.shell = Shell::PowerShell;
  return scope;
}

std::vector<const Rule*> Rulebook::matching(const std::string& id) const {
  std::vector<const Rule*> found;
  for (const Rule& rule : rules) {
    if (id_matches(rule.id, id)) found.push_back(&rule);
  }
  return found;
}

Texts Rulebook::ids() const {
  Texts all;
  for (const Rule& rule : rules) {
    add_once(all, cause_of(rule.id));
    add_once(all, rule.id);
  }
  return all;
}

Rulebook load_rulebook(const std::vector<SourceFile>& fact_files,
                       const std::vector<SourceFile>& rule_files,
                       const std::vector<SourceFile>& site_files) {
  Mistakes mistakes;
  Rulebook book;
  book.catalogue = load_catalogue(fact_files, mistakes);
  Layers layers;
  for (const SourceFile& file : rule_files) add_layer(layers, file, book.catalogue, mistakes);
  // A site may give a rule another loop, but every rule needs its title.
  inherit_keys(layers.rules, {"title"}, mistakes);
  const Texts built_in_advice = layers.advice_names();
  // Compiling every pattern takes too long for each start, so `rules test` checks the built-in
  // ones.
  std::size_t unchecked = layers.signatures.size();
  for (const SourceFile& file : site_files) add_layer(layers, file, book.catalogue, mistakes);
  for (; unchecked < layers.signatures.size(); ++unchecked) {
    if (const auto mistake = pattern_mistake(layers.signatures[unchecked]))
      mistakes.add(layers.signatures[unchecked].place, *mistake);
  }
  inherit_keys(layers.rules,
               {"check", "severity", "rank", "enabled", "explains", "title", "notes", "fix",
                "about", "tell"},
               mistakes);

  book.words = std::move(layers.words);
  book.signatures = std::move(layers.signatures);
  for (const Signature& signature : book.signatures)
    book.catalogue.signatures.push_back(signature.name);
  RuleReader reader(book.catalogue, layers.conditions, layers.advice_names(), mistakes);
  for (const std::string& name : layers.condition_names) reader.named_condition(name);
  book.proven_healthy = reader.named_condition("proven_healthy");
  book.uses_powershell = reader.named_condition("uses_powershell");
  for (const auto& [name, recipes] : layers.advice) {
    for (const Node& recipe : recipes) book.advice[name].push_back(reader.read_advice(recipe));
  }
  for (const Node& check : layers.checks) book.checks.push_back(reader.read_check(check));
  Texts ids;
  for (const Node& rule : layers.rules)
    ids.push_back(book.rules.emplace_back(reader.read_rule(rule)).id);
  for (const Node& doubt : layers.doubts) book.doubts.push_back(reader.read_doubt(doubt, ids));
  check_links(book, layers, mistakes);
  check_advice_is_used(book, layers, built_in_advice, mistakes);
  mistakes.throw_if_any();

  std::stable_sort(book.rules.begin(), book.rules.end(),
                   [](const Rule& left, const Rule& right) { return left.rank < right.rank; });
  return book;
}

}  // namespace cudoctor
