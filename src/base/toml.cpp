// toml++ asserts what is false of some bad input, before it goes on to name the mistake. Under
// NDEBUG it would have the compiler assume those things.
#undef NDEBUG
#define TOML_ASSERT(condition) static_assert(true)
#define TOML_MAX_NESTED_VALUES 64
#include <toml++/toml.h>

#include "src/base/document.h"

namespace cudoctor {
namespace {

constexpr std::size_t kLongestText = std::size_t{256} << 10U;
constexpr int kMostValues = 100'000;
constexpr int kMostKeyParts = 16;

// Where the string or comment that starts at `at` ends.
std::size_t end_of_string(std::string_view text, std::size_t at) {
  const char quote = text[at];
  if (quote == '#') return std::min(text.find('\n', at), text.size()) - 1;
  const std::string closing(text.substr(at, 3) == std::string(3, quote) ? 3 : 1, quote);
  for (at += closing.size(); at < text.size(); ++at) {
    if (text[at] == '\\' && quote == '"') {
      ++at;
    } else if (text.substr(at).starts_with(closing)) {
      // Up to two quotes may stand just inside the three that close.
      return closing.size() == 1 ? at
                                 : std::min(text.find_first_not_of(quote, at), text.size()) - 1;
    }
  }
  return text.size() - 1;
}

// toml++ has no limits for these, and a long dotted key would overflow its stack.
bool is_within_limits(const SourceFile& file, Mistakes& mistakes) {
  const std::string_view text = file.text;
  int values = 0;
  int key_parts = 1;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::size_t start = at;
    const char sign = text[at];
    if (sign == '"' || sign == '\'' || sign == '#') at = end_of_string(text, at);
    if (sign == '.') ++key_parts;
    if (sign == '=' || sign == ',' || sign == '[') ++values;
    if (sign == '=' || sign == ',' || sign == '\n') key_parts = 1;
    const char* excess = nullptr;
    if (sign != '#' && at - start > kLongestText) excess = "a text of at most 256 KiB";
    if (values > kMostValues) excess = "at most 100,000 values in a file";
    if (key_parts > kMostKeyParts) excess = "a key of at most 16 parts";
    if (excess == nullptr) continue;
    mistakes.add(
        file.name + ":" + std::to_string(1 + std::ranges::count(text.substr(0, start), '\n')),
        std::string("expected ") + excess);
    return false;
  }
  return true;
}

// Old Macs end lines with CR alone, and pages that are copied from have no-break spaces.
std::string as_toml_wants_it(const std::string& text) {
  std::string result;
  const bool only_returns = !contains(text, "\n");
  const std::string lines = only_returns ? replace_all(text, "\r", "\n") : text;
  for (std::size_t at = 0; at < lines.size(); ++at) {
    const std::size_t start = at;
    if (contains("\"'#", lines.substr(at, 1))) at = end_of_string(lines, at);
    const bool is_blank = lines.compare(start, 2, "\u00a0") == 0;
    result += is_blank ? " " : lines.substr(start, at + 1 - start);
    if (is_blank) ++at;
  }
  return result;
}

Node convert(const toml::node& source, const std::shared_ptr<const std::string>& file) {
  Node node;
  node.file = file;
  node.line = static_cast<int>(source.source().begin.line);
  if (const auto* table = source.as_table()) {
    node.children.reserve(table->size());
    for (const auto& [key, value] : *table) {
      node.children.push_back(convert(value, file));
      node.children.back().key = key.str();
    }
    std::stable_sort(node.children.begin(), node.children.end(),
                     [](const Node& left, const Node& right) { return left.line < right.line; });
  } else if (const auto* array = source.as_array()) {
    node.kind = Node::Kind::Array;
    node.children.reserve(array->size());
    for (const toml::node& item : *array) node.children.push_back(convert(item, file));
  } else if (const auto* text = source.as_string()) {
    node.kind = Node::Kind::Text;
    node.text = text->get();
  } else if (const auto* integer = source.as_integer()) {
    node.kind = Node::Kind::Integer;
    node.number = integer->get();
  } else if (const auto* boolean = source.as_boolean()) {
    node.kind = Node::Kind::Boolean;
    node.number = boolean->get() ? 1 : 0;
  } else {
    // Floats are refused everywhere: TOML reads an unquoted 12.10 as 12.1.
    node.kind = Node::Kind::Other;
  }
  return node;
}

}  // namespace

Node parse_toml(const SourceFile& file, Mistakes& mistakes) {
  if (file.text.starts_with("\xff\xfe") || file.text.starts_with("\xfe\xff")) {
    mistakes.add(file.name + ":1", "the file is UTF-16; expected UTF-8, as TOML requires");
    return {};
  }
  const bool is_plain = contains(file.text, "\n") && !contains(file.text, "\u00a0");
  const SourceFile plain{file.name, is_plain ? file.text : as_toml_wants_it(file.text)};
  if (!is_within_limits(plain, mistakes)) return {};
  try {
    return convert(toml::parse(plain.text), std::make_shared<const std::string>(file.name));
  } catch (const toml::parse_error& error) {
    mistakes.add(file.name + ":" + std::to_string(error.source().begin.line),
                 std::string(error.description()));
    return {};
  }
}

}  // namespace cudoctor
