//===- Host.h - Weft inside another compiler ------------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TOOLS_FUZZ_HOST_H
#define WEFT_TOOLS_FUZZ_HOST_H

#include "Random.h"
#include "Runner.h"

#include "mlir/IR/BuiltinOps.h"

namespace mlir::weft::fuzz {

/// Varies `graph`, a function on tensors, as `settings.hostSeed` says, and runs
/// it with and without `weft-compile-functions`. Upstream's passes do the rest.
Verdict judgeInHost(const Graph &graph, const Settings &settings,
                    bool sabotage);

/// The program that `judgeInHost` runs, with Weft's pipeline in a comment.
std::string printHostProgram(const Graph &graph, const Settings &settings);

/// `@main(%arena)` calls `@g` on views of one memref.
struct HostProgram {
  OwningOpRef<ModuleOp> module;
  bool isOnMemRefs = false;
  /// Whether views may overlap, so that numbers may grow until they round.
  bool overlaps = false;
  /// The arena's elements, and the first whose last value is defined.
  int64_t size = 0, firstDefined = 0;
};

/// Its module is null after an error.
HostProgram generateHostProgram(const Graph &graph, Random &random,
                                MLIRContext &context);

LogicalResult runPasses(ModuleOp module, const Twine &pipeline);
/// One-shot bufferization, with copies that need no runtime library.
LogicalResult bufferize(ModuleOp module, StringRef layout);

} // namespace mlir::weft::fuzz

#endif // WEFT_TOOLS_FUZZ_HOST_H
