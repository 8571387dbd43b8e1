#pragma once

#include <optional>
#include <string>

#include "src/base/text.h"
#include "src/facts/version.h"

namespace cudoctor {

// `nvcc --version` or `ptxas --version`; also finds that text inside the program itself.
std::optional<Version> parse_tool_release(std::string_view text);
// A toolkit's version.json or version.txt.
std::optional<Version> parse_version_file(std::string_view text);
// cuda_runtime_api.h
std::optional<Version> parse_runtime_header(std::string_view text);

struct NvccPlan {
  std::string folder;  // where nvcc believes itself to be
  std::optional<std::string> search_path;
  Texts include_folders;
  std::string host_compiler;
  std::optional<std::int64_t> architecture;  // 52 for sm_52
};

// `nvcc --dryrun -E -x cu /dev/null`, on stderr.
std::optional<NvccPlan> parse_nvcc_plan(std::string_view text);

struct HostCompiler {
  std::string kind;  // gcc or clang
  Version version;
};

// `gcc --version` or `clang --version`. Nothing for any other compiler.
std::optional<HostCompiler> parse_compiler_version(std::string_view text);
// The highest major version of that kind that crt/host_config.h lets through.
std::optional<Version> parse_compiler_limit(std::string_view header, const std::string& kind);

struct MsvcBanner {
  Version version;
  bool for_32_bits = false;
};

struct MsvcLimits {
  Version lowest;  // 19.10 for _MSC_VER 1910
  Version highest;
};

// What cl.exe prints on stderr without arguments, in any language.
std::optional<MsvcBanner> parse_msvc_banner(std::string_view text);
// From crt/host_config.h.
std::optional<MsvcLimits> parse_msvc_limits(std::string_view header);
// Which of cospi and rsqrt crt/math_functions.h declares without the noexcept that newer glibc has.
Texts parse_throwing_math_functions(std::string_view header);
// The line of a failed build's output that says what went wrong.
std::string first_error_line(std::string_view output);

}  // namespace cudoctor
