//===- ScheduleText.h - Schedules for users to keep -------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TOOLS_COMMON_SCHEDULETEXT_H
#define WEFT_TOOLS_COMMON_SCHEDULETEXT_H

#include "Dialect/Schedule/ScheduleOps.h"

#include <string>

namespace mlir::weft {

/// The text of `schedule` under another name, as if a user had written it.
std::string printSchedule(schedule::ScheduleOp schedule, StringRef name);

} // namespace mlir::weft

#endif // WEFT_TOOLS_COMMON_SCHEDULETEXT_H
