//===- Variants.cpp - Schedules to time elsewhere -------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Variants.h"

#include "Common/ScheduleText.h"
#include "Support/OutputFile.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::autoschedule;

llvm::Error tune::writeVariants(const Tool &tool, const Scheduler &scheduler,
                                unsigned count, StringRef stem) {
  std::vector<Overrides> variants = {scheduler.refine()};
  std::vector<Alternative> alternatives =
      scheduler.complete(variants.front()).alternatives;
  // Close calls on which much depends come first.
  auto getDoubt = [](const Alternative &alternative) {
    double stake = alternative.stake + 1;
    return std::tuple((1 + std::max(alternative.regret, 0.0) / stake) / stake,
                      alternative.question, alternative.option);
  };
  llvm::sort(alternatives, [&](const auto &lhs, const auto &rhs) {
    return getDoubt(lhs) < getDoubt(rhs);
  });
  for (const Alternative &alternative : alternatives)
    variants.emplace_back(Overrides(variants.front()))[alternative.question] =
        alternative.option;

  llvm::StringSet<> written;
  for (const Overrides &overrides : variants) {
    if (written.size() == count)
      break;
    Scheduler::Result result = scheduler.complete(overrides);
    std::string text = printSchedule(*result.schedule, "tuned");
    if (!written.insert(text).second)
      continue;
    std::string path = llvm::formatv("{0}-{1}.mlir", stem, written.size() - 1);
    if (llvm::Error error = tool.checkOutput(path))
      return error;
    if (llvm::Error error = writeOutputFile(path, [&](raw_ostream &os) {
          os << llvm::formatv("// Predicted cycles: {0:f0}\n", result.cycles)
             << text;
          return llvm::Error::success();
        }))
      return error;
  }
  return llvm::Error::success();
}
