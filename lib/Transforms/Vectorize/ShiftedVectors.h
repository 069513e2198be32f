//===- ShiftedVectors.h - Vectors that lie a few elements apart -----------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_TRANSFORMS_VECTORIZE_SHIFTEDVECTORS_H
#define WEFT_LIB_TRANSFORMS_VECTORIZE_SHIFTEDVECTORS_H

#include "Analysis/IndexReader.h"
#include "Dialect/Nest/NestOps.h"
#include "WrittenBuffers.h"

#include <map>

namespace mlir::weft {

/// Sorts the vectors of one block into *families*. The members of a family are
/// one elementwise expression of dense loads, moved along the rows: lane `i` of
/// the member at `shift` equals lane `i + shift - s` of the member at `s`.
class ShiftedVectors {
public:
  struct Member {
    /// A family comes after those of its operands.
    unsigned family;
    int64_t shift;
  };
  struct Family {
    SmallVector<Value> members;
    /// The ops behind one member, up to some limit.
    unsigned cost;
    /// How far each iteration of the block's loop moves it, or else 0.
    int64_t step;
  };

  ShiftedVectors(Block &block, IndexReader &indices);

  std::optional<Member> lookup(Value vector) const;
  ArrayRef<Family> getFamilies() const { return families; }

private:
  using Key = SmallVector<intptr_t>;

  void addLoad(Operation *load, IndexReader &indices);
  void addElementwise(Operation *op);
  void add(Value vector, const Key &key, int64_t shift, Family family);
  bool isInvariant(Value value);

  Block &block;
  nest::ForOp loop;
  WrittenBuffers written;
  DenseMap<Value, Member> members;
  DenseMap<Value, bool> invariants;
  std::map<Key, unsigned> familyOf;
  SmallVector<Family> families;
};

/// The blocks of `function` with several vector loads, in which all code may be
/// reordered freely, apart from what it writes.
SmallVector<Block *> findStencilBlocks(Operation *function);

} // namespace mlir::weft

#endif // WEFT_LIB_TRANSFORMS_VECTORIZE_SHIFTEDVECTORS_H
