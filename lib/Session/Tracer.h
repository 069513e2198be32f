//===- Tracer.h - Records the boxes that a run computes -------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_SESSION_TRACER_H
#define WEFT_LIB_SESSION_TRACER_H

#include "CodeGen/Executable.h"
#include "Session/Session.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::weft {

/// Listens to the one traced run that there may be at a time.
class Tracer {
public:
  /// `names` are those of `nest.trace`. The boxes are added to `trace`.
  Tracer(ArrayAttr names, Trace &trace);
  ~Tracer();

  static Executable::Replacement getReplacement();

private:
  static void report(int64_t event, int64_t count, ...);

  std::scoped_lock<std::mutex> exclusive;
  ArrayAttr names;
  Trace &trace;
  std::chrono::steady_clock::time_point start;

  std::mutex mutex;
  /// For each thread, the boxes that it is in. Null stands for one left out.
  llvm::MapVector<uint64_t, SmallVector<TracedBox *>> open;
};

} // namespace mlir::weft

#endif // WEFT_LIB_SESSION_TRACER_H
