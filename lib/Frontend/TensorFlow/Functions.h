//===- Functions.h - Inlining of functions ----------------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_FRONTEND_TENSORFLOW_FUNCTIONS_H
#define WEFT_LIB_FRONTEND_TENSORFLOW_FUNCTIONS_H

#include "GraphFile.h"

namespace mlir::weft::tensorflow {

/// Why each call that remains is not inlined.
using CallDefects = DenseMap<const proto::NodeDef *, std::string>;

/// Appends a copy of its function's nodes for each call, named "CALL/NODE". The
/// call then passes the results on. An `If` becomes a `Switch` and `Merge`s,
/// and a `While` a frame.
CallDefects inlineFunctions(GraphFile &file, MLIRContext *context);

} // namespace mlir::weft::tensorflow

#endif // WEFT_LIB_FRONTEND_TENSORFLOW_FUNCTIONS_H
