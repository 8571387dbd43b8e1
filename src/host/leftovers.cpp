#include "src/host/leftovers.h"

#include <mutex>

namespace cudoctor {
namespace {

struct Leftovers {
  std::mutex mutex;
  std::list<std::function<void()>> newest_first;
};

// Never destroyed, since an interruption may come while the program ends.
Leftovers& leftovers() {
  static Leftovers& all = *new Leftovers;
  return all;
}

}  // namespace

Leftover::Leftover(std::function<void()> clear_away) {
  const std::scoped_lock lock(leftovers().mutex);
  entry_ = leftovers().newest_first.insert(leftovers().newest_first.begin(), std::move(clear_away));
}

Leftover::~Leftover() {
  const std::scoped_lock lock(leftovers().mutex);
  (*entry_)();
  leftovers().newest_first.erase(entry_);
}

void clear_away_all_leftovers() {
  leftovers().mutex.lock();
  for (const auto& clear_away : leftovers().newest_first) clear_away();
}

}  // namespace cudoctor
