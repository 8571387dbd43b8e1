#include "src/book/book.h"

#include "src/base/error.h"
#include "src/base/path.h"
#include "src/book/embedded.h"
#include "src/host/files.h"

namespace cudoctor {
namespace {

std::string site_folder(const Host& host) {
  const bool windows = host.conventions().system == System::Windows;
  // Not ProgramData, where any user may make a folder.
  return path_in(windows ? host.variable("ProgramFiles").value_or("C:/Program Files") : "/etc",
                 "cudoctor/rules.d");
}

std::vector<SourceFile> embedded_in(std::string_view folder) {
  std::vector<SourceFile> files;
  for (const EmbeddedFile& file : embedded_files()) {
    if (parent_of(file.name) == folder)
      files.push_back({std::string(file.name), std::string(file.text)});
  }
  return files;
}

[[noreturn]] void cannot_read(const std::string& path, const std::string& reason) {
  throw UserError("cannot read the rules in " + printable(path) + ": " + reason);
}

void add_file(const Host& host, const std::string& path, std::vector<SourceFile>& files) {
  const auto file = host.read(path, Host::kLargestFile);
  if (file.missing) cannot_read(path, "there is no such file or folder");
  if (!file.value)
    cannot_read(path, host.kind(path) == FileKind::Other ? "it is not a regular file"
                                                         : "permission denied");
  if (file.value->size() == Host::kLargestFile) cannot_read(path, "it is larger than 16 MiB");
  files.push_back({path, *file.value});
}

void add_path(const Host& host, const std::string& path, std::vector<SourceFile>& files) {
  if (host.kind(path) != FileKind::Folder) return add_file(host, path, files);
  const auto names = host.list(path).value;
  if (!names) cannot_read(path, "permission denied");
  for (const std::string& name : *names) {
    if (name.ends_with(".toml") && !name.starts_with('.'))
      add_file(host, path_in(path, name), files);
  }
}

}  // namespace

Tables tables_from_source() { return load_tables(embedded_in("rules/data")); }

Rulebook rulebook_from_source(const std::vector<SourceFile>& site_files) {
  std::vector<SourceFile> files;
  for (const char* folder : {"rules", "rules/windows", "rules/signatures", "rules/reports"}) {
    for (SourceFile& file : embedded_in(folder)) files.push_back(std::move(file));
  }
  return load_rulebook(embedded_in("rules/facts"), files, site_files);
}

std::vector<SourceFile> read_site_rules(const Host& host, const Texts& paths) {
  std::vector<SourceFile> files;
  if (exists(host, site_folder(host))) add_path(host, site_folder(host), files);
  for (const std::string& path :
       split(host.variable("CUDOCTOR_RULES").value_or(""), host.conventions().list_separator)) {
    if (!path.empty()) add_path(host, path, files);
  }
  for (const std::string& path : paths) add_path(host, path, files);
  return files;
}

}  // namespace cudoctor
