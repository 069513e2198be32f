//===- OffloadOps.cpp - The offload dialect and its ops -------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Offload/OffloadOps.h"

#include "mlir/IR/Builders.h"

using namespace mlir;
using namespace mlir::weft;

#include "Dialect/Offload/OffloadDialect.cpp.inc"

#define GET_OP_CLASSES
#include "Dialect/Offload/OffloadOps.cpp.inc"

void offload::OffloadDialect::initialize() {
  addOperations<
#define GET_OP_LIST
#include "Dialect/Offload/OffloadOps.cpp.inc"
      >();
}

Type offload::getDeviceType(Type host) {
  auto memref = dyn_cast<MemRefType>(host);
  if (!memref)
    return host;
  return MemRefType(MemRefType::Builder(memref).setMemorySpace(
      Builder(host.getContext()).getI64IntegerAttr(1)));
}
