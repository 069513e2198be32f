//===- Variants.h - The code for one list of names --------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_SESSION_VARIANTS_H
#define WEFT_LIB_SESSION_VARIANTS_H

#include "CompiledEntry.h"
#include "GraphSource.h"

#include <atomic>

namespace mlir::weft {

/// The entries that were compiled for the same fed and fetched nodes, but for
/// other shapes or values of the feeds. One thread may add while any number
/// find.
class Variants {
public:
  /// Returns the entry that serves the feeds with these values, or null. A null
  /// value stands for any of the declared shape.
  const CompiledEntry *find(ArrayRef<Endpoint> feeds,
                            ArrayRef<const Tensor *> values) const;

  const CompiledEntry *add(std::unique_ptr<CompiledEntry> entry,
                           const GraphSource::Request &request,
                           ArrayRef<GraphSource::Dependence> dependences);

private:
  /// What an entry needs of one feed.
  struct Condition {
    size_t feed;
    SmallVector<int64_t, 4> shape;
    std::optional<std::string> bytes;
    bool isApproximate = false;
  };

  struct Variant {
    std::unique_ptr<CompiledEntry> entry;
    std::vector<Condition> conditions;
    const Variant *older;
  };

  std::list<Variant> storage;
  /// Those who find walk a chain that never changes, and so need no lock.
  std::atomic<const Variant *> newest = nullptr;
};

} // namespace mlir::weft

#endif // WEFT_LIB_SESSION_VARIANTS_H
