//===- TensorFlow.h - Imports TensorFlow graphs -----------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_FRONTEND_TENSORFLOW_H
#define WEFT_FRONTEND_TENSORFLOW_H

#include "Dialect/Graph/GraphOps.h"
#include "mlir/IR/OwningOpRef.h"
#include "llvm/Support/MemoryBufferRef.h"

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace llvm::vfs {
class FileSystem;
} // namespace llvm::vfs

namespace mlir::weft::tensorflow {

class NodeTable;

/// An output of a node, or a node that has none.
struct Endpoint {
  enum class Kind : uint8_t { Placeholder, Variable, OtherTensor, Action };

  /// "n" for a node's first output, and "n:k" for the others. It lives as long
  /// as the context.
  StringRef name;
  Kind kind;
  Location loc;
  /// Null for an action, and if the op or the type is not supported.
  Type element = nullptr;
  /// What the file declares, perhaps with dynamic extents. Absent if the rank
  /// is unknown, as it is for most computed tensors. It lives as long as the
  /// context.
  std::optional<ArrayRef<int64_t>> shape = std::nullopt;
  /// Whether no node uses this one.
  bool isOutput = false;
};

/// A `graph.variable` that every import declares.
struct Variable {
  StringRef name;
  RankedTensorType type;
  Location loc;
  /// Counts the runs of a random op. It needs no initializing, and is no
  /// endpoint.
  bool isCounter = false;
  /// The bytes of its trained value, from the checkpoint beside the graph.
  std::optional<std::string> saved = std::nullopt;
  /// Says what is missing, if it should have such a value and has none.
  std::string whyUnsaved = "";
};

/// The names live as long as the context, and can be fed or fetched.
struct Signature {
  StringRef name;
  SmallVector<StringRef> inputs, outputs;
};

struct Feed {
  std::string name;
  /// Static. Without it, the declared shape must be.
  std::optional<SmallVector<int64_t>> shape = std::nullopt;
  /// Called only if the fed value decides a shape or an axis; the import then
  /// holds for that value alone. If it is empty, such a use is an error.
  std::function<DenseElementsAttr()> getValue = nullptr;
};

/// Becomes a `graph.entry` with these feeds and fetches, in this order. Its
/// nodes may have other names: fetching a variable is a `last` read of it.
struct Entry {
  std::string name;
  std::vector<Feed> feeds;
  std::vector<std::string> fetches;
};

/// Whether an import holds the variables' saved values, as their presets.
enum class Weights : uint8_t { Included, LeftOut };

/// A parsed and validated GraphDef. It never changes, but its methods use the
/// context, and report their errors there.
class Graph {
public:
  /// Whether a file of this name is for `parse`.
  static bool isGraphFile(StringRef path);

  /// Reads a GraphDef, a MetaGraphDef or a SavedModel, as text or binary.
  /// The last two have their weights beside them in `files`, which is null for
  /// a graph that is not on disk. Returns null after reporting an error.
  static std::shared_ptr<const Graph> parse(llvm::MemoryBufferRef file,
                                            MLIRContext &context,
                                            llvm::vfs::FileSystem *files);
  ~Graph();

  /// The name of the `graph.def`: that of the file or of the SavedModel's
  /// folder, as a C identifier.
  StringRef getName() const;
  Location getLoc() const;

  /// In the file's order.
  std::vector<Endpoint> getEndpoints() const;

  std::vector<Signature> getSignatures() const;
  bool hasNode(StringRef name) const;

  /// These accept "n:0" and the keys of signatures too, and report an error if
  /// there is no such endpoint to feed, or to fetch. A feed has an element
  /// type.
  FailureOr<Endpoint> findFeed(StringRef name) const;
  FailureOr<Endpoint> findFetch(StringRef name) const;

  /// In the order in which every import declares them, so that all have the
  /// same state.
  ArrayRef<Variable> getVariables() const;
  /// The files that their saved values came from.
  ArrayRef<std::string> getWeightFiles() const;

  /// Imports what the entries need, each with the static shapes of its own
  /// feeds. The result verifies. Returns null after reporting an error.
  OwningOpRef<graph::GraphOp> import(ArrayRef<Entry> entries,
                                     Weights weights) const;

  /// Imports for reading or editing. Placeholders need not be among the feeds,
  /// and an unknown extent becomes 1. If there is at most one entry and it has
  /// no fetches, this imports every node that it can, and adds no entry. It
  /// warns of what it makes up or leaves out.
  OwningOpRef<graph::GraphOp> translate(ArrayRef<Entry> entries) const;

private:
  explicit Graph(std::unique_ptr<NodeTable> nodes);

  std::unique_ptr<NodeTable> nodes;
};

} // namespace mlir::weft::tensorflow

#endif // WEFT_FRONTEND_TENSORFLOW_H
