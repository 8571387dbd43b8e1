#include "tests/fake/settings.h"

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <map>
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
  return action.empty() ? 0 : std::stoi(action);
}

}  // namespace fake
