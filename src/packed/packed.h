#pragma once

#include "src/book/book.h"

// The built-in rules and tables as the build has packed them. They are never destroyed, which would
// take as long as unpacking them.
namespace cudoctor {

const Tables& built_in_tables();
// Without the rules' examples, which rulebook_from_source gives.
const Rulebook& built_in_rulebook();

}  // namespace cudoctor
