//===- Bindings.h - Nodes and values on a command line ----------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TOOLS_COMMON_BINDINGS_H
#define WEFT_TOOLS_COMMON_BINDINGS_H

#include "IO/TensorFile.h"
#include "Session/CompiledGraph.h"

namespace mlir::weft {

/// Splits `NODE[=TEXT]`. Either side may hold a `=`, so the longest name that
/// is a node's wins. The name may have its `@`.
std::pair<StringRef, StringRef> splitBinding(StringRef argument,
                                             CompiledGraph &graph);

/// An empty name stands for the only entry. Reports one that is missing.
std::optional<DeclaredEntry> findEntry(CompiledGraph &graph, StringRef name);

/// Whether `text` is a value itself, and not a file's name.
bool isLiteral(StringRef text);

/// Reads the value for `node` that `text` gives, as a literal or a file's name.
llvm::Expected<Tensor> readValue(StringRef text, const Endpoint &node,
                                 PictureTraits *pictures = nullptr);

} // namespace mlir::weft

#endif // WEFT_TOOLS_COMMON_BINDINGS_H
