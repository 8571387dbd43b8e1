#include "src/packed/packed.h"

#include "src/book/pack.h"
#include "src/packed/bytes.h"

namespace cudoctor {

const Tables& built_in_tables() {
  static const Tables& tables = *new Tables(unpack_tables(packed_tables()));
  return tables;
}

const Rulebook& built_in_rulebook() {
  static const Rulebook& book = *new Rulebook(unpack_rulebook(packed_rulebook()));
  return book;
}

}  // namespace cudoctor
