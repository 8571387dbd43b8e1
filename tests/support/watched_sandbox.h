#pragma once

#include <thread>

#include "src/host/files.h"
#include "tests/support/sandbox.h"

namespace cudoctor::testing {

// Whether the program under test has ASan.
inline bool is_sanitized() {
  return contains(
      this_machine()
          .run(
              {{doctor_path(), "--version"}, {{"ASAN_OPTIONS", "help=1"}}, std::chrono::minutes(1)})
          .errors,
      "AddressSanitizer");
}

// A healthy stand-in machine, on which every test must leave no process or temporary file behind.
class WatchedSandbox : public Sandbox {
 protected:
  WatchedSandbox() {
    use_fake_driver();
    static_cast<void>(shell("mkdir tmp"));
    environment["TMPDIR"] = path("tmp");
    environment["DOCTOR"] = doctor_path();
  }

  void TearDown() override {
    // A killed process takes a moment to go.
    for (int tries = 0; tries < 500 && !survivors().empty(); ++tries)
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    EXPECT_THAT(survivors(), IsEmpty());
    EXPECT_THAT(glob(this_machine(), "*", path("tmp")), IsEmpty());
  }

  // Runs the commands where mounts are theirs alone.
  [[nodiscard]] ProcessResult with_own_mounts(const std::string& commands) const {
    return run({"unshare", "--map-root-user", "--mount", "bash", "-c", commands});
  }

 private:
  [[nodiscard]] Texts survivors() const {
    Texts found;
    for (const std::string& process : glob(this_machine(), "/proc/[0-9]*")) {
      if (contains(read_text(this_machine(), process + "/environ").value_or(""), path("")))
        found.push_back(read_text(this_machine(), process + "/cmdline").value_or(process));
    }
    return found;
  }
};

}  // namespace cudoctor::testing
