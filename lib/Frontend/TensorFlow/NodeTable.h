//===- NodeTable.h - The validated nodes of a GraphDef ----------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_FRONTEND_TENSORFLOW_NODETABLE_H
#define WEFT_LIB_FRONTEND_TENSORFLOW_NODETABLE_H

#include "Frontend/TensorFlow.h"
#include "GraphFile.h"
#include "Node.h"

#include <deque>

namespace mlir::weft::tensorflow {

/// Names are unique, every input exists, and only loops have cycles. Whether a
/// node can be imported is judged once a run needs it.
class NodeTable {
public:
  /// Returns null after reporting an error.
  static std::unique_ptr<NodeTable> create(llvm::MemoryBufferRef file,
                                           MLIRContext &context,
                                           llvm::vfs::FileSystem *files);

  MLIRContext *getContext() const { return name.getContext(); }
  StringAttr getName() const { return name; }
  Location getLoc() const { return NameLoc::get(name); }

  /// In the file's order.
  ArrayRef<Node> getNodes() const { return nodes; }
  ArrayRef<Variable> getVariables() const { return variables; }
  const std::deque<Frame> &getFrames() const { return frames; }
  ArrayRef<std::string> getWeightFiles() const { return weightFiles; }
  int getProducer() const { return file.getGraph().versions().producer(); }

  /// Reads "n" or "n:k". The node is null if there is none, and it may have no
  /// such output.
  Port lookup(StringRef name) const;

  // Signatures.cpp
  /// Reads "SIGNATURE/KEY", or a key of the default or the only signature.
  Port lookupInSignatures(StringRef name, bool isFed) const;
  /// A user's name: that of a node, or else one from a signature.
  Port resolve(StringRef name, bool isFed) const;
  std::vector<Signature> describeSignatures() const;

  /// The shape that the file gives an output, unless its rank is unknown.
  std::optional<SmallVector<int64_t>> getDeclaredShape(Port port) const;

private:
  NodeTable(GraphFile file, StringAttr name)
      : file(std::move(file)), name(name) {}

  LogicalResult addNodes();
  LogicalResult connect(Node &node);
  LogicalResult sort();
  Node &getMutable(const Node *node) { return nodes[node - nodes.data()]; }

  // Frames.cpp
  void findFrames();
  std::string
  placeInFrame(Node &node,
               DenseMap<std::pair<const Frame *, StringRef>, Frame *> &known);

  // Variables.cpp
  void declareVariables();
  void declareVariable(ArrayRef<Node *> sharers, ArrayRef<int64_t> shape);
  void declareCounters();

  // Weights.cpp
  LogicalResult readWeights(StringRef path, llvm::vfs::FileSystem *files);

  // Signatures.cpp
  using SignatureDef = proto::MetaGraphDef::Signature;
  SmallVector<const SignatureDef *> getSignatures() const;

  GraphFile file;
  StringAttr name;
  std::vector<Node> nodes;
  std::deque<Frame> frames;
  DenseMap<StringRef, const Node *> nodesByName;
  std::vector<Variable> variables;
  std::vector<std::string> weightFiles;
};

} // namespace mlir::weft::tensorflow

#endif // WEFT_LIB_FRONTEND_TENSORFLOW_NODETABLE_H
