#include "src/book/pack.h"

#include "src/book/archive.h"

namespace cudoctor {

std::string pack(const Rulebook& book) { return ArchiveWriter().finish(book); }
std::string pack(const Tables& tables) { return ArchiveWriter().finish(tables); }
Rulebook unpack_rulebook(std::string_view bytes) { return ArchiveReader(bytes).take<Rulebook>(); }
Tables unpack_tables(std::string_view bytes) { return ArchiveReader(bytes).take<Tables>(); }

}  // namespace cudoctor
