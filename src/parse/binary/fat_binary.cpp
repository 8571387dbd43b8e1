// NVIDIA's containers of GPU code. The format is undocumented; the tests check it against
// cuobjdump.
#include "src/parse/binary/contents.h"
#include "src/parse/toolchain.h"

namespace cudoctor::binary {
namespace {

constexpr std::string_view kMagic("\x50\xed\x55\xba\x01\x00\x10\x00", 8);
constexpr std::uint64_t kPtx = 1;
constexpr std::uint64_t kCubin = 2;
constexpr std::uint64_t kCompressed = 0x2000 | 0x8000;
constexpr std::uint64_t kArchitectureSpecific = 0x100000;
constexpr std::uint64_t kFamilySpecific = 0x200000;
constexpr std::uint64_t kSmallCubin = 4096;
// Cubins without any kernel are about 900 bytes from CUDA 12 and 1,600 from CUDA 13.
constexpr std::uint64_t kEmptyCubin = 2048;

std::string code_name(std::uint64_t kind, std::string_view header) {
  const std::uint64_t flags = number_at(header, 40, 8);
  std::string name = (kind == kPtx ? "compute_" : "sm_") + std::to_string(number_at(header, 28, 4));
  if ((flags & kArchitectureSpecific) != 0) return name + "a";
  return (flags & kFamilySpecific) != 0 ? name + "f" : name;
}

bool has_no_kernel(const Bytes& cubin, std::string_view header) {
  if ((number_at(header, 40, 8) & kCompressed) != 0)
    return header.size() >= 64 && number_at(header, 56, 8) < kEmptyCubin;
  return cubin.size() <= kSmallCubin && !contains(cubin.peek(0, kSmallCubin), ".text.");
}

// Newer cubins name their toolkit in a note. Older ones have it as their ELF version: 126 is 12.6.
std::optional<Version> toolkit_of(const Bytes& cubin) {
  const std::string start = cubin.peek(0, kSmallCubin);
  if (start.size() < 24 || !start.starts_with("\177ELF")) return std::nullopt;
  if (auto release = parse_tool_release(start)) return release;
  const auto number = static_cast<std::int64_t>(number_at(start, 20, 4));
  return number >= 60 && number < 130 ? std::optional(Version(number / 10, number % 10))
                                      : std::nullopt;
}

// Returns the size of the container that starts there, or 0 if none does.
std::uint64_t read_fat_binary(const Bytes& section, std::uint64_t offset, Contents& contents) {
  constexpr std::uint64_t kHeader = 16;
  const std::string start = section.peek(offset, kHeader);
  if (start.size() < kHeader || !start.starts_with(kMagic)) return 0;
  const Bytes entries = section.slice(offset + kHeader, number_at(start, 8, 8));
  Unit unit;
  bool has_cubin = false;
  bool has_kernel = false;
  for (std::uint64_t at = 0; at < entries.size();) {
    const std::string header = entries.peek(at, 64);
    const std::uint64_t kind = number_at(header, 0, 2);
    const std::uint64_t header_size = number_at(header, 4, 4);
    if (header_size < 48) throw BadFile("has damaged GPU code");
    const Bytes payload = entries.slice(at + header_size, number_at(header, 8, 8));
    at += header_size + payload.size();
    if (kind != kPtx && kind != kCubin) continue;
    const auto field = [&](std::size_t place) {
      return static_cast<std::int64_t>(number_at(header, place, 2));
    };
    const auto isa = kind == kPtx ? std::optional(Version(field(26), field(24))) : std::nullopt;
    contents.code.insert(*unit.insert_or_assign(code_name(kind, header), isa).first);
    has_cubin = has_cubin || kind == kCubin;
    has_kernel = has_kernel || (kind == kCubin && !has_no_kernel(payload, header));
    if (kind == kCubin && !contents.toolkit) contents.toolkit = toolkit_of(payload);
  }
  // PTX is compressed, so only a cubin beside it can show that the source had no kernel.
  if (has_kernel || (!has_cubin && !unit.empty())) contents.units.insert(std::move(unit));
  return kHeader + entries.size();
}

}  // namespace

void read_gpu_code(const Bytes& section, Contents& contents) {
  constexpr std::uint64_t kStride = 65536;
  // Containers follow each other with some padding. Where that is not so, the next is searched for.
  for (std::uint64_t offset = 0; offset < section.size();) {
    if (const std::uint64_t size = read_fat_binary(section, offset, contents)) {
      offset += size;
      continue;
    }
    const auto next = section.peek(offset + 1, kStride + 8).find("\x50\xed\x55\xba\x01");
    offset += 1 + std::min<std::uint64_t>(next, kStride);
  }
}

}  // namespace cudoctor::binary
