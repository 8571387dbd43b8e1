#include "src/fleet/gather.h"

#include <deque>
#include <future>
#include <utility>

#include "src/base/error.h"
#include "src/base/parallel.h"
#include "src/base/path.h"
#include "src/derive/derive.h"
#include "src/fleet/inventory.h"
#include "src/fleet/node_names.h"
#include "src/fleet/splitter.h"
#include "src/host/files.h"
#include "src/triage/text_file.h"

namespace cudoctor::fleet {
namespace {

struct Member {
  NamedReport entry;
  Machine machine = unreachable_machine();
  std::string json{};  // until it has been judged
  bool prefers_host_name = false;
};

// "node01" of "node01.json.gz".
std::string name_from_file(std::string name) {
  for (const std::string_view ending : {".gz", ".json", ".txt", ".out"}) {
    if (name.size() > ending.size() && name.ends_with(ending))
      name.resize(name.size() - ending.size());
  }
  return name;
}

// Notes, requirements and fleet's own pages may lie beside the snapshots.
bool is_document(const std::string& name) {
  return contains(name, ".") &&
         is_one_of(split(name, '.').back(), {"md", "html", "csv", "toml", "sh", "yml", "yaml"});
}

Texts names_behind(const std::string& label) {
  try {
    return unfolded(label);
  } catch (const UserError&) {
    return {label};
  }
}

class Gathering {
 public:
  Gathering(const Host& host, const Rulebook& book, const Tables& tables, const Judge& judge)
      : host_(host), book_(book), tables_(tables), judge_(judge) {}

  void add_path(const std::string& path) {
    if (path == "-") return add_stream(path, "");
    const FileKind kind = host_.kind(path);
    if (kind == FileKind::Missing) throw UserError(printable(path) + " does not exist");
    if (kind != FileKind::Folder) return add_stream(path, name_from_file(name_of(path)));
    if (!host_.list(path).value)
      throw UserError(printable(path) + " cannot be read: permission denied");
    for (const FoundFile& file : files_below(host_, path)) {
      if (is_document(file.name)) continue;
      file.problem ? add_silent(name_from_file(file.name), *file.problem)
                   : add_stream(path_in(path, file.name), name_from_file(file.name));
    }
  }

  void add_silent(const std::string& name, const std::string& reason) {
    nodes_.push_back({{name, {}, reason}});
  }

  std::deque<Member>& finish() {
    judge_waiting();
    judging_.get();
    return nodes_;
  }

 private:
  void add_stream(const std::string& path, const std::string& file_name) {
    const std::size_t first = nodes_.size();
    std::vector<Answer> silent;
    std::size_t unlabelled = 0;
    Splitter splitter([&](Answer answer) {
      if (answer.json.empty()) return silent.push_back(std::move(answer));
      const std::string numbered =
          (file_name.empty() ? "snapshot" : file_name) + "-" + std::to_string(unlabelled + 1);
      unlabelled += answer.label.empty() ? 1U : 0U;
      add_snapshot(answer.label.empty() ? Texts{numbered} : names_behind(answer.label), answer);
    });
    std::optional<std::string> failure;
    try {
      if (triage::read_text_file(host_, path, [&](std::string_view text) { splitter.feed(text); }))
        failure = "is a gzip file that ends early or is damaged";
    } catch (const UserError& error) {
      if (file_name.empty()) throw UserError(std::string("standard input ") + error.what());
      failure = error.what();
    }
    splitter.finish();

    const std::size_t found = nodes_.size() - first;
    if (!file_name.empty() && found == 0) {
      const std::string said =
          silent.empty()
              ? ""
              : (silent[0].label.empty() ? "" : silent[0].label + ": ") + silent[0].complaint;
      return add_silent(
          file_name, failure.value_or(said.empty() ? "is empty" : "has no snapshot, but: " + said));
    }
    if (!file_name.empty() && found == 1 && unlabelled == 1) {
      nodes_.back().entry.name = file_name;
      nodes_.back().prefers_host_name = false;
    }
    if (failure) add_silent("rest of " + (file_name.empty() ? "the input" : file_name), *failure);
    // Beside snapshots without labels, "Warning: …" is no node.
    for (const Answer& answer : unlabelled == 0 ? silent : std::vector<Answer>()) {
      for (const std::string& name : names_behind(answer.label))
        add_silent(name, answer.complaint.empty() ? "sent nothing"
                                                  : "sent no snapshot, but: " + answer.complaint);
    }
  }

