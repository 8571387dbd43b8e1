#include "tests/support/sandbox.h"

#include <filesystem>
#include <fstream>

#include "src/base/path.h"
#include "src/host/files.h"
#include "src/host/native.h"

namespace cudoctor::testing {

namespace fs = std::filesystem;

std::string built(const std::string& name) {
  if (const auto other = this_machine().variable("CUDOCTOR_BUILD"))
    return normalized(path_in(*other, "tests/" + name));
  return normalized(path_in(parent_of(fs::canonical("/proc/self/exe").string()), name));
}

const Host& this_machine() {
  static const auto host = make_native_host({});
  return *host;
}

std::string source_path(const std::string& relative) { return path_in(CUDOCTOR_SOURCE, relative); }

std::string doctor_path() { return built("../cudoctor"); }

// Not /dev/nvidiactl: run as root, a driver library creates that even without a GPU.
bool machine_has_gpu() {
  return !glob(this_machine(), "/dev/nvidia[0-9]*").empty() || exists(this_machine(), "/dev/dxg");
}

std::string part(const std::string& name) {
  const Host& host = this_machine();
  const std::string cache =
      host.variable("XDG_CACHE_HOME").value_or(host.variable("HOME").value_or("") + "/.cache");
  return host
      .real_path(path_in(host.variable("CUDOCTOR_PARTS").value_or(cache + "/cudoctor/parts"), name))
      .value_or("");
}

Texts as_editors_save_it(const std::string& text) {
  return {text,
          "\xef\xbb\xbf" + text,
          replace_all(text, "\n", "\r\n"),
          replace_all(text, "\n", "\r"),
          std::string(trim(text)),
          "\n\t" + replace_all(text, "\n", " \t\n  "),
          replace_all(text, "\n", "\n\u00a0\u00a0")};
}

Sandbox::Sandbox()
    : folder_((fs::canonical(fs::temp_directory_path()) / "cudoctor-test-XXXXXX").string()) {
  if (mkdtemp(folder_.data()) == nullptr) throw std::runtime_error("cannot create " + folder_);
  environment = {{"PATH", "/usr/bin:/bin"}, {"HOME", folder_}};
}

Sandbox::~Sandbox() {
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
}

std::string Sandbox::path(const std::string& name) const {
  return normalized(path_in(folder_, name));
}

std::string Sandbox::write(const std::string& name, const std::string& content) const {
  fs::create_directories(parent_of(path(name)));
  std::ofstream(path(name), std::ios::binary) << content;
  return path(name);
}

std::string Sandbox::script(const std::string& name, const std::string& body) const {
  fs::permissions(write(name, "#!/bin/sh\n" + body + "\n"), fs::perms::owner_all);
  return path(name);
}

ProcessResult Sandbox::run(const Texts& command) const {
  // A probe that crashes has to do so as it would without ASan.
  Texts arguments = {"/usr/bin/env", "-i", "-C", folder_, "ASAN_OPTIONS=handle_segv=0"};
  for (const auto& variable : environment)
    arguments.push_back(variable.first + "=" + variable.second);
  arguments.insert(arguments.end(), command.begin(), command.end());
  ProcessResult result = this_machine().run({arguments, {}, std::chrono::minutes(3)});
  EXPECT_NE(result.end, ProcessResult::End::TimedOut) << join(command, " ");
  // A sanitizer exits with 1, like a diagnosis that finds an error.
  for (const char* sign : {"Sanitizer", ": runtime error:", "Assertion '"})
    EXPECT_FALSE(contains(result.errors, sign)) << result.errors;
  return result;
}

ProcessResult Sandbox::powershell(const std::string& commands) const {
  const std::string prefix = part("powershell");
  return run({"DOTNET_ROOT=" + prefix + "/lib/dotnet", "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1",
              "POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off", prefix + "/bin/pwsh",
              "-NoProfile", "-NonInteractive", "-File", write("commands.ps1", commands)});
}

ProcessResult Sandbox::doctor(Texts arguments) const {
  arguments.insert(arguments.begin(), doctor_path());
  return run(arguments);
}

void Sandbox::use_this_machines_cuda() {
  for (const char* name : {"PATH", "LD_LIBRARY_PATH", "CUDA_HOME"}) {
    if (const auto value = this_machine().variable(name)) environment[name] = *value;
  }
}

void Sandbox::apply(const Fix& fix) {
  for (const auto& [name, value] : fix.environment) {
    environment.erase(name);
    if (value) environment[name] = *value;
  }
}

std::string Sandbox::fake_driver(const std::string& name, const std::string& settings) const {
  write(name + "/fake.conf", settings);
  for (const char* library : {"/libcuda.so.1", "/libnvidia-ml.so.1"}) {
    fs::copy_file(built("libfake_driver.so"), path(name) + library,
                  fs::copy_options::skip_existing);
  }
  return path(name);
}

void Sandbox::use_fake_driver(const std::string& settings) {
  environment["LD_LIBRARY_PATH"] = fake_driver("driver", settings);
  write("toolkit/include/cuda_runtime_api.h", "#define CUDART_VERSION 11040\n");
  environment["CUDA_HOME"] = path("toolkit");
}

std::string Sandbox::stub_folder(const std::string& name, const std::string& toolkit) const {
  fs::create_directories(path(name));
  fs::copy_file(glob(this_machine(), toolkit + "/targets/*/lib/stubs/libcuda.so").at(0),
                path(name) + "/libcuda.so.1");
  return path(name);
}

}  // namespace cudoctor::testing
