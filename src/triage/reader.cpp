#include "src/triage/reader.h"

#include "src/base/error.h"
#include "src/derive/derive.h"
#include "src/snapshot/snapshot.h"
#include "src/triage/claims.h"
#include "src/triage/complete.h"
#include "src/triage/errors.h"
#include "src/triage/gpus.h"
#include "src/triage/passages.h"
#include "src/triage/pasted_snapshot.h"
#include "src/triage/text_file.h"

namespace cudoctor::triage {
namespace {

std::vector<Signature> table_signatures(const Tables& tables) {
  std::vector<Signature> all = gpu_signatures(tables);
  std::vector<Signature> errors = error_signatures(tables);
  all.insert(all.begin(), std::move_iterator(errors.begin()), std::move_iterator(errors.end()));
  return all;
}

}  // namespace

ReportReader::ReportReader(const Rulebook& book, const Tables& tables)
    : catalogue_(book.catalogue),
      tables_(tables),
      matcher_(book.signatures, table_signatures(tables)) {}

Facts ReportReader::read(std::string_view bytes) const {
  return read_pieces([&](const Sink& sink) { return read_text_bytes(bytes, sink); });
}

Facts ReportReader::read_file(const Host& host, const std::string& path) const {
  return read_pieces([&](const Sink& sink) { return read_text_file(host, path, sink); });
}

Facts ReportReader::read_pieces(const std::function<bool(const Sink&)>& source) const {
  Sightings sightings;
  PassageCutter cutter([&](const Passage& passage) { matcher_.scan(passage, sightings); });
  std::string start;
  const bool cut_off = source([&](std::string_view text) {
    start += text.substr(0, kLargestSnapshot - start.size());
    cutter.feed(text);
  });
  if (const auto json = snapshot_in(start))
    return derive(read_snapshot(*json, catalogue_).observed, tables_);
  cutter.finish();
  if (cutter.lines() == 0) throw UserError("is empty");

  Facts facts = weigh_claims(sightings);
  facts.set("report.lines", cutter.lines());
  facts.set("report.cut_off", cut_off);
  facts.lists["printed"] = printed_lines(sightings, facts, tables_);
  add_named_gpus(sightings, tables_, facts);
  return completed(std::move(facts), tables_);
}

}  // namespace cudoctor::triage