  void add_snapshot(const Texts& names, const Answer& answer) {
    // Only so much text is held at a time. The newest waits, since its name may yet change.
    constexpr std::size_t kBatchBytes = std::size_t{8} << 20U;
    for (const std::string& name : names) {
      if (waiting_bytes_ > kBatchBytes) judge_waiting();
      waiting_bytes_ += answer.json.size();
      // srun's label is only the task's number.
      nodes_.push_back({{name},
                        unreachable_machine(),
                        answer.json,
                        answer.label.empty() || parse_integer(answer.label)});
      waiting_.push_back(&nodes_.back());
    }
  }

  void judge(Member& node) const {
    try {
      Snapshot snapshot = read_snapshot(std::exchange(node.json, {}), book_.catalogue);
      if (node.prefers_host_name && snapshot.host) node.entry.name = *snapshot.host;
      Facts facts = derive(std::move(snapshot.observed), tables_);
      node.entry.report = judge_(facts);
      node.machine = machine_of(facts, node.entry.report);
    } catch (const UserError& error) {
      node.entry.unreadable = error.what();
    }
  }

  // In the background, while the next batch is read.
  void judge_waiting() {
    if (judging_.valid()) judging_.get();
    judging_ = std::async(
        std::launch::async | std::launch::deferred, [this, batch = std::exchange(waiting_, {})] {
          for_each_in_parallel(batch.size(), [&](std::size_t index) { judge(*batch[index]); });
        });
    waiting_bytes_ = 0;
  }

  const Host& host_;
  const Rulebook& book_;
  const Tables& tables_;
  const Judge& judge_;
  std::deque<Member> nodes_;
  std::vector<Member*> waiting_;
  std::size_t waiting_bytes_ = 0;
  std::future<void> judging_;  // last, so that it ends before the nodes do
};

}  // namespace

Fleet gather(const Host& host, const Sources& sources, const Rulebook& book, const Tables& tables,
             const Judge& judge) {
  Gathering gathering(host, book, tables, judge);
  for (const std::string& path : sources.paths) gathering.add_path(path);
  std::deque<Member>& nodes = gathering.finish();
  std::map<std::string, int> uses;
  for (Member& node : nodes) {
    if (const int use = ++uses[node.entry.name]; use > 1)
      node.entry.name += "#" + std::to_string(use);
  }
  for (const Member& node : nodes) {
    const std::string& name = node.entry.name;
    if (parse_integer(name) && !sources.expected.empty() && !has(sources.expected, name))
      throw UserError(
          "--expect: srun's labels are only task numbers; cudoctor snapshot --no-redact names the "
          "node");
    ++uses[name.substr(0, name.find('.'))];
  }
  for (const std::string& name : sources.expected) {
    if (++uses[name] == 1) gathering.add_silent(name, "sent nothing");
  }
  std::vector<Member*> sorted;
  for (Member& node : nodes) sorted.push_back(&node);
  if (sorted.empty())
    throw UserError("there is no snapshot in the input; cudoctor snapshot writes one");
  std::stable_sort(sorted.begin(), sorted.end(), [](const Member* left, const Member* right) {
    return comes_before(left->entry.name, right->entry.name);
  });

  Fleet fleet;
  std::vector<NamedReport> reports;
  Group unreachable{kUnreachable, "These sent no snapshot, or a garbled one.", {}};
  for (Member* node : sorted) {
    node->machine.name = node->entry.name;
    if (node->entry.unreadable) unreachable.names.push_back(node->entry.name);
    fleet.machines.push_back(std::move(node->machine));
    reports.push_back(std::move(node->entry));
  }
  fleet.survey = survey_of(std::move(reports), book);
  if (!unreachable.names.empty()) fleet.survey.groups.push_back(std::move(unreachable));
  fleet.oddities = oddities_among(fleet.machines);
  fleet.plan = plan_for(fleet.machines, tables);
  return fleet;
}

}  // namespace cudoctor::fleet
