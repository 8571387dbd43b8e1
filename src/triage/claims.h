#pragma once

#include "src/match/matcher.h"

namespace cudoctor::triage {

// "line 12"
std::string source_of(const Sighting& sighting);

// `settled`: one of the two is trusted more.
void add_contradiction(const std::string& fact, const Sighting& first, const Sighting& second,
                       bool settled, Facts& facts);

// The facts that the sightings set. Of several claims to one fact, the most trusted kind counts. If
// those disagree, the fact is unknown, and the list `contradictions` has both.
Facts weigh_claims(const Sightings& sightings);

}  // namespace cudoctor::triage
