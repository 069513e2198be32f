//===- OutOfCore.h - A step that works window by window -------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TOOLS_RUN_OUTOFCORE_H
#define WEFT_TOOLS_RUN_OUTOFCORE_H

#include "Parts.h"

namespace mlir::weft {

class MemoryBudget;
class Progress;

/// Computes fetches that need not fit in memory, from files that need not
/// either.
class OutOfCore {
public:
  struct Output {
    Endpoint node;
    StringRef name;
    /// What is asked for.
    TensorBox box;
    /// A `.npy` file. Without one, the result stays in memory.
    StringRef path;
    std::optional<Tensor> result;
    std::optional<ArrayWriter> writer;
    /// For one tile.
    std::optional<Buffer> buffer;
  };

  /// The whole process stays within `maxBytes`.
  OutOfCore(Session &session, PartFeeds &feeds, MemoryBudget &budget,
            int64_t maxBytes, Progress &progress)
      : session(session), feeds(feeds), budget(budget), maxBytes(maxBytes),
        progress(progress) {}

  /// No file appears under its name until all are complete.
  LogicalResult run(MutableArrayRef<Output> outputs);

private:
  /// A window, counted from the origin of each output in `group`.
  struct Tile {
    TensorBox box;
    Needs needs;
    /// Of its feeds and its results.
    double bytes = 0;
  };

  LogicalResult openFrom(MutableArrayRef<Output> outputs, size_t position);
  LogicalResult computeAll(MutableArrayRef<Output> outputs);
  SmallVector<std::optional<TensorBox>> getWindows(const TensorBox &box) const;
  FailureOr<Tile> measure(TensorBox box);
  FailureOr<SmallVector<Tile, 0>> halve(const Tile &tile);
  LogicalResult cover(const Tile &tile);
  /// Gives false if the tile's stages do not fit.
  FailureOr<bool> compute(const Tile &tile);
  LogicalResult store(Output &output, Tensor &part, const TensorBox &box);
  LogicalResult reportTooLarge(const Tile &tile);

  Session &session;
  PartFeeds &feeds;
  MemoryBudget &budget;
  int64_t maxBytes;
  Progress &progress;

  /// The outputs of one shape, which are computed together.
  SmallVector<Output *> group;
  SmallVector<StringRef> names;
  /// What a tile may take, with its stages.
  double room = 0;
  /// The stages of a tile with so many points have not fitted.
  double tooManyPoints = 0;
  double pointsDone = 0, numPoints = 0;
};

} // namespace mlir::weft

#endif // WEFT_TOOLS_RUN_OUTOFCORE_H
