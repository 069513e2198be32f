//===- Statistics.h - What a campaign has covered -------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TOOLS_FUZZ_STATISTICS_H
#define WEFT_TOOLS_FUZZ_STATISTICS_H

#include "Runner.h"

namespace mlir::weft::fuzz {

class Statistics {
public:
  void record(const Trial &trial, ArrayRef<Verdict> verdicts);

  /// Lets a job hand its counts to its parent.
  void serialize(raw_ostream &os) const;
  void addSerialized(StringRef text);

  uint64_t getNumTried() const { return get("total", "tried"); }
  uint64_t getNumAccepted() const { return get("total", "accepted"); }
  void print(raw_ostream &os, double seconds) const;

private:
  uint64_t get(const std::string &table, const std::string &row) const;

  /// By table and by row.
  std::map<std::string, std::map<std::string, uint64_t>> counts;
};

} // namespace mlir::weft::fuzz

#endif // WEFT_TOOLS_FUZZ_STATISTICS_H
