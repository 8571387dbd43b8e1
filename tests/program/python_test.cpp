// Real virtual environments that hold constructed packages, on the stand-in driver.
#include "src/host/files.h"
#include "tests/support/sandbox.h"

namespace cudoctor::testing {
namespace {

class Python : public Sandbox {
 protected:
  void SetUp() override {
    if (!run({"python3", "-m", "venv", "--without-pip", "my env"}).succeeded())
      GTEST_SKIP() << "python3 cannot make a venv";
    use_fake_driver();
    python = path("my env/bin/python");
    site = ask("import sysconfig; print(sysconfig.get_path('purelib'))");
    write(site + "/pip-24.0.dist-info/METADATA", "");
  }

  [[nodiscard]] std::string ask(const std::string& code) const {
    return std::string(trim(run({python, "-c", code}).output));
  }

  void torch(const std::string& folder, const std::string& version, const std::string& cuda) const {
    write(folder + "/torch-" + version + ".dist-info/METADATA", "Name: torch\n");
    write(folder + "/torch/version.py", "__version__ = '" + version + "'\ncuda = " + cuda + "\n");
    write(folder + "/torch/__init__.py", "open('imported', 'w')\n");
  }

  void cupy(const std::string& code) const {
    write(site + "/cupy_cuda12x-13.6.0.dist-info/METADATA", "");
    write(site + "/cupy/__init__.py", "open('imported', 'w')\n" + code);
  }

  [[nodiscard]] std::string line(const Texts& arguments) const {
    return join(diagnose(arguments).check("python").details, "\n");
  }

  [[nodiscard]] bool imported() const { return exists(this_machine(), path("imported")); }

  std::string python;
  std::string site;
};

constexpr const char* kWorkingCupy = R"(class array(list):
    def __mul__(self, factor): return array(x * factor for x in self)
    def tolist(self): return list(self)
)";

TEST_F(Python, WhatIsNoProgramIsBadUsage) {
  for (const std::string& name :
       {path("missing"), path("my env"), write("text", ""), std::string()}) {
    const ProcessResult result = doctor({"--python", name});
    EXPECT_EQ(result.code, 2);
    EXPECT_THAT(result.errors, HasSubstr("is not a program"));
  }
  EXPECT_THAT(line({"--python", "/bin/true"}), HasSubstr("is not a Python"));
}

TEST_F(Python, ACpuWheelIsAnErrorOnlyWhenNamedAndNothingIsImported) {
  torch(site, "2.9.1+cpu", "None");
  environment["PATH"] = path("my env/bin") + ":/usr/bin:/bin";
  EXPECT_THAT(diagnose().alarms(), IsEmpty());
  const Diagnosis named = diagnose({"--python", "my env/bin/python"});
  EXPECT_THAT(named.alarms(), ElementsAre("error framework-cpu-only"));
  EXPECT_EQ(named.status, 1);
  EXPECT_FALSE(imported());
}

TEST_F(Python, ACpuFrameworkBesideACudaOneIsNoAlarm) {
  torch(site, "2.9.1+cu130", "'13.0'");
  write(site + "/onnxruntime-1.23.0.dist-info/METADATA", "");
  write(site + "/jaxlib-0.8.0.dist-info/METADATA", "");
  EXPECT_THAT(diagnose({"--python", python}).alarms(), IsEmpty());
}

TEST_F(Python, TheFixReachesThatInterpretersPip) {
  if (this_machine().system().architecture != "x86_64") GTEST_SKIP() << "the tables are for x86-64";
  use_fake_driver("version 12080\n");
  torch(site, "2.9.1+cu130", "'13.0'");
  write(site + "/pip/__main__.py", "import sys; print(*sys.argv[1:])\n");
  const Diagnosis diagnosis = diagnose({"--python", python});
  EXPECT_THAT(diagnosis.alarms(), ElementsAre("error driver-too-old/wheel"));
  EXPECT_EQ(shell(join(diagnosis.first_fix().commands, "\n")).output,
            "uninstall -y torch\n"
            "install torch==2.9.* --index-url https://download.pytorch.org/whl/cu128\n");
}

TEST_F(Python, FindsThePackageThatPythonWouldImport) {
  const auto expect_agreement = [&](const std::string& version) {
    EXPECT_EQ(ask("import torch.version as v; print(v.__version__)"), version);
    EXPECT_THAT(line({"--python", python}), HasSubstr(version.empty() ? "has no" : version));
  };
  torch(ask("import site; print(site.getusersitepackages())"), "2.6.0+cu124", "'12.4'");
  expect_agreement("");
  ASSERT_TRUE(shell("sed -i s/false/true/ 'my env/pyvenv.cfg'").succeeded());
  expect_agreement("2.6.0+cu124");
  torch(site, "2.7.0+cu126", "'12.6'");
  expect_agreement("2.7.0+cu126");
  torch("extra", "2.8.0+cu128", "'12.8'");
  environment["PYTHONPATH"] = path("extra");
  expect_agreement("2.8.0+cu128");
}

TEST_F(Python, AWrapperIsStartedOnlyWhenNamed) {
  torch(site, "2.9.1+cu130", "'13.0'");
  const std::string wrapper = script("bin/python3", "touch started; exec '" + python + "' \"$@\"");
  environment["PATH"] = path("bin") + ":/usr/bin:/bin";
  EXPECT_THAT(diagnose().alarms(), IsEmpty());
  EXPECT_FALSE(exists(this_machine(), path("started")));
  EXPECT_THAT(line({"--python", wrapper}), HasSubstr("2.9.1+cu130"));
}

TEST_F(Python, DamagedMetadataIsUnknownRatherThanWrong) {
  torch(site, "2.9.1+cu130", "get_cuda()");
  write(site + "/-.dist-info/METADATA", "");
  write(site + "/torchvision-.dist-info/METADATA", "");
  EXPECT_THAT(diagnose({"--python", python}).alarms(), IsEmpty());
}

TEST_F(Python, DeepRunsAnOperation) {
  cupy(kWorkingCupy);
  write("cupy.py", "raise SystemExit('the working folder is not the environment')\n");
  EXPECT_THAT(line({"--python", python, "--deep"}), HasSubstr("ran on the GPU"));
}

TEST_F(Python, DeepReportsAFailureACrashAndAHang) {
  const std::map<std::string, std::string> outcomes = {
      {"raise ImportError('libnvrtc.so.12')", "import stage: ImportError: libnvrtc.so.12"},
      {"import os; os.abort()", "SIGABRT"},
      {"import time; time.sleep(60)", "no answer within 2 s"}};
  for (const auto& [code, message] : outcomes) {
    cupy(code);
    const Diagnosis diagnosis = diagnose({"--python", python, "--deep", "--timeout", "2"});
    EXPECT_THAT(diagnosis.alarms(), ElementsAre("error framework-failed"));
    EXPECT_THAT(diagnosis.json, HasSubstr(message));
  }
}

TEST_F(Python, DeepLeavesAnOccupiedGpuAlone) {
  cupy(kWorkingCupy);
  use_fake_driver("0.holder 100\n");
  EXPECT_THAT(line({"--python", python, "--deep", "--busy-gpus"}), HasSubstr("CuPy"));
  EXPECT_FALSE(imported());
}

}  // namespace
}  // namespace cudoctor::testing
