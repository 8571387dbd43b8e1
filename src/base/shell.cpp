#include "src/base/shell.h"

namespace cudoctor {
namespace {

bool needs_no_quotes(std::string_view value) {
  const auto harmless = [](char character) {
    return is_name_character(character) || contains("/.,:+-@=", {&character, 1});
  };
  // zsh expands a word, or an item of a path list, that starts with "=".
  return !value.empty() && value.front() != '=' && !contains(value, ":=") &&
         std::all_of(value.begin(), value.end(), harmless);
}

std::string escape_backslashes_and_quotes(std::string_view value) {
  return replace_all(replace_all(value, "\\", "\\\\"), "'", "\\'");
}

// A character that must not or cannot be written as it is becomes its number.
std::string powershell_escapes(std::string_view value) {
  std::string text;
  for (std::size_t at = 0; at < value.size();) {
    std::uint32_t code = static_cast<unsigned char>(value[at++]);
    if (code >= 0x20 && code < 0x7f) {
      if (code == '"' || code == '$' || code == '`') text += '`';
      text += static_cast<char>(code);
      continue;
    }
    const int following = (code >= 0xc0 ? 1 : 0) + (code >= 0xe0 ? 1 : 0) + (code >= 0xf0 ? 1 : 0);
    if (following > 0) code &= 0x3fU >> following;
    for (int index = 0; index < following && at < value.size(); ++index)
      code = code << 6U | (static_cast<unsigned char>(value[at++]) & 0x3fU);
    text += code > 0xffff ? "$([char]::ConvertFromUtf32(" + std::to_string(code) + "))"
                          : "$([char]" + std::to_string(code) + ")";
  }
  return "\"" + text + "\"";
}

std::string powershell_string(std::string_view value) {
  if (printable(value) != value) return powershell_escapes(value);
  std::string text(value);
  // PowerShell ends a literal at a typographic single quote too.
  for (const std::string quote : {"'", "\u2018", "\u2019", "\u201a", "\u201b"}) {
    text = replace_all(text, quote, quote + quote);
  }
  return "'" + text + "'";
}

bool powershell_needs_no_quotes(std::string_view value) {
  // It would split an option at a dot or a colon.
  const std::string_view signs = value.starts_with('-') ? "-=" : "-=+./\\:";
  return !value.empty() && value != "--" && std::all_of(value.begin(), value.end(), [&](char sign) {
    return is_name_character(sign) || signs.find(sign) != kNowhere;
  });
}

std::string set_command(const std::string& name, const std::string& value, Shell shell) {
  if (shell == Shell::Posix) return "export " + name + "=" + shell_quote(value);
  const bool ascii = std::all_of(value.begin(), value.end(),
                                 [](char byte) { return static_cast<unsigned char>(byte) < 0x80; });
  if (shell == Shell::PowerShellPipe && !ascii)
    return "$env:" + name + " = " + powershell_escapes(value);
  if (shell != Shell::Fish) return "$env:" + name + " = " + powershell_string(value);
  return "set -gx " + name + " '" + escape_backslashes_and_quotes(value) + "';";
}

std::string unset_command(const std::string& name, Shell shell) {
  if (shell == Shell::Posix) return "unset " + name;
  if (shell != Shell::Fish) return "$env:" + name + " = $null";
  return "set -e " + name + ";";
}

}  // namespace

bool is_variable_name(std::string_view name) {
  return !name.empty() && !parse_integer(name.substr(0, 1)) &&
         std::all_of(name.begin(), name.end(), is_name_character);
}

std::string shell_quote(std::string_view value, Shell shell) {
  if (shell == Shell::PowerShell)
    return powershell_needs_no_quotes(value) ? std::string(value) : powershell_string(value);
  if (needs_no_quotes(value)) return std::string(value);
  if (printable(value) == value) return "'" + replace_all(value, "'", "'\\''") + "'";
  return "$'" + printable(escape_backslashes_and_quotes(value)) + "'";
}

std::string command_line(const Texts& words, Shell shell) {
  Texts quoted;
  for (const std::string& word : words) quoted.push_back(shell_quote(word, shell));
  // To PowerShell, a line that starts with a quote is only a text.
  const bool needs_call = shell == Shell::PowerShell && !words.empty() && quoted[0] != words[0];
  return (needs_call ? "& " : "") + join(quoted, " ");
}

std::string prepend_to_path(const Texts& folders, Shell shell) {
  return shell == Shell::PowerShell
             ? "$env:PATH = " + powershell_string(join(folders, ";") + ";") + " + $env:PATH"
             : "export PATH=" + shell_quote(join(folders, ":")) + ":\"$PATH\"";
}

Texts environment_commands(const EnvironmentChanges& changes, Shell shell) {
  Texts commands;
  for (const auto& [name, value] : changes) {
    commands.push_back(value ? set_command(name, *value, shell) : unset_command(name, shell));
  }
  return commands;
}

Texts shell_words(std::string_view line) {
  Texts found;
  bool in_word = false;
  char quote = 0;
  for (std::size_t at = 0; at < line.size(); ++at) {
    const char character = line[at];
    if (quote == 0 && (character == ' ' || character == '\t' || character == '\n')) {
      in_word = false;
      continue;
    }
    if (!in_word) found.emplace_back();
    in_word = true;
    if (quote == 0 && (character == '"' || character == '\'')) {
      quote = character;
    } else if (quote != 0 && character == quote) {
      quote = 0;
    } else if (character == '\\' && quote != '\'' && at + 1 < line.size()) {
      found.back() += line[++at];
    } else {
      found.back() += character;
    }
  }
  return found;
}

}  // namespace cudoctor
