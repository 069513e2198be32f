//===- Dialects.h - Weft's dialects and passes for C --------------*- C -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// For hosts of MLIR's own C API. Link the library WeftCAPI.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_WEFT_C_DIALECTS_H
#define WEFT_WEFT_C_DIALECTS_H

#include "mlir-c/IR.h"

#ifdef __cplusplus
extern "C" {
#endif

MLIR_DECLARE_CAPI_DIALECT_REGISTRATION(Graph, graph);
MLIR_DECLARE_CAPI_DIALECT_REGISTRATION(Schedule, schedule);

/// Adds every dialect that Weft's pipelines read or write, upstream's too.
MLIR_CAPI_EXPORTED void mlirRegisterWeftDialects(MlirDialectRegistry registry);

/// Lets `mlirParsePassPipeline` find Weft's pipelines, such as `weft-to-loops`.
/// The single passes that it also registers are internal. It may be called
/// more than once.
MLIR_CAPI_EXPORTED void mlirRegisterWeftPasses(void);

#ifdef __cplusplus
}
#endif

#endif // WEFT_WEFT_C_DIALECTS_H
