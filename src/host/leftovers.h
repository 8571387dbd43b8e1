#pragma once

#include <functional>
#include <list>

namespace cudoctor {

// Something that must not outlast cudoctor, such as a child or a temporary file. It is cleared away
// at the end of its scope, or when cudoctor is interrupted.
class Leftover {
 public:
  explicit Leftover(std::function<void()> clear_away);
  Leftover(const Leftover&) = delete;
  Leftover& operator=(const Leftover&) = delete;
  ~Leftover();

 private:
  std::list<std::function<void()>>::iterator entry_;
};

// For a thread that then ends the process. The others stop at their next Leftover, so that none
// reports a child that was killed here.
void clear_away_all_leftovers();

}  // namespace cudoctor
