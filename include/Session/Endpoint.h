//===- Endpoint.h - What callers can name in a graph ------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_SESSION_ENDPOINT_H
#define WEFT_SESSION_ENDPOINT_H

#include "IO/Tensor.h"
#include "mlir/IR/Location.h"

namespace mlir::weft {

/// A node that can be fetched and, unless it is an action, fed. What it refers
/// to lives as long as the context, but reading it does not touch the context.
struct Endpoint {
  /// An action, such as a group or an initializer, has no value.
  enum class Kind : uint8_t { Placeholder, Variable, OtherTensor, Action };

  StringRef name;
  Kind kind;
  Location loc;
  /// Absent for an action, and for an imported node that Weft cannot run.
  std::optional<ElementType> element = std::nullopt;
  /// Absent for an action, and if only a run's feeds decide the rank.
  std::optional<ArrayRef<int64_t>> shape = std::nullopt;
  /// Whether an entry fetches the node, or nothing uses it.
  bool isOutput = false;
  /// Whether it is a function's signless tensor, which passes for unsigned data
  /// of its width.
  bool takesBits = false;

  /// Whether `other` needs no conversion to `own`, its type in some run.
  bool hasBitsOf(ElementType own, ElementType other) const {
    return other == own ||
           (takesBits && other == ElementType::get(ElementType::Kind::Unsigned,
                                                   own.getBytes()));
  }
};

/// A `graph.entry`, or a signature of a TensorFlow model.
struct DeclaredEntry {
  StringRef name;
  Location loc;
  /// Empty unless the entry lists them.
  SmallVector<StringRef> feeds;
  SmallVector<StringRef> fetches;
  /// Whether a run that names no entry means this one, among several.
  bool isDefault = false;
};

} // namespace mlir::weft

#endif // WEFT_SESSION_ENDPOINT_H
