#pragma once

#include <map>
#include <string>
#include <string_view>

namespace cudoctor::testing {

// Each takes any bytes through one parser and all that follows it. It may refuse them as the
// program would, but must not crash, throw anything else, or take long.
using FuzzTarget = void (*)(std::string_view bytes);
const std::map<std::string, FuzzTarget>& fuzz_targets();

}  // namespace cudoctor::testing
