#pragma once

#include <map>

#include "src/engine/report.h"

namespace cudoctor {

// Gives the first cause that uses each word a note on its meaning.
void explain_words(const std::map<std::string, std::string>& meanings, Report& report);

}  // namespace cudoctor
