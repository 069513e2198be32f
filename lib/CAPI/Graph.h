//===- Graph.h - What a graph's handle holds --------------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_CAPI_GRAPH_H
#define WEFT_LIB_CAPI_GRAPH_H

#include "Errors.h"
#include "Session/CompiledGraph.h"
#include "Support/LargeStack.h"
#include "llvm/Support/SourceMgr.h"

namespace mlir::weft::capi {

/// A graph in a context of its own. Its handle and its sessions share it.
struct LoadedGraph {
  LoadedGraph(WeftMessageCallback onMessage, void *userData);
  ~LoadedGraph();

  Messages makeMessages() const { return {onMessage, userData}; }

  WeftMessageCallback onMessage;
  void *userData;
  /// Resources in bytecode may point into these.
  llvm::SourceMgr sources;
  LargeStackThreads threads;
  MLIRContext context;
  std::shared_ptr<CompiledGraph> compiled;
};

/// Appends the caller's list of strings, which errors call `what`, to `result`.
WeftError *importStrings(const char *const *strings, size_t count,
                         StringRef what, SmallVectorImpl<StringRef> &result);

} // namespace mlir::weft::capi

struct WeftGraph {
  std::shared_ptr<mlir::weft::capi::LoadedGraph> loaded;
  std::vector<WeftNode> nodes;
  std::vector<WeftEntry> entries;
  /// Holds the names and the shapes in those.
  llvm::BumpPtrAllocator allocator;
};

#endif // WEFT_LIB_CAPI_GRAPH_H
