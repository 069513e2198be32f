//===- Dialects.cpp - Weft's dialects and passes for C --------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft-c/Dialects.h"

#include "Dialect/Graph/GraphOps.h"
#include "Dialect/Schedule/ScheduleOps.h"
#include "Transforms/Dialects.h"
#include "Transforms/Pipelines.h"
#include "mlir/CAPI/Registration.h"

#include <mutex>

using namespace mlir;

MLIR_DEFINE_CAPI_DIALECT_REGISTRATION(Graph, graph, weft::graph::GraphDialect)
MLIR_DEFINE_CAPI_DIALECT_REGISTRATION(Schedule, schedule,
                                      weft::schedule::ScheduleDialect)

void mlirRegisterWeftDialects(MlirDialectRegistry registry) {
  weft::registerDialects(*unwrap(registry));
}

void mlirRegisterWeftPasses() {
  // MLIR may abort if a pipeline is registered twice.
  static std::once_flag once;
  std::call_once(once, weft::registerPassesAndPipelines);
}
