#include "src/parse/make/syntax.h"

namespace cudoctor::make {
namespace {

std::string_view left_trimmed(std::string_view text) {
  return text.substr(std::min(text.size(), text.find_first_not_of(" \t")));
}

bool continues(std::string_view line) {
  const std::size_t backslashes = line.size() - (line.find_last_not_of('\\') + 1);
  return backslashes % 2 == 1;
}

}  // namespace

std::vector<LogicalLine> logical_lines(std::string_view text) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  std::vector<LogicalLine> result;
  bool joining = false;
  int number = 0;
  for (const std::string& line : lines(text)) {
    ++number;
    if (!joining) result.push_back({"", number});
    std::string& joined = result.back().text;
    joined += joining ? left_trimmed(line) : line;
    joining = continues(line);
    if (!joining) continue;
    joined.pop_back();
    joined.erase(joined.find_last_not_of(" \t") + 1);
    joined += ' ';
  }
  return result;
}

std::string without_comment(std::string_view line) {
  std::string result;
  for (std::size_t at = 0; at < line.size() && line[at] != '#'; ++at) {
    const std::string_view pair = line.substr(at, 2);
    if (pair == "$(" || pair == "${") {
      const std::size_t end = std::min(find_closing(line, at + 1), line.size() - 1);
      result += line.substr(at, end - at + 1);
      at = end;
    } else {
      result += line[pair == "\\#" ? ++at : at];
    }
  }
  return result;
}

std::size_t find_unnested(std::string_view text, std::string_view characters) {
  int depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (depth == 0 && characters.find(text[at]) != kNowhere) return at;
    if (text[at] == '(' || text[at] == '{') ++depth;
    if ((text[at] == ')' || text[at] == '}') && depth > 0) --depth;
  }
  return kNowhere;
}

std::size_t find_closing(std::string_view text, std::size_t open) {
  const char closing = text[open] == '(' ? ')' : '}';
  int depth = 0;
  for (std::size_t at = open; at < text.size(); ++at) {
    if (text[at] == text[open]) ++depth;
    if (text[at] == closing && --depth == 0) return at;
  }
  return kNowhere;
}

Texts split_arguments(std::string_view text, std::size_t most) {
  Texts pieces;
  for (auto comma = find_unnested(text, ","); comma != kNowhere && pieces.size() + 1 < most;
       comma = find_unnested(text, ",")) {
    pieces.emplace_back(text.substr(0, comma));
    text.remove_prefix(comma + 1);
  }
  pieces.emplace_back(text);
  return pieces;
}

std::optional<Assignment> parse_assignment(std::string_view line) {
  const auto equals = find_unnested(line, "=");
  if (equals == kNowhere || equals == 0) return std::nullopt;
  std::size_t sign = equals;
  if (contains("?+!", line.substr(sign - 1, 1))) {
    --sign;
  } else {
    while (sign > 0 && line[sign - 1] == ':') --sign;
  }
  Assignment assignment;
  std::string_view name = trim(line.substr(0, sign));
  for (auto blank = find_unnested(name, " \t"); blank != kNowhere;
       blank = find_unnested(name, " \t")) {
    if (!is_one_of(name.substr(0, blank), {"override", "export", "private"})) return std::nullopt;
    assignment.overrides = assignment.overrides || name.starts_with("override");
    name = trim(name.substr(blank));
  }
  if (name.empty() || find_unnested(name, ":") != kNowhere) return std::nullopt;
  assignment.name = name;
  assignment.sign = line.substr(sign, equals + 1 - sign);
  assignment.value = left_trimmed(line.substr(equals + 1));
  return assignment;
}

std::optional<std::string> pattern_stem(std::string_view pattern, std::string_view word) {
  const auto percent = pattern.find('%');
  if (percent == kNowhere) return pattern == word ? std::optional<std::string>("") : std::nullopt;
  if (word.size() + 1 < pattern.size() || !word.starts_with(pattern.substr(0, percent)) ||
      !word.ends_with(pattern.substr(percent + 1))) {
    return std::nullopt;
  }
  return std::string(word.substr(percent, word.size() + 1 - pattern.size()));
}

std::string with_stem(std::string_view pattern, std::string_view stem) {
  std::string result(pattern);
  if (const auto percent = result.find('%'); percent != kNowhere) result.replace(percent, 1, stem);
  return result;
}

}  // namespace cudoctor::make
