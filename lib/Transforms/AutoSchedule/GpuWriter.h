//===- GpuWriter.h - Write a plan for a GPU -------------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A loop `y` is cut into `yo` over blocks, `yt` over threads, and `y` within a
// thread. Every extent that must be constant comes from a split, so the
// schedule is legal at any size.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_TRANSFORMS_AUTOSCHEDULE_GPUWRITER_H
#define WEFT_LIB_TRANSFORMS_AUTOSCHEDULE_GPUWRITER_H

#include "Tilings.h"
#include "Writer.h"

namespace mlir::weft::autoschedule {

using Names = SmallVector<StringAttr>;
using Sizes = SmallVector<double, 6>;

class GpuWriter final : public Writer {
public:
  using Writer::Writer;

private:
  /// The loops of one block of directives, sorted by what runs them.
  struct Kernel {
    Names blocks, serial, threads, terms, unrolled, cores;
    StringAttr vector;
  };

  /// The points that one thread computes together.
  struct Share {
    /// By the stage's dimensions.
    Sizes own;
    std::optional<unsigned> vector;
  };

  // GpuWriter.cpp
  void writeLoops(Directives &block, const Definition &definition) override;
  /// Orders and maps the loops, and leaves in `kernel` those that were fused.
  static void finish(Directives &block, Kernel &kernel);
  static void writeFlat(Directives &block, ArrayRef<StringAttr> pure,
                        ArrayRef<StringAttr> terms);
  /// These two add the pure loops to the reduction loops in `kernel`.
  void writeAnchor(Directives &block, const Definition &anchor, Kernel kernel);
  static void writeInThread(Directives &block, const Definition &definition,
                            const Share &share, Kernel kernel);
  static void writeWithoutPureLoops(Directives &block,
                                    const Definition &definition);
  static void writeMember(Directives &block, ArrayRef<StringAttr> loops,
                          ArrayRef<double> lengths, unsigned warpLoop,
                          ArrayRef<unsigned> unrolled, double numOps);

  // GpuReductions.cpp
  void writeSharedSum(Directives &block, const Definition &update);
  void writeLanesAtRoot(Directives &block, const Definition &update,
                        StringAttr lanes, ArrayRef<StringAttr> terms);
  /// Returns the block of the copy that holds each lane's sums, to be placed.
  schedule::StageOp sumInThreads(Directives &block, const Definition &update,
                                 StringAttr lanes, ArrayRef<StringAttr> terms,
                                 const Split &split, bool isAtRoot);

  // GpuTiles.cpp
  void writeRegisterTile(Directives &block, const Definition &definition);
  void stageOperands(Directives &block, const Definition &update,
                     Kernel &kernel, const Tiling &tiling);

  /// By the definition that hosts a sum in its threads.
  DenseMap<const Definition *, Share> shares;
};

} // namespace mlir::weft::autoschedule

#endif // WEFT_LIB_TRANSFORMS_AUTOSCHEDULE_GPUWRITER_H
