#include "tests/fake/settings.h"

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <map>
#include <mutex>
#include <thread>

namespace fake {
namespace {

std::string lookup(const std::string& key) {
  static const auto settings = [] {
    std::map<std::string, std::string> all;
    std::ifstream file(folder() / "fake.conf");
    for (std::string name, value; file >> name >> value;) all[name] = value;
    return all;
  }();
  const auto found = settings.find(key);
  return found != settings.end() ? found->second : "";
}

void wait_for_every_gpu(const std::string& function) {
  static std::mutex mutex;
  static std::map<std::string, int> callers;
  for (int newcomers = 1;; newcomers = 0) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    const std::scoped_lock lock(mutex);
    if ((callers[function] += newcomers) >= setting("gpus", 1)) return;
  }
}

}  // namespace

int setting(const std::string& key, int otherwise) {
  return lookup(key).empty() ? otherwise : std::stoi(lookup(key));
}

int enter(const std::string& function, int gpu) {
  const std::string action = lookup(function) + lookup(std::to_string(gpu) + "." + function);
  if (action == "crash") crash();
  if (action == "exit") std::_Exit(7);
  while (action == "hang") std::this_thread::sleep_for(std::chrono::hours(1));
  while (action == "flood") std::puts("the driver has a great deal to say");
  if (action == "fork") leave_a_child();
  if (action == "meet") wait_for_every_gpu(function);
  return static_cast<int>(std::strtol(action.c_str(), nullptr, 10));
}

}  // namespace fake
