//===- EntryFlags.h - Names runs of a TensorFlow graph ----------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TOOLS_COMMON_ENTRYFLAGS_H
#define WEFT_TOOLS_COMMON_ENTRYFLAGS_H

#include "Common/Flags.h"
#include "Frontend/TensorFlow.h"

namespace mlir::weft {

/// Adds `--entry`, `--feed` and `--fetch`, which append to `entries`. Feeds and
/// fetches before the first `--entry` make one that is called "run".
void addEntryFlags(Flags &flags, std::vector<tensorflow::Entry> &entries);

} // namespace mlir::weft

#endif // WEFT_TOOLS_COMMON_ENTRYFLAGS_H
