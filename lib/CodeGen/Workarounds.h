//===- Workarounds.h - What LLVM's back end needs ---------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// All but the first run after the optimizer, which would undo them.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_CODEGEN_WORKAROUNDS_H
#define WEFT_LIB_CODEGEN_WORKAROUNDS_H

namespace llvm {
class Function;
class Module;
class TargetTransformInfo;
} // namespace llvm

namespace mlir::weft {

/// Moves each remainder of 64-bit lanes by a variable into a function that
/// cannot trap. LLVM hoists no such division itself, so a pad that wraps or
/// reflects would divide in each lane at both ends of every row.
void outlineRemainders(llvm::Module &module);

/// Takes the mask from each gather and scatter that the processor lacks, and
/// points its idle lanes at a spare slot. LLVM would branch for each lane, and
/// then take quadratic time over the vectors that cross those branches.
void unmaskGathers(llvm::Function &function,
                   const llvm::TargetTransformInfo &target);

/// Hides the arithmetic in front of each wide shuffle that repeats bytes, as an
/// upsampling does. With AVX-512, LLVM 22.1 would never finish legalizing it.
void fenceByteShuffles(llvm::Function &function);

/// Hides the indices of each permute of 64-bit lanes. If it knew them, and only
/// two lanes were used, LLVM 22.1 would pick the first lane for both.
void fencePermuteIndices(llvm::Function &function);

/// Keeps the load of a scalar float apart from a `select` of it. Without
/// optimization, LLVM 22.1 would merge the two into a blend that reads 16
/// bytes.
void pinSelectedLoads(llvm::Function &function);

/// Keeps each value that is used far from its definition on the stack, where it
/// would end up anyway. Allocating registers takes time for each block that
/// each value lives through.
void demoteDistantValues(llvm::Function &function);

/// Marks each loop that carries a tile of vectors as very hot. LLVM takes every
/// loop to run 32 times, and may then spill the tile for what passes by unused.
void weighTileLoops(llvm::Function &function);

} // namespace mlir::weft

#endif // WEFT_LIB_CODEGEN_WORKAROUNDS_H
