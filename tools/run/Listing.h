//===- Listing.h - What --list prints ---------------------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TOOLS_RUN_LISTING_H
#define WEFT_TOOLS_RUN_LISTING_H

#include "Session/CompiledGraph.h"

namespace mlir::weft {

/// Prints the graph's placeholders, variables, outputs and entries.
void printListing(CompiledGraph &graph, raw_ostream &os);

} // namespace mlir::weft

#endif // WEFT_TOOLS_RUN_LISTING_H
