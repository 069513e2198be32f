//===- Variants.cpp - Schedules to time elsewhere -------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Variants.h"

#include "Common/ScheduleText.h"
#include "Explorer.h"
#include "Support/OutputFile.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::autoschedule;

llvm::Error tune::writeVariants(const Tool &tool, const Scheduler &scheduler,
                                unsigned count, StringRef stem) {
  Overrides automatic = scheduler.refine();
  std::vector<Alternative> alternatives =
      scheduler.complete(automatic).alternatives;
  Explorer explorer;
  llvm::StringSet<> written;
  for (size_t tries = 0; tries <= alternatives.size() && written.size() < count;
       ++tries) {
    Overrides overrides = automatic;
    if (tries > 0) {
      const Alternative &alternative = explorer.takeBest(alternatives);
      overrides[alternative.question] = alternative.option;
    }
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
