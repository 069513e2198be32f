//===- GraphFile.h - Parses the files that hold a GraphDef ------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_FRONTEND_TENSORFLOW_GRAPHFILE_H
#define WEFT_LIB_FRONTEND_TENSORFLOW_GRAPHFILE_H

#include "TensorFlow/Schema.pb.h"
#include "mlir/IR/Location.h"
#include "llvm/Support/MemoryBufferRef.h"

#include <vector>

namespace mlir::weft::tensorflow {

struct GraphFile {
  enum class Kind : uint8_t { GraphDef, MetaGraph, SavedModel };

  const proto::GraphDef &getGraph() const { return meta.graph_def(); }

  Kind kind = Kind::GraphDef;
  proto::MetaGraphDef meta;
  /// Where each node starts in a text file. Empty for a binary one.
  DenseMap<const proto::NodeDef *, LocationAttr> positions;
};

/// Tells text from binary, and a GraphDef from a MetaGraphDef or a SavedModel,
/// by content. The result has at least one node.
FailureOr<GraphFile> parseGraphFile(llvm::MemoryBufferRef file,
                                    MLIRContext &context);

} // namespace mlir::weft::tensorflow

#endif // WEFT_LIB_FRONTEND_TENSORFLOW_GRAPHFILE_H
