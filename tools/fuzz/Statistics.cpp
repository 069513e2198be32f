//===- Statistics.cpp - What a campaign has covered -----------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Statistics.h"
#include "Generators.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using llvm::formatv;

namespace mlir::weft::fuzz {

/// The kind of program, its directives, and some of the words that follow them.
static std::set<std::string> collectFeatures(const Graph &graph,
                                             const Schedule &schedule) {
  std::set<std::string> features;
  for (auto [isPresent, name] :
       {std::pair(graph.countStages() > maxSmallStages, "over 100 stages"),
        {graph.hasVariables(), "variables"},
        {graph.hasFastMath && !graph.isFunction, "fast math"},
        {graph.isFunction, "linalg"},
        {schedule.settings.isLibrary, "a library"},
        {schedule.settings.windowSeed.has_value(), "windows"},
        {graph.has(Opcode::Extern), "extern stages"},
        {graph.has(Opcode::Effect), "prints and asserts"},
        {schedule.settings.canonicalize, "canonicalize"}})
    if (isPresent)
      features.insert(name);
  if (schedule.autoSeed)
    features.insert(schedule.isAllAutomatic() ? "auto" : "auto, in part");
  for (const Directive &directive : schedule.directives) {
    features.insert(directive.keyword);
    for (const char *clause : {"tail guard", "tail shift", "tail round_up",
                               "align start", "align end", "registers"})
      if (StringRef(directive.arguments).contains(clause))
        features.insert(clause);
  }
  return features;
}

void Statistics::record(const Trial &trial, ArrayRef<Verdict> verdicts) {
  const Verdict &reference = verdicts.front();
  ++counts["total"]["graphs"];
  counts["total"]["evaluated"] += reference.numCompared;
  if (reference.outcome != Outcome::Passed && !reference.isFault())
    ++counts["total"]["skipped"];

  for (auto [schedule, verdict] :
       llvm::zip(trial.schedules, verdicts.drop_front())) {
    bool isAccepted = verdict.outcome == Outcome::Passed;
    ++counts["total"]["tried"];
    counts["total"]["accepted"] += isAccepted;
    counts["total"]["compared"] += verdict.numCompared;
    for (const std::string &feature : collectFeatures(trial.graph, schedule)) {
      ++counts["tried"][feature];
      counts["accepted"][feature] += isAccepted;
    }
    if (verdict.outcome == Outcome::Refused)
      ++counts["refusals"][verdict.getGist()];
  }
  for (const Verdict &verdict : verdicts)
    if (verdict.isFault())
      ++counts["faults"]
              [getName(verdict.outcome).str() + ": " + verdict.getGist()];
}

void Statistics::serialize(raw_ostream &os) const {
  for (const auto &[table, rows] : counts)
    for (const auto &[row, count] : rows)
      os << count << " " << table << " " << row << "\n";
}

void Statistics::addSerialized(StringRef text) {
  for (StringRef line : llvm::split(text, '\n')) {
    uint64_t count = 0;
    if (line.consumeInteger(10, count))
      continue;
    auto [table, row] = line.ltrim().split(' ');
    counts[table.str()][row.str()] += count;
  }
}

uint64_t Statistics::get(const std::string &table,
                         const std::string &row) const {
  auto rows = counts.find(table);
  return rows != counts.end() && rows->second.count(row) ? rows->second.at(row)
                                                         : 0;
}

void Statistics::print(raw_ostream &os, double seconds) const {
  auto getRows = [&](const std::string &table) {
    std::vector<std::pair<std::string, uint64_t>> rows;
    if (counts.count(table))
      llvm::append_range(rows, counts.at(table));
    return rows;
  };
  os << formatv("\n{0,-16} {1,8} {2,8}\n", "schedules with", "tried",
                "accepted");
  for (const auto &[feature, tried] : getRows("tried")) {
    uint64_t accepted = get("accepted", feature);
    os << formatv("{0,-16} {1,8} {2,8} {3,4}%\n", feature, tried, accepted,
                  100 * accepted / tried);
  }

  constexpr size_t maxRows = 15;
  for (const char *table : {"refusals", "faults"}) {
    auto rows = getRows(table);
    llvm::sort(rows, [](const auto &a, const auto &b) {
      return std::tie(b.second, a.first) < std::tie(a.second, b.first);
    });
    if (!rows.empty())
      os << "\nmost common " << table << "\n";
    for (const auto &[gist, count] : ArrayRef(rows).take_front(maxRows))
      os << formatv("{0,8}  {1}\n", count, gist);
  }

  os << formatv("\n{0} graphs, of which {1} were never in bounds\n",
                get("total", "graphs"), get("total", "skipped"))
     << formatv("{0} runs of none matched the evaluator, and {1} scheduled "
                "runs matched none\n",
                get("total", "evaluated"), get("total", "compared"))
     << formatv("{0} of {1} programs accepted in {2:f0} s ({3:f1} a second)\n",
                getNumAccepted(), getNumTried(), seconds,
                static_cast<double>(getNumAccepted()) / seconds);
}

} // namespace mlir::weft::fuzz
