// File systems, environments and streams that are broken or strange.
#include <unistd.h>

#include "tests/support/watched_sandbox.h"

namespace cudoctor::testing {
namespace {

class Surroundings : public WatchedSandbox {
 protected:
  [[nodiscard]] std::string nvcc_in(const std::string& folder) const {
    write(folder + "/include/cuda_runtime_api.h", "#define CUDART_VERSION 11040\n");
    script(folder + "/bin/nvcc", "echo 'Cuda compilation tools, release 11.4, V11.4.152'");
    return path(folder + "/bin");
  }

  static void expect_healthy(const Diagnosis& diagnosis) {
    EXPECT_THAT(diagnosis.alarms(), IsEmpty());
    EXPECT_EQ(diagnosis.check("kernel").status, Status::Passed);
  }
};

TEST_F(Surroundings, ADeadMountOnPathIsNamedAndWhatComesAfterItIsFound) {
  // A file system whose server never answers.
  const std::string mount =
      "mkdir -p dead && exec 9<>/dev/fuse && "
      "mount -i -t fuse -o fd=9,rootmode=40000,user_id=0,group_id=0 dead dead";
  if (!with_own_mounts(mount).succeeded()) GTEST_SKIP() << "this user cannot mount with FUSE";
  // The search for leaks would wait for the thread that is stuck.
  environment["ASAN_OPTIONS"] = "detect_leaks=0";
  environment["SEARCH"] = path("dead/bin") + ":" + path("dead/sbin") + ":" + nvcc_in("toolkit");
  const Diagnosis diagnosis = read_diagnosis(
      with_own_mounts(mount + " && PATH=$SEARCH:$PATH $DOCTOR --timeout 2 --format json 9>&-"));
  EXPECT_THAT(diagnosis.alarms(), ElementsAre("warning folder-blocks"));
  EXPECT_THAT(diagnosis.finding("folder-blocks").title, StartsWith(path("dead") + " does not"));
  EXPECT_THAT(diagnosis.json, HasSubstr("nvcc on PATH is 11.4"));
  EXPECT_EQ(diagnosis.check("kernel").status, Status::Passed);
}

TEST_F(Surroundings, PipesDevicesAndLoopsWhereFilesShouldBeArePassedOver) {
  environment["PATH"] = path("odd") + ":/usr/bin:/bin";
  environment["FILES"] =
      "Makefile CMakeLists.txt .bashrc .profile odd/nvcc odd/gcc odd/python3 odd/pyvenv.cfg "
      "toolkit/version.json toolkit/bin/nvcc toolkit/lib64/libcudart.so";
  for (const std::string make : {"mkfifo $f", "ln -s /dev/zero $f", "ln -s $PWD/$f $f"}) {
    ASSERT_TRUE(shell("mkdir -p odd toolkit/{bin,lib64}; rm -f $FILES; for f in $FILES; do " +
                      make + "; done")
                    .succeeded());
    EXPECT_EQ(diagnose({"--timeout", "500"}).check("kernel").status, Status::Passed) << make;
  }
}

TEST_F(Surroundings, APipeADeviceOrALoopAsAnArgumentIsRefusedByName) {
  ASSERT_TRUE(shell("mkfifo odd-pipe && ln -s /dev/zero odd-device && ln -s $PWD/odd-loop odd-loop")
                  .succeeded());
  for (const std::string file : {"odd-pipe", "odd-device", "odd-loop"}) {
    for (Texts command : std::vector<Texts>{{"triage"},
                                            {"inspect"},
                                            {"fleet"},
                                            {"diff", "-"},
                                            {"--rules"},
                                            {"--binary"},
                                            {"--python"},
                                            {"--project"},
                                            {"--require"}}) {
      command.insert(command.end(), {file, "--timeout", "0.2"});
      if (command[0] == "diff") command[1] = file;
      const ProcessResult result = doctor(command);
      EXPECT_EQ(result.code, 2) << join(command, " ");
      EXPECT_THAT(result.errors + result.output, HasSubstr(file)) << join(command, " ");
    }
  }
  EXPECT_THAT(doctor({"--output", "odd-pipe", "--timeout", "0.5"}).errors,
              HasSubstr("a pipe that nothing reads"));
}

TEST_F(Surroundings, FoldersThatLeadBackToThemselvesAreWalkedOnce) {
  write("reports/a.txt", "cudaErrorInsufficientDriver\n");
  ASSERT_TRUE(shell("ln -s . reports/again; ln -s . toolkit/targets; "
                    "ln -s . toolkit/lib64")
                  .succeeded());
  EXPECT_THAT(doctor({"triage", "reports"}).output, HasSubstr("1 report"));
  expect_healthy(diagnose());
}

TEST_F(Surroundings, NvccIsFoundAfterAThousandOtherFolders) {
  Texts folders;
  for (int number = 0; number < 1000; ++number)
    folders.push_back(path("empty" + std::to_string(number)));
  ASSERT_TRUE(shell("mkdir empty{0..499}").succeeded());
  environment["PATH"] = join(folders, ":") + ":" + nvcc_in("toolkit") + ":/usr/bin:/bin";
  environment["LD_LIBRARY_PATH"] = join(folders, ":") + ":" + path("driver");
  const Diagnosis diagnosis = diagnose();
  expect_healthy(diagnosis);
  EXPECT_THAT(diagnosis.json, HasSubstr("nvcc on PATH is 11.4"));
}

TEST_F(Surroundings, AnyNameSurvivesInEveryFormatAndInTheFix) {
  for (const std::string name : {"two words", "it's \"quoted\"", "line\nbreak", "bad\xff\xfe"}) {
    const std::string good = fake_driver("good " + name);
    environment["PATH"] = nvcc_in(name) + ":/usr/bin:/bin";
    environment["CUDA_HOME"] = path(name);
    environment["LD_LIBRARY_PATH"] = fake_driver("stray " + name, "cuInit 803") + ":" + good;
    EXPECT_EQ(diagnose().ids().at(0), "driver-library-shadowed");
    for (const char* format : {"text", "json", "markdown", "html"}) {
      environment["FORMAT"] = format;
      EXPECT_TRUE(shell("$DOCTOR --format $FORMAT | iconv -f UTF-8 -t UTF-16").succeeded());
    }
    EXPECT_EQ(shell("eval \"$($DOCTOR fix)\"; printf %s \"$LD_LIBRARY_PATH\"").output, good);
    EXPECT_THAT(shell("$DOCTOR snapshot | $DOCTOR triage -").output,
                HasSubstr("error[driver-library-shadowed]"));
  }
}

TEST_F(Surroundings, WithoutHomePathOrAWorkingFolder) {
  expect_healthy(read_diagnosis(
      shell("mkdir gone; cd gone; rmdir ../gone; exec env -u HOME -u PATH $DOCTOR --format json")));
}

TEST_F(Surroundings, WithoutProcOrSys) {
  if (is_sanitized()) GTEST_SKIP() << "the sanitizers read /proc themselves";
  const std::string hide = "mount -t tmpfs none /proc && mount -t tmpfs none /sys";
  if (!with_own_mounts(hide).succeeded()) GTEST_SKIP() << "this user cannot mount";
  expect_healthy(read_diagnosis(with_own_mounts(hide + " && $DOCTOR --format json")));
}

TEST_F(Surroundings, WithoutAFolderToWriteInOnlyTheSampleIsLeftOut) {
  const std::string lock =
      "for d in /tmp /var/tmp $PWD; do mount --rbind $d $d && mount -o remount,bind,ro $d; done";
  if (!with_own_mounts(lock).succeeded()) GTEST_SKIP() << "this user cannot mount";
  environment["PATH"] = nvcc_in("toolkit") + ":/usr/bin:/bin";
  const Diagnosis diagnosis =
      read_diagnosis(with_own_mounts(lock + " && $DOCTOR --deep --format json"));
  expect_healthy(diagnosis);
  EXPECT_THAT(diagnosis.json, HasSubstr("no writable temporary folder"));
  EXPECT_THAT(with_own_mounts(lock + " && $DOCTOR run -- echo it ran").output,
              StartsWith("it ran\n"));
}

TEST_F(Surroundings, AnOrdinaryUserNeedsNoRights) {
  const std::string as_user =
      ::geteuid() == 0 ? "setpriv --reuid 65534 --regid 65534 --clear-groups" : "";
  environment["PATH"] = path("private/bin") + ":/usr/bin:/bin";
  expect_healthy(read_diagnosis(shell("cp $DOCTOR doctor; chmod -R a+rX .; mkdir -m 0 private; " +
                                      as_user + " ./doctor --format json")));
}

TEST_F(Surroundings, AClosedPipeEndsItQuietlyAndAClosedOrFullOutputIsSaid) {
  const ProcessResult piped = shell("exec 3> >(:); wait $!; $DOCTOR >&3; echo $?");
  EXPECT_EQ(piped.output + piped.errors, "141\n");
  for (const std::string stream : {">&-", ">/dev/full"}) {
    const ProcessResult result = shell("$DOCTOR " + stream);
    EXPECT_EQ(result.code, 2);
    EXPECT_THAT(result.errors, HasSubstr("cannot write the output"));
  }
  expect_healthy(read_diagnosis(shell("$DOCTOR --format json <&- 2>&-")));
}

TEST_F(Surroundings, AFullDiskLeavesTheOldFileAndNoOther) {
  const auto expect_kept = [](const ProcessResult& result, const std::string& reason) {
    EXPECT_EQ(result.output, "2\nold\nreport\n");
    EXPECT_THAT(result.errors, HasSubstr("cannot write disk/report: " + reason));
  };
  const std::string attempt =
      "echo old > disk/report; $DOCTOR --format html -o disk/report; echo $?; cat disk/report; "
      "ls -A disk";
  expect_kept(shell("mkdir disk; ulimit -f 1; " + attempt), "File too large");
  const std::string mount = "mount -t tmpfs -o size=8k none disk";
  if (!with_own_mounts(mount).succeeded()) GTEST_SKIP() << "this user cannot mount";
  expect_kept(with_own_mounts(mount + "; " + attempt), "No space left on device");
}

}  // namespace
}  // namespace cudoctor::testing
