//===- Phases.h - The steps from graphs to LLVM -----------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_PIPELINES_PHASES_H
#define WEFT_PIPELINES_PHASES_H

#include "Transforms/Pipelines.h"

namespace mlir::weft {

/// In the order in which they run. docs/architecture.md shows what each leaves.
enum class Phase : uint8_t {
  Graph,
  Entries,
  Loops,
  Storage,
  Kernels,
  Vectors,
  Launches,
  Standard,
  LLVM
};

constexpr StringLiteral phaseNames[] = {"graph",    "entries",  "loops",
                                        "storage",  "kernels",  "vectors",
                                        "launches", "standard", "llvm"};

/// Leaves graphs without computes.
void addImportPasses(OpPassManager &pm, bool strict);

/// Rewrites vector ops, and picks intrinsics, for the module's processor.
void addSelectionPasses(OpPassManager &pm);

/// Adds the phases from `first` to `last`, each with its verifier.
void addPhases(OpPassManager &pm, Phase first, Phase last,
               const PipelineOptions &options);

/// Makes `pm` verify the IR after each pass only while it has graphs, whose
/// verifier judges what users wrote. Loops are verified after each phase.
void verifyByPhase(PassManager &pm);

} // namespace mlir::weft

#endif // WEFT_PIPELINES_PHASES_H
