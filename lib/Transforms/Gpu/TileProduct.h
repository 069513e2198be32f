//===- TileProduct.h - The loops of a product, taken apart ----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_TRANSFORMS_GPU_TILEPRODUCT_H
#define WEFT_LIB_TRANSFORMS_GPU_TILEPRODUCT_H

#include "Dialect/Nest/NestOps.h"
#include "Transforms/Utils/IndexEmitter.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/IRMapping.h"

namespace mlir::weft {

/// Three `tensor_cores` loops around `sums[...] += left * right`, in the form
/// that `weft-keep-factors` gives it.
class TileProduct {
public:
  /// The left factor is the same along columns, the right one along rows, and
  /// the place of the sum along terms.
  enum Axis : uint8_t { Rows, Columns, Terms };
  /// From the start of each loop. That of one axis is null.
  using Point = std::array<Expr, 3>;

  /// Reports why it cannot be taken apart.
  static FailureOr<TileProduct> read(ArrayRef<nest::ForOp> loops,
                                     IndexEmitter &indices);

  /// Repeats the ops of the loops at one point, as they are needed.
  class Instance {
  public:
    Instance(ImplicitLocOpBuilder &b, Operation *scope) : b(b), scope(scope) {}
    Value get(Value original);
    Operation *clone(Operation *op);

  private:
    friend TileProduct;
    ImplicitLocOpBuilder &b;
    Operation *scope;
    IRMapping mapping;
  };

  /// Gives what `inside` builds if the loops reach `point`, and else `outside`.
  /// Both may be null. Of a factor's point, it also repeats the checks.
  Value emitAt(ImplicitLocOpBuilder &b, Point point, Value outside,
               function_ref<Value(Instance &)> inside) const;

  bool variesAlong(Value value, unsigned axis) const {
    return varying[axis].contains(value);
  }
  /// Whether a check or a branch stands between the points along an axis.
  bool isGuardedAlong(unsigned axis) const;

  std::array<nest::ForOp, 3> loops;
  /// By the axis that each varies along.
  std::array<Value, 2> factors;
  std::array<bool, 2> isUnsigned = {};
  memref::StoreOp store;
  /// The outermost op throughout which the sums can stay in registers.
  Operation *scope = nullptr;

private:
  LogicalResult separate();
  void findScope();

  IndexEmitter *indices = nullptr;
  /// The loops and the branches down to `store`.
  SmallVector<Operation *> path;
  SmallVector<Operation *> checks;
  std::array<DenseSet<Value>, 3> varying;
  std::array<DenseSet<Operation *>, 3> varyingOps;
};

} // namespace mlir::weft

#endif // WEFT_LIB_TRANSFORMS_GPU_TILEPRODUCT_H
