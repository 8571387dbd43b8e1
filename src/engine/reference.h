#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#include "src/base/shell.h"
#include "src/engine/catalogue.h"
#include "src/facts/facts.h"

// How conditions and phrases name facts.
namespace cudoctor {

// A mistake within one condition or phrase. The loader adds the file and line.
class LanguageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// "gpu in gpus"
struct Loop {
  std::string variable;
  std::string list;
};

struct Reference {
  std::string variable;  // of a loop; empty for a fact outside any list
  std::string field;
  std::string entry;  // its name in the catalogue
  Type type = Type::Text;
};

// The names that may be used at some place in a rule.
struct Vocabulary {
  const Catalogue* catalogue = nullptr;
  std::vector<Loop> loops;

  [[nodiscard]] Reference resolve(const std::string& name) const;
  [[nodiscard]] Vocabulary within(const Loop& loop) const;
};

struct Memo;

// The facts, and the current item of each loop.
struct Scope {
  const Facts* facts = nullptr;
  std::vector<std::pair<std::string, const Record*>> items{};
  Memo* memo = nullptr;
  Shell shell = Shell::Posix;  // that commands are written for

  [[nodiscard]] const Fact& get(const Reference& reference) const;
  [[nodiscard]] Scope with(const std::string& variable, const Record& item) const;
};

}  // namespace cudoctor
