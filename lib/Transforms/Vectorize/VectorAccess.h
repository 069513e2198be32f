//===- VectorAccess.h - Loads and stores across lanes ---------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_TRANSFORMS_VECTORIZE_VECTORACCESS_H
#define WEFT_LIB_TRANSFORMS_VECTORIZE_VECTORACCESS_H

#include "Address.h"

namespace mlir::weft {

/// One scalar access, done for all lanes at once in the cheapest way that its
/// subscripts allow.
class VectorAccess {
public:
  /// `mask` has the lanes that may touch memory, or is null for all.
  VectorAccess(Lanes &lanes, Address address, Value mask)
      : lanes(lanes), written(address), address(std::move(address)),
        mask(mask) {}

  /// `hasSiblings` says that other loads take other channels of the same
  /// points.
  Value load(ImplicitLocOpBuilder &builder, bool hasSiblings) {
    takesAllChannels = hasSiblings;
    return emit(builder, {});
  }
  void store(ImplicitLocOpBuilder &builder, Value vector, bool nontemporal) {
    streams = nontemporal;
    emit(builder, vector);
  }

  /// After the access: why it always gathers or scatters, or else nothing.
  StringRef getObstacle() const { return obstacle; }

private:
  /// Adjacent elements, and for each lane which of them it touches, or -1.
  struct Piece {
    SmallVector<Expr> start;
    int64_t width;
    SmallVector<int64_t> elements;

    /// For each element, a lane that touches it, or -1.
    SmallVector<int64_t> getOwners() const;
  };

  /// Stores `vector`, or if it is null, loads.
  Value emit(ImplicitLocOpBuilder &builder, Value vector);
  SmallVector<Piece> findPieces(ArrayRef<Expr> position, bool isStore);
  Value emitPieces(ImplicitLocOpBuilder &builder, ArrayRef<Piece> pieces,
                   Value vector);
  Value loadPieces(ImplicitLocOpBuilder &builder, ArrayRef<Piece> pieces);
  void storePieces(ImplicitLocOpBuilder &builder, ArrayRef<Piece> pieces,
                   Value vector);
  FailureOr<Value> emitAmongRows(ImplicitLocOpBuilder &builder, Value vector);
  Value emitIrregular(ImplicitLocOpBuilder &builder, Value vector);

  Lanes &lanes;
  /// As it was given, and with its channels joined.
  Address written, address;
  Value mask;
  /// The elements of each point, if `address` joins several dimensions.
  int64_t channels = 1;
  bool streams = false, takesAllChannels = false;
  StringRef obstacle;
};

} // namespace mlir::weft

#endif // WEFT_LIB_TRANSFORMS_VECTORIZE_VECTORACCESS_H
