#pragma once

#include <boost/pfr/core.hpp>
#include <map>
#include <unordered_map>

#include "src/engine/rulebook.h"

// Writes and reads any plain struct field by field, so a new field needs no change here. The bytes
// are the same on every processor, and are read only by the build that wrote them.
namespace cudoctor {

class ArchiveWriter {
 public:
  template <typename T>
  std::string finish(const T& root) {
    write(root);
    const std::string body = std::exchange(bytes_, {});
    write(expression_numbers_.size());
    return bytes_ + expressions_ + body;
  }

  template <typename T>
  void write(const T& value) {
    if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
      auto rest = static_cast<std::uint64_t>(value);
      for (; rest >= 0x80; rest >>= 7U) bytes_ += static_cast<char>(rest | 0x80U);
      bytes_ += static_cast<char>(rest);
    } else if constexpr (requires { T::parts(value); }) {
      std::apply([&](const auto&... part) { (write(part), ...); }, T::parts(value));
    } else if constexpr (requires { value.size(); }) {
      write(value.size());
      for (const auto& item : value) write(item);
    } else {
      boost::pfr::for_each_field(value, [&](const auto& field) { write(field); });
    }
  }

  void write(const std::string& text) {
    write(text.size());
    bytes_ += text;
  }
  void write(const Pattern& pattern) { write(std::pair(pattern.source(), pattern.anchor())); }
  // Only `explain` and `rules` need the examples, and they read the source.
  void write(const std::optional<Example>& /*example*/) {}

  template <typename First, typename Second>
  void write(const std::pair<First, Second>& pair) {
    write(pair.first);
    write(pair.second);
  }
  template <typename T>
  void write(const std::optional<T>& value) {
    write(value.has_value());
    if (value) write(*value);
  }
  void write(const Value& value) {
    write(value.index());
    std::visit([&](const auto& chosen) { write(chosen); }, value);
  }
  // In order, or the bytes would depend on the library's hash.
  void write(const decltype(Catalogue::entries)& entries) {
    write(std::map<std::string, FactEntry>(entries.begin(), entries.end()));
  }

  // Equal expressions are kept once, each after those that it uses.
  void write(const Condition& condition) {
    if (!condition) return write(0);
    const std::string outer = std::exchange(bytes_, {});
    write(*condition);
    const auto [entry, added] = expression_numbers_.try_emplace(std::exchange(bytes_, outer),
                                                                expression_numbers_.size() + 1);
    if (added) expressions_ += entry->first;
    write(entry->second);
  }

 private:
  std::string bytes_;
  std::string expressions_;
  std::map<std::string, std::size_t> expression_numbers_;
};

class ArchiveReader {
 public:
  explicit ArchiveReader(std::string_view bytes) : next_(bytes.data()) {
    const auto count = take<std::size_t>();
    expressions_.reserve(count + 1);
    for (expressions_.emplace_back(); expressions_.size() <= count;) {
      auto expression = std::make_shared<Expression>();
      read(*expression);
      expressions_.emplace_back(std::move(expression));
    }
  }

  template <typename T>
  T take() {
    T value{};
    read(value);
    return value;
  }

 private:
  template <typename T>
  void read(T& value) {
    if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
      std::uint64_t number = 0;
      for (unsigned shift = 0, byte = 0x80; byte >= 0x80; shift += 7) {
        byte = static_cast<unsigned char>(*next_++);
        number |= std::uint64_t{byte & 0x7fU} << shift;
      }
      value = static_cast<T>(number);
    } else if constexpr (requires { T::parts(value); }) {
      std::apply([&](auto&... part) { (read(part), ...); }, T::parts(value));
    } else if constexpr (requires { typename T::mapped_type; }) {
      for (auto count = take<std::size_t>(); count > 0; --count) read(value[take<std::string>()]);
    } else if constexpr (requires { value.resize(0); }) {
      value.resize(take<std::size_t>());
      for (auto& item : value) read(item);
    } else {
      boost::pfr::for_each_field(value, [&](auto& field) { read(field); });
    }
  }

  void read(std::string& text) {
    const auto size = take<std::size_t>();
    if (size > 0) text.assign(std::exchange(next_, next_ + size), size);
  }
  void read(Pattern& pattern) {
    const auto [source, anchor] = take<std::pair<std::optional<std::string>, Pattern::Anchor>>();
    if (source) pattern = Pattern(*source, anchor);
  }
  void read(std::optional<Example>& /*example*/) {}
  void read(Condition& condition) { condition = expressions_[take<std::size_t>()]; }

  template <typename First, typename Second>
  void read(std::pair<First, Second>& pair) {
    read(pair.first);
    read(pair.second);
  }
  template <typename T>
  void read(std::optional<T>& value) {
    if (take<bool>()) read(value.emplace());
  }
  void read(Value& value) {
    value = empty_value(static_cast<Type>(take<std::size_t>()));
    std::visit([&](auto& chosen) { read(chosen); }, value);
  }

  const char* next_;
  std::vector<Condition> expressions_;
};

}  // namespace cudoctor
