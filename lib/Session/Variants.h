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

#include <mutex>

namespace mlir::weft {

/// The entries that were compiled for the same fed and fetched nodes, but for
/// other shapes or values of the feeds. It keeps those that were used last, and
/// is thread-safe.
class Variants {
public:
  using Entry = std::shared_ptr<const CompiledEntry>;
  static constexpr size_t capacity = 64;

  /// Returns the entry that serves the feeds with these values, or null. A null
  /// value stands for any of the declared shape.
  Entry find(ArrayRef<Endpoint> feeds, ArrayRef<const Tensor *> values);

  void add(Entry entry, const GraphSource::Request &request,
           ArrayRef<GraphSource::Dependence> dependences);

private:
  /// What an entry needs of one feed.
  struct Condition {
    size_t feed;
    SmallVector<int64_t, 4> shape;
    std::optional<std::string> bytes;
    GraphSource::Dependence dependence;
  };

  struct Variant {
    Entry entry;
    std::vector<Condition> conditions;
  };

  std::mutex mutex;
  /// The last that was used comes first.
  std::list<Variant> variants;
};

} // namespace mlir::weft

#endif // WEFT_LIB_SESSION_VARIANTS_H
