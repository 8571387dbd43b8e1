#pragma once

#include "src/derive/tables.h"
#include "src/engine/rulebook.h"

// Reading the TOML takes ten times as long as a whole triage may, so the build does it once.
namespace cudoctor {

std::string pack(const Rulebook& book);
std::string pack(const Tables& tables);
// The rules have no examples.
Rulebook unpack_rulebook(std::string_view bytes);
Tables unpack_tables(std::string_view bytes);

}  // namespace cudoctor
