//===- ConstantFolder.h - Finds the values of imported nodes ----*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_FRONTEND_TENSORFLOW_CONSTANTFOLDER_H
#define WEFT_LIB_FRONTEND_TENSORFLOW_CONSTANTFOLDER_H

#include "GraphBuilder.h"

namespace mlir::weft::tensorflow {

/// Evaluates nodes on demand, each at most once.
class ConstantFolder {
public:
  explicit ConstantFolder(const GraphBuilder &builder) : builder(builder) {}

  /// `getValue` may be empty, and may return null.
  void addFeed(FlatSymbolRefAttr placeholder,
               std::function<DenseElementsAttr()> getValue) {
    feeds[placeholder] = std::move(getValue);
  }

  /// Returns the value with signless integers, or else null. The import then
  /// holds only for the values of any feeds that this has used.
  DenseElementsAttr fold(FlatSymbolRefAttr node, bool mayUseFeeds);

  /// Adds a note on why the last `fold` failed.
  void explainFailure(InFlightDiagnostic &error) const;

private:
  /// The inputs of `node` are folded already.
  FailureOr<SmallVector<DenseElementsAttr>> foldOne(Operation *node,
                                                    bool mayUseFeeds);

  const GraphBuilder &builder;
  DenseMap<Attribute, std::function<DenseElementsAttr()>> feeds;
  DenseMap<Attribute, SmallVector<DenseElementsAttr, 1>> values;
  Operation *obstacle = nullptr;
};

} // namespace mlir::weft::tensorflow

#endif // WEFT_LIB_FRONTEND_TENSORFLOW_CONSTANTFOLDER_H
