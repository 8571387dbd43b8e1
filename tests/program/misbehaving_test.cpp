// Libraries and tools that hang, crash or flood. A hang outlasts the sandbox's own time limit.
#include <fcntl.h>
#include <unistd.h>

#include <csignal>

#include "tests/support/watched_sandbox.h"

namespace cudoctor::testing {
namespace {

constexpr const char* kHang = "sleep 600";
constexpr const char* kNvccBanner = "echo 'Cuda compilation tools, release 11.4, V11.4.152'";

class Misbehaving : public WatchedSandbox {
 protected:
  Misbehaving() { environment["PATH"] = path("toolkit/bin") + ":/usr/bin:/bin"; }

  void tool(const std::string& name, const std::string& body) const {
    script("toolkit/bin/" + name, ": > \"$HOME/ran-" + name + "\"\n" + body);
  }
  [[nodiscard]] bool ran(const std::string& name) const {
    return exists(this_machine(), path("ran-" + name));
  }
  [[nodiscard]] std::string kernel_line(const Diagnosis& diagnosis) const {
    return diagnosis.check("kernel").details.at(0);
  }
};

// What a tool does, and how the report words it.
const std::map<std::string, std::string> kMisdeeds = {{kHang, "no answer within 1 s"},
                                                      {"kill -SEGV $$", "SIGSEGV"},
                                                      {"yes", "endless output"},
                                                      {"yes >&2", "endless output"}};

TEST_F(Misbehaving, NvccIsNamedAndTheGpuIsStillProven) {
  for (const auto& [deed, words] : kMisdeeds) {
    tool("nvcc", deed);
    const Diagnosis diagnosis = diagnose({"--timeout", "1"});
    EXPECT_THAT(diagnosis.json, HasSubstr(words)) << deed;
    EXPECT_THAT(diagnosis.alarms(), ElementsAre(HasSubstr("nvcc"))) << deed;
    EXPECT_EQ(diagnosis.check("kernel").status, Status::Passed);
  }
}

// A lease makes the system wait as it does for a file server that has stopped.
TEST_F(Misbehaving, AToolThatStallsWhileItIsLoadedIsNamedAndNotTheDriver) {
  tool("nvcc", kNvccBanner);
  const int file = ::open(path("toolkit/bin/nvcc").c_str(), O_RDONLY | O_CLOEXEC);
  ::fcntl(file, F_SETSIG, SIGWINCH);
  if (::fcntl(file, F_SETLEASE, F_WRLCK) != 0) GTEST_SKIP() << "this file system has no leases";
  const Diagnosis diagnosis = diagnose({"--timeout", "2"});
  ::close(file);
  EXPECT_THAT(diagnosis.alarms(), ElementsAre(HasSubstr("nvcc")));
  EXPECT_THAT(diagnosis.json, HasSubstr("no answer within 2 s"));
  EXPECT_EQ(diagnosis.check("kernel").status, Status::Passed);
}

TEST_F(Misbehaving, AScriptWithoutItsFirstLineRunsAsInAShell) {
  tool("nvcc", kNvccBanner);
  ASSERT_TRUE(shell("sed -i 1d toolkit/bin/nvcc").succeeded());
  const Diagnosis diagnosis = diagnose();
  EXPECT_THAT(diagnosis.alarms(), IsEmpty());
  EXPECT_THAT(diagnosis.json, HasSubstr("nvcc on PATH is 11.4"));
  EXPECT_THAT(doctor({"run", "--", "nvcc"}).output, HasSubstr("release 11.4"));

  ASSERT_TRUE(shell("head -c 40 /bin/sh > toolkit/bin/nvcc").succeeded());
  EXPECT_THAT(doctor({"run", "--", "nvcc"}).errors, HasSubstr("it is for another processor"));
}

TEST_F(Misbehaving, GccRaisesNoAlarmAboutItsVersion) {
  tool("nvcc", kNvccBanner);
  for (const auto& misdeed : kMisdeeds) {
    tool("gcc", misdeed.first);
    const Diagnosis diagnosis = diagnose({"--timeout", "1"});
    EXPECT_THAT(diagnosis.alarms(), IsEmpty()) << misdeed.first;
    EXPECT_EQ(diagnosis.check("kernel").status, Status::Passed);
  }
  EXPECT_TRUE(ran("gcc"));
}

TEST_F(Misbehaving, ANamedPythonIsSaidToGiveNoAnswer) {
  for (const auto& [deed, words] : kMisdeeds) {
    tool("python", deed);
    const Diagnosis diagnosis = diagnose({"--timeout", "1", "--python", "python"});
    EXPECT_THAT(diagnosis.check("python").details, Contains(HasSubstr(words))) << deed;
    EXPECT_EQ(diagnosis.check("kernel").status, Status::Passed);
  }
}

TEST_F(Misbehaving, NvmlIsNamedAndTheGpuIsStillProven) {
  for (const std::string deed : {"hang", "crash", "exit", "flood"}) {
    use_fake_driver("nvmlInit_v2 " + deed);
    const Diagnosis diagnosis = diagnose({"--timeout", "1"});
    EXPECT_THAT(diagnosis.alarms(), ElementsAre("warning nvml-fault")) << deed;
    EXPECT_EQ(diagnosis.check("kernel").status, Status::Passed);
  }
}

TEST_F(Misbehaving, NvidiaSmiIsNeverRun) {
  tool("nvidia-smi", kHang);
  EXPECT_EQ(diagnose().status, 0);
  EXPECT_FALSE(ran("nvidia-smi"));
}

TEST_F(Misbehaving, AGrandchildThatHoldsThePipeIsNotWaitedFor) {
  tool("nvcc", std::string("sleep 600 &\n") + kNvccBanner);
  tool("gcc", "sleep 600 &\necho 'gcc (GCC) 9.4.0'");
  tool("python", "sleep 600 &");
  use_fake_driver("cuInit fork\nnvmlInit_v2 fork");
  const Diagnosis diagnosis = diagnose({"--timeout", "500", "--python", "python", "--facts"});
  EXPECT_THAT(diagnosis.json, HasSubstr("nvcc on PATH is 11.4"));
  EXPECT_THAT(diagnosis.json, HasSubstr("9.4.0"));
  EXPECT_EQ(diagnosis.check("kernel").status, Status::Passed);
}

TEST_F(Misbehaving, WhenAllHangAtOnceEachIsNamed) {
  for (const char* name : {"nvcc", "gcc", "python", "nvidia-smi", "journalctl"}) tool(name, kHang);
  use_fake_driver("cuInit hang\nnvmlInit_v2 hang");
  const Diagnosis diagnosis = diagnose({"--timeout", "2", "--python", "python", "--deep"});
  EXPECT_THAT(diagnosis.alarms(), Contains("error driver-hang"));
  EXPECT_THAT(diagnosis.alarms(), Contains(HasSubstr("nvcc")));
  EXPECT_THAT(diagnosis.check("python").details, Contains(HasSubstr("no answer")));
}

TEST_F(Misbehaving, AProbeThatCannotBeKilledIsLeftToItself) {
  use_fake_driver("cuInit hang");
  environment["LD_PRELOAD"] = built("libunkillable.so");
  EXPECT_THAT(diagnose({"--timeout", "1"}).alarms(), ElementsAre("error driver-hang"));
}

TEST_F(Misbehaving, EightGpusAreProbedAtOnce) {
  use_fake_driver(
      "gpus 8\ncuDeviceGetName meet\ncuCtxSynchronize meet\n"
      "nvmlDeviceGetHandleByIndex_v2 meet");
  const Diagnosis diagnosis = diagnose();
  EXPECT_THAT(diagnosis.alarms(), IsEmpty());
  EXPECT_THAT(kernel_line(diagnosis), HasSubstr("ran on GPU 7"));
}

TEST_F(Misbehaving, OneHungGpuOfEightHidesNoOther) {
  for (const auto& [call, stage] :
       std::map<std::string, std::string>{{"cuDeviceGetName", "query"},
                                          {"cuDevicePrimaryCtxRetain", "context"},
                                          {"cuCtxSynchronize", "launch"}}) {
    use_fake_driver("gpus 8\n2.nvmlDeviceGetHandleByIndex_v2 hang\n2." + call + " hang");
    const Diagnosis diagnosis = diagnose({"--timeout", "2"});
    EXPECT_EQ(diagnosis.ids().at(0), "driver-hang");
    for (const char gpu : std::string("0134567"))
      EXPECT_THAT(kernel_line(diagnosis), HasSubstr(std::string("GPU ") + gpu + ": passed"));
    EXPECT_THAT(kernel_line(diagnosis), HasSubstr("GPU 2: hang (stage: " + stage + ")"));
  }
}

TEST_F(Misbehaving, AnInterruptionClearsEverythingAway) {
  // The sample's compiler hangs in a temporary folder, with a child of its own.
  tool("nvcc", std::string("case $* in *--version* | *--dryrun*) ") + kNvccBanner +
                   "; exit; esac\nsleep 600 &\nls \"$HOME/tmp\" > \"$HOME/compiling\"\nwait");
  for (const auto& [signal, status] :
       std::map<std::string, std::string>{{"INT", "130"}, {"TERM", "143"}, {"HUP", "129"}}) {
    const ProcessResult result = shell(
        "rm -f compiling; set -m; $DOCTOR --deep --timeout 500 --output report & "
        "until [ -s compiling ] || ! kill -0 $!; do sleep 0.02; done; kill -" +
        signal + " $!; wait $!; echo $?; cat compiling; ls report*");
    EXPECT_THAT(lines(result.output), ElementsAre(status, StartsWith("cudoctor-")));
  }
}

}  // namespace
}  // namespace cudoctor::testing
