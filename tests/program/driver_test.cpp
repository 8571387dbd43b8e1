// The whole program against the stand-in driver: hangs, crashes, wrong results and several GPUs.
#include "src/host/files.h"
#include "tests/support/sandbox.h"

namespace cudoctor::testing {
namespace {

class Driver : public Sandbox {
 protected:
  [[nodiscard]] Texts contexts_opened() const {
    Texts opened = words(read_text(this_machine(), path("driver/contexts")).value_or(""));
    std::sort(opened.begin(), opened.end());
    return opened;
  }
};

TEST_F(Driver, RunsTheKernelOnEveryGpu) {
  use_fake_driver("gpus 8");
  const Diagnosis diagnosis = diagnose();
  EXPECT_THAT(diagnosis.alarms(), IsEmpty());
  EXPECT_EQ(diagnosis.report.verdict, Verdict::Healthy);
  EXPECT_EQ(diagnosis.status, 0);
  EXPECT_THAT(diagnosis.check("kernel").details.front(),
              HasSubstr("ran on GPU 7, on 4 of 4 SMs, result verified"));
  EXPECT_THAT(contexts_opened(), ::testing::SizeIs(8));
}

TEST_F(Driver, NamesTheStageAndCallThatFail) {
  for (const auto& [call, stage] :
       std::map<std::string, std::string>{{"cuDevicePrimaryCtxRetain", "context"},
                                          {"cuModuleLoadData", "JIT"},
                                          {"cuLaunchKernel", "launch"},
                                          {"cuCtxSynchronize", "launch"}}) {
    use_fake_driver(call + " 719");
    const Finding finding = diagnose().finding("kernel-failed");
    EXPECT_THAT(finding.title, HasSubstr("at the " + stage + " stage, with error 719"));
    EXPECT_THAT(finding.evidence.at(0).text, HasSubstr(call));
  }
}

TEST_F(Driver, AHangNamesTheCallAndShowsProgress) {
  use_fake_driver("cuInit hang");
  const ProcessResult result = doctor({"--timeout", "2"});
  EXPECT_EQ(result.code, 1);
  EXPECT_THAT(result.output, HasSubstr("error[driver-hang]: the driver hangs in cuInit"));
  EXPECT_THAT(result.errors, HasSubstr("waiting for the CUDA driver"));
}

TEST_F(Driver, ACrashAnExitOrAFloodNamesTheCall) {
  for (const auto& [action, end] : std::map<std::string, std::string>{
           {"crash", "SIGSEGV"}, {"exit", "exit status 7"}, {"flood", "endless output"}}) {
    for (const std::string call : {"cuDriverGetVersion", "cuDeviceGetName", "cuModuleLoadData"}) {
      use_fake_driver(join({call, action}, " "));
      EXPECT_THAT(diagnose().finding("driver-crash").title,
                  ::testing::AllOf(HasSubstr(call), HasSubstr(end)));
    }
  }
}

TEST_F(Driver, OneBadGpuDoesNotHideTheOthers) {
  for (const std::string action : {"hang", "crash"}) {
    use_fake_driver("gpus 4\n2.cuCtxSynchronize " + action);
    const Diagnosis diagnosis = diagnose({"--timeout", "3"});
    EXPECT_THAT(diagnosis.alarms(), ElementsAre("error driver-" + action));
    EXPECT_EQ(diagnosis.check("kernel").details.front(),
              "GPU 0: passed (stage: done); GPU 1: passed (stage: done); GPU 2: " + action +
                  " (stage: launch); GPU 3: passed (stage: done)");
  }
}

TEST_F(Driver, OneWrongBitIsCaught) {
  use_fake_driver("gpus 2\n1.wrong 1");
  EXPECT_EQ(diagnose().finding("kernel-failed/wrong-result").title,
            "the kernel ran on GPU 1 but gave a wrong result");
}

TEST_F(Driver, AHangInNvmlDoesNotCountAgainstCuda) {
  use_fake_driver("nvmlInit_v2 hang");
  const Diagnosis diagnosis = diagnose({"--timeout", "2"});
  EXPECT_THAT(diagnosis.alarms(), ElementsAre("warning nvml-fault"));
  EXPECT_EQ(diagnosis.check("kernel").status, Status::Passed);
}

TEST_F(Driver, OpensNoContextOnAnOccupiedGpuUnlessTold) {
  use_fake_driver("gpus 2\n0.holder 100");
  const Diagnosis diagnosis = diagnose();
  EXPECT_THAT(diagnosis.alarms(), IsEmpty());
  EXPECT_EQ(diagnosis.finding("device-busy").severity, Severity::Info);
  EXPECT_THAT(contexts_opened(), ElementsAre("1"));
  environment["CUDA_VISIBLE_DEVICES"] = "0";
  EXPECT_THAT(diagnose().alarms(), ElementsAre("error device-busy"));
  EXPECT_THAT(contexts_opened(), ElementsAre("1"));
  EXPECT_EQ(diagnose({"--busy-gpus"}).status, 0);
  EXPECT_THAT(contexts_opened(), ElementsAre("0", "1"));
}

TEST_F(Driver, OpensNoContextOnAGpuThatItCanReachButWasNotAllotted) {
  use_fake_driver("gpus 4");
  environment["NVIDIA_VISIBLE_DEVICES"] = "3";
  EXPECT_EQ(diagnose().status, 0);
  environment["SLURM_JOB_ID"] = "7";
  environment["SLURM_JOB_GPUS"] = "2";
  EXPECT_EQ(diagnose().status, 0);
  EXPECT_THAT(contexts_opened(), ElementsAre("2", "3"));
}

TEST_F(Driver, NoKernelAndDevicesOpenNoContext) {
  use_fake_driver("gpus 2");
  EXPECT_EQ(diagnose({"--no-kernel"}).check("kernel").status, Status::Skipped);
  const std::string query = doctor({"devices", "--format", "devicequery"}).output;
  EXPECT_THAT(query,
              HasSubstr("> Peer access from Stand-in GPU (GPU0) -> Stand-in GPU (GPU1) : Yes\n> "
                        "Peer access from Stand-in GPU (GPU1) -> Stand-in GPU (GPU0) : No\n"));
  EXPECT_THAT(query, ::testing::EndsWith("NumDevs = 2\nResult = PASS\n"));
  EXPECT_THAT(doctor({"devices"}).output, HasSubstr("GPU 1: Stand-in GPU"));
  EXPECT_THAT(contexts_opened(), IsEmpty());
}

TEST_F(Driver, AGpuThatCannotBeTestedIsInconclusive) {
  use_fake_driver("major 1\nminor 3");
  EXPECT_EQ(diagnose().status, 3);
}

class Fixes : public Driver {
 protected:
  Fixes() { use_fake_driver("gpus 2"); }

