#include "src/parse/binary/bytes.h"

#include <algorithm>

namespace cudoctor::binary {
namespace {

constexpr std::uint64_t kLargestRead = std::uint64_t{16} << 20U;

void require_within(std::uint64_t offset, std::uint64_t length, std::uint64_t size) {
  if (offset > size || length > size - offset)
    throw BadFile("is cut off or damaged: it refers to data beyond its end");
}

}  // namespace

std::string Bytes::read(std::uint64_t offset, std::uint64_t length) const {
  require_within(offset, length, size_);
  if (length > kLargestRead) throw BadFile("is damaged: it has a table of more than 16 MiB");
  std::string data = reader_(offset, length);
  require_within(0, length, data.size());
  return data;
}

Bytes Bytes::slice(std::uint64_t offset, std::uint64_t length) const {
  require_within(offset, length, size_);
  return {[reader = reader_, offset](std::uint64_t at, std::size_t count) {
            return reader(offset + at, count);
          },
          length};
}

std::string Bytes::peek(std::uint64_t offset, std::uint64_t length) const {
  return offset < size_ ? read(offset, std::min(length, size_ - offset)) : "";
}

void Bytes::search(std::string_view needle,
                   const std::function<bool(std::uint64_t, std::string_view)>& visit) const {
  constexpr std::size_t kChunk = std::size_t{96} << 10U;
  constexpr std::size_t kShown = 16;
  for (std::uint64_t start = 0; start < size_; start += kChunk) {
    const std::string chunk = peek(start, kChunk + std::max(kShown, needle.size()));
    for (auto at = chunk.find(needle); at < kChunk; at = chunk.find(needle, at + 1)) {
      if (!visit(start + at, std::string_view(chunk).substr(at, kShown))) return;
    }
  }
}

bool Bytes::holds(std::string_view text) const {
  bool found = false;
  search(text, [&](std::uint64_t, std::string_view) { return !(found = true); });
  return found;
}

std::string text_at(const Bytes& table, std::uint64_t offset) {
  const std::string text = table.peek(offset, 256);
  return text.substr(0, text.find('\0'));
}

std::uint64_t number_at(std::string_view data, std::size_t offset, std::size_t width) {
  require_within(offset, width, data.size());
  std::uint64_t number = 0;
  while (width > 0) number = number << 8U | static_cast<unsigned char>(data[offset + --width]);
  return number;
}

}  // namespace cudoctor::binary
