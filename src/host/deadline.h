#pragma once

#include <chrono>
#include <functional>

namespace cudoctor {

// Has another thread do the work, and returns whether it was done in time. If not, the work is left
// behind, and so must own all that it uses.
bool finishes_within(std::chrono::milliseconds limit, std::function<void()> work);

}  // namespace cudoctor