  void put_first(const std::string& folder) {
    environment["LD_LIBRARY_PATH"] = folder + ":" + environment["LD_LIBRARY_PATH"];
  }
};

TEST_F(Fixes, DropOnlyTheBadFolderAndItsAliases) {
  const std::string good = environment["LD_LIBRARY_PATH"];
  const std::string stray = fake_driver("stray", "cuInit 803");
  environment["LD_LIBRARY_PATH"] = "/keep/me:" + stray + ":" + good + ":" + stray + "/:/and me";
  const Diagnosis diagnosis = diagnose();
  EXPECT_EQ(diagnosis.ids().at(0), "driver-library-shadowed");
  EXPECT_TRUE(diagnosis.first_fix().verified);
  EXPECT_EQ(diagnosis.first_fix().environment,
            (EnvironmentChanges{{"LD_LIBRARY_PATH", "/keep/me:" + good + ":/and me"}}));
}

TEST_F(Fixes, APreloadedCopyIsDropped) {
  environment["LD_PRELOAD"] = fake_driver("stray", "cuInit 803") + "/libcuda.so.1";
  EXPECT_EQ(diagnose().first_fix().environment, (EnvironmentChanges{{"LD_PRELOAD", std::nullopt}}));
}

TEST_F(Fixes, AFileThatIsNoLibraryIsDropped) {
  write("broken/libcuda.so.1", "not a library");
  put_first(path("broken"));
  const Diagnosis diagnosis = diagnose();
  EXPECT_THAT(diagnosis.alarms(), Contains("error driver-library-shadowed"));
  EXPECT_TRUE(diagnosis.finding("driver-library-shadowed").fixes.at(0).verified);
}

TEST_F(Fixes, GoOnThroughEveryFaultThatAnotherHides) {
  put_first(fake_driver("crashing", "cuInit crash"));
  put_first(fake_driver("stub", "gpus 2\ncuDriverGetVersion 34\ncuInit 34"));
  environment["CUDA_VISIBLE_DEVICES"] = "\"1\"";
  environment["CUDA_DISABLE_PTX_JIT"] = "1";
  const Diagnosis diagnosis = diagnose();
  EXPECT_THAT(diagnosis.alarms(),
              ElementsAre("error stub-library", "error devices-hidden", "error jit-disabled"));
  apply(diagnosis.first_fix());
  EXPECT_EQ(environment["CUDA_VISIBLE_DEVICES"], "1");
  EXPECT_EQ(diagnose().status, 0);
}

TEST_F(Fixes, AWorkingCopyIsKeptWhenSomethingElseIsWrong) {
  put_first(fake_driver("compat"));
  environment["CUDA_VISIBLE_DEVICES"] = "";
  const Diagnosis diagnosis = diagnose();
  EXPECT_THAT(diagnosis.alarms(),
              ElementsAre("error devices-hidden", "error cuda-init-failed < devices-hidden"));
  EXPECT_EQ(diagnosis.first_fix().environment,
            (EnvironmentChanges{{"CUDA_VISIBLE_DEVICES", std::nullopt}}));
}

TEST_F(Fixes, AreNotVerifiedUnlessTheProbePasses) {
  use_fake_driver("cuCtxSynchronize 719");
  put_first(fake_driver("stub", "cuInit 34"));
  EXPECT_FALSE(diagnose().finding("stub-library").fixes.at(0).verified);
  const ProcessResult result = doctor({"fix"});
  EXPECT_EQ(result.output, "");
  EXPECT_EQ(result.code, 1);
}

TEST_F(Fixes, NeverReachBeyondWhatWasAllotted) {
  const std::vector<std::map<std::string, std::string>> cases = {
      {{"SLURM_JOB_ID", "7"}, {"CUDA_VISIBLE_DEVICES", ""}},
      {{"SLURM_JOB_ID", "7"}, {"SLURM_JOB_GPUS", "1"}, {"CUDA_VISIBLE_DEVICES", "5"}},
      {{"SLURM_JOB_ID", "7"}, {"SLURM_JOB_GPUS", "1"}, {"CUDA_VISIBLE_DEVICES", "0,0"}},
      {{"PBS_JOBID", "7"}, {"CUDA_VISIBLE_DEVICES", "-1"}},
      {{"NVIDIA_VISIBLE_DEVICES", "1"}, {"CUDA_VISIBLE_DEVICES", "all"}}};
  const auto clean = environment;
  for (const auto& variables : cases) {
    environment = clean;
    environment.insert(variables.begin(), variables.end());
    const Diagnosis diagnosis = diagnose();
    EXPECT_THAT(diagnosis.ids().at(0), StartsWith("devices-hidden"));
    EXPECT_THAT(diagnosis.first_fix().environment, IsEmpty()) << diagnosis.json;
    EXPECT_THAT(contexts_opened(), IsEmpty());
  }
}

TEST_F(Fixes, AreAppliedByEvalInEachShellWhateverTheFoldersAreCalled) {
  environment["LD_LIBRARY_PATH"] = fake_driver("it's $(a) \"driver\"\\ \xc3\xa9");
  put_first(fake_driver("stray `x`", "cuInit 803"));
  environment["CUDA_VISIBLE_DEVICES"] = "all";
  environment["DOCTOR"] = doctor_path();
  environment["LANG"] = "C.UTF-8";  // without it, fish itself re-encodes the environment
  for (const std::string name : {"bash", "zsh", "fish"}) {
    if (!shell("command -v " + name).succeeded()) continue;
    const std::string line = name == "fish" ? "$DOCTOR fix --shell fish | source; $DOCTOR"
                                            : "eval \"$($DOCTOR fix)\"; $DOCTOR";
    EXPECT_TRUE(run({name, "-c", line}).succeeded()) << name;
  }
  if (part("powershell").empty()) GTEST_SKIP() << "PowerShell is among the parts";
  EXPECT_TRUE(powershell("& $env:DOCTOR fix --shell powershell | Invoke-Expression; & $env:DOCTOR; "
                         "exit $LASTEXITCODE")
                  .succeeded());
}

}  // namespace
}  // namespace cudoctor::testing
