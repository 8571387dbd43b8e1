#pragma once

#include <memory>

#include "src/match/passage.h"
#include "src/match/signature.h"

namespace cudoctor {

struct Sighting {
  const Signature* signature = nullptr;
  std::int64_t line = 0;
  std::string quote;
  Texts captures;  // the phrase as the signature has it, then the groups of `before` and `then`
};

// What was found in the passages of one text, in order. Of repeats only the first is kept.
struct Sightings {
  std::vector<Sighting> all;
  std::vector<std::vector<std::size_t>> by_signature;
};

// Finds all signatures in one pass, in a time that grows only with the text: phrases are looked up
// where words start, and patterns see no more than the phrase's surroundings.
class Matcher {
 public:
  // `borrowed` must outlive it.
  explicit Matcher(const std::vector<Signature>& borrowed, std::vector<Signature> own = {});

  void scan(const Passage& passage, Sightings& sightings) const;

 private:
  struct Index;
  std::shared_ptr<const Index> index_;
};

}  // namespace cudoctor
