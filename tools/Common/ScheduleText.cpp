//===- ScheduleText.cpp - Schedules for users to keep ---------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Common/ScheduleText.h"

using namespace mlir;
using namespace mlir::weft;

std::string weft::printSchedule(schedule::ScheduleOp schedule, StringRef name) {
  OwningOpRef<schedule::ScheduleOp> copy = schedule.clone();
  copy->setName(name);
  copy->setGenerated(false);
  std::string text;
  llvm::raw_string_ostream os(text);
  // Outside a module it would not verify, and be printed in the generic form.
  copy->print(os, OpPrintingFlags().assumeVerified().useLocalScope());
  return text + "\n";
}
