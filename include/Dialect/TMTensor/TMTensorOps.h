//===- TMTensorOps.h - Scans, scatters and sorts --------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_DIALECT_TMTENSOR_TMTENSOROPS_H
#define WEFT_DIALECT_TMTENSOR_TMTENSOROPS_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include "Dialect/TMTensor/TMTensorDialect.h.inc"

#define GET_OP_CLASSES
#include "Dialect/TMTensor/TMTensorOps.h.inc"

#endif // WEFT_DIALECT_TMTENSOR_TMTENSOROPS_H
