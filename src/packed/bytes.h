#pragma once

#include <string_view>

// src/book/main.cpp generates the definitions.
namespace cudoctor {

std::string_view packed_rulebook();
std::string_view packed_tables();

}  // namespace cudoctor
