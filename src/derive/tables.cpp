#include "src/derive/tables.h"

namespace cudoctor {
namespace {

template <typename Row, typename Test>
const Row* find_row(const std::vector<Row>& rows, Test test) {
  const auto found = std::find_if(rows.begin(), rows.end(), test);
  return found != rows.end() ? &*found : nullptr;
}

std::optional<Version> optional_version(const Fields& row, std::string_view key) {
  return Version::parse(row.text(key).value_or(""));
}

Version version(const Fields& row, std::string_view key) {
  return Version::parse(row.required_text(key)).value_or(Version());
}

Release read_release(const Node& node, Mistakes& mistakes) {
  const Fields row(
      node, mistakes,
      {"cuda", "driver", "floor", "windows", "windows_floor", "ptx", "branch", "toolkit"});
  const Version cuda = version(row, "cuda");
  const Version paired = version(row, "driver");
  const Version windows = optional_version(row, "windows").value_or(Version(paired.part(0)));
  // A floor means minor-version compatibility: any driver of the same major family will do.
  const auto floor = optional_version(row, "floor");
  return {cuda,
          {paired, floor.value_or(paired)},
          {windows, optional_version(row, "windows_floor").value_or(windows)},
          floor ? Version(cuda.part(0), 0) : cuda,
          optional_version(row, "ptx"),
          Version(row.number("branch").value_or(paired.part(0))),
          row.flag("toolkit", true)};
}

Architecture read_architecture(const Node& node, Mistakes& mistakes) {
  const Fields row(node, mistakes,
                   {"capability", "name", "first_toolkit", "last_toolkit", "first_driver",
                    "last_driver", "module", "cores"});
  return {version(row, "capability"),
          row.required_text("name"),
          version(row, "first_toolkit"),
          optional_version(row, "last_toolkit"),
          optional_version(row, "first_driver"),
          optional_version(row, "last_driver"),
          row.text("module"),
          row.number("cores")};
}

void read_torch_release(const Node& node, Tables& tables, Mistakes& mistakes) {
  const Fields row(node, mistakes, {"release", "first_python", "last_python", "audio", "builds"});
  for (const Node& child : row.items("builds")) {
    const Fields build(child, mistakes, {"cuda", "code", "glibc", "advised"});
    std::vector<Version> capabilities;
    for (const std::string& word : words(build.required_text("code")))
      capabilities.push_back(Version::parse(word).value_or(Version()));
    tables.torch_builds.push_back({version(row, "release"), version(build, "cuda"), capabilities,
                                   version(row, "first_python"), version(row, "last_python"),
                                   optional_version(build, "glibc").value_or(Version(2, 28)),
                                   build.flag("advised", true), row.flag("audio", true)});
  }
}

void read_frameworks(const Fields& all, Tables& tables, Mistakes& mistakes) {
  for (const Node& node : all.items("torch")) read_torch_release(node, tables, mistakes);
  for (const Node& node : all.items("variants")) {
    const Fields row(node, mistakes,
                     {"framework", "cuda", "install", "lowest", "first_python", "last_python"});
    tables.framework_variants.push_back({row.required_text("framework"), version(row, "cuda"),
                                         row.required_text("install"), version(row, "lowest"),
                                         version(row, "first_python"),
                                         optional_version(row, "last_python")});
  }
  for (const Node& node : all.items("needs")) {
    const Fields row(node, mistakes, {"framework", "first", "last", "cuda", "cudnn"});
    tables.framework_needs.push_back({row.required_text("framework"), version(row, "first"),
                                      version(row, "last"), version(row, "cuda"),
                                      version(row, "cudnn")});
  }
}

void read_file(const SourceFile& file, Tables& tables, Mistakes& mistakes) {
  const Node document = parse_toml(file, mistakes);
  const Fields all(document, mistakes,
                   {"releases", "architectures", "chips", "adapters", "errors", "xids",
                    "long_term_driver", "torch", "variants", "needs", "models"});
  read_frameworks(all, tables, mistakes);
  for (const Node& node : all.items("releases"))
    tables.releases.push_back(read_release(node, mistakes));
  for (const Node& node : all.items("architectures"))
    tables.architectures.push_back(read_architecture(node, mistakes));
  for (const Node& node : all.items("chips")) {
    const Fields row(node, mistakes, {"first", "last", "capability"});
    tables.chips.push_back({row.number("first").value_or(0), row.number("last").value_or(0),
                            version(row, "capability")});
  }
  for (const Node& node : all.items("models")) {
    const Fields row(node, mistakes, {"capability", "names"});
    for (const std::string& name : split(row.required_text("names"), ','))
      tables.gpu_models.push_back({std::string(trim(name)), version(row, "capability")});
  }
  for (const Node& node : all.items("adapters")) {
    const Fields row(node, mistakes, {"id", "name", "hypervisor"});
    tables.adapters.push_back(
        {row.required_text("id"), row.required_text("name"), row.required_text("hypervisor")});
  }
  for (const Node& node : all.items("errors")) {
    const Fields row(node, mistakes, {"number", "old", "name", "driver_name", "message", "note"});
    tables.errors.push_back({row.number("number"), row.number("old"), row.required_text("name"),
                             row.text("driver_name").value_or(""), row.required_text("message"),
                             row.text("note").value_or("")});
  }
  for (const Node& node : all.items("xids")) {
    const Fields row(node, mistakes, {"number", "meaning", "kind", "action"});
    tables.xids.push_back({row.number("number").value_or(0), row.required_text("meaning"),
                           row.required_text("kind"), row.required_text("action")});
  }
  if (const auto branch = optional_version(all, "long_term_driver"))
    tables.long_term_driver = *branch;
}

}  // namespace

const Release* Tables::release(const std::optional<Version>& cuda) const {
  if (!cuda) return nullptr;
  return find_row(releases,
                  [wanted = cuda->release()](const Release& row) { return row.cuda == wanted; });
}

const Release* Tables::release_of_driver(const std::optional<Version>& driver) const {
  // Branches come about five apart, so one further than that past the last is a later release.
  constexpr std::int64_t kBranchStep = 5;
  if (!driver || releases.empty() ||
      driver->part(0) >= releases.back().first_branch.part(0) + kBranchStep)
    return nullptr;
  const Release* found = nullptr;
  for (const Release& row : releases) {
    if (row.first_branch <= *driver) found = &row;
  }
  return found;
}

Version Tables::branch_of_windows_driver(const Version& driver) const {
  const Release* newest = release_of_driver(driver);
  Version branch = newest != nullptr ? newest->first_branch : Version(driver.part(0));
  for (const Architecture& row : architectures) {
    if (row.last_driver && *row.last_driver <= driver) branch = std::max(branch, *row.last_driver);
  }
  return branch;
}

const Architecture* Tables::architecture(const std::optional<Version>& capability) const {
  return find_row(architectures,
                  [&](const Architecture& row) { return row.capability == capability; });
}

std::optional<Version> Tables::capability_of_chip(const std::string& id) const {
  if (!id.starts_with("10de:")) return std::nullopt;
  const std::int64_t device = parse_integer(id.substr(5), 16).value_or(0);
  const ChipRange* chip = find_row(
      chips, [&](const ChipRange& row) { return device >= row.first && device <= row.last; });
  return chip != nullptr ? std::optional(chip->capability) : std::nullopt;
}

const ErrorCode* Tables::error(std::optional<std::int64_t> number, bool old_numbering) const {
  return find_row(errors, [&](const ErrorCode& row) {
    return number && (old_numbering ? row.old_number : row.number) == number;
  });
}

const Xid* Tables::xid(std::optional<std::int64_t> number) const {
  return find_row(xids, [&](const Xid& row) { return row.number == number; });
}

Tables load_tables(const std::vector<SourceFile>& files) {
  Mistakes mistakes;
  Tables tables;
  for (const SourceFile& file : files) read_file(file, tables, mistakes);
  mistakes.throw_if_any();
  return tables;
}

}  // namespace cudoctor
