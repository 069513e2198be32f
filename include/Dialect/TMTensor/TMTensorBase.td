//===- TMTensorBase.td - The syntax of torch-mlir's own ops ---------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_DIALECT_TMTENSOR_TMTENSORBASE_TD
#define WEFT_DIALECT_TMTENSOR_TMTENSORBASE_TD

include "mlir/IR/OpBase.td"

def TMTensor_Dialect : Dialect {
  let name = "tm_tensor";
  let cppNamespace = "::mlir::weft::tm_tensor";
  let summary = "What torch-mlir leaves beside `linalg`";
  let description = [{
    The dialect is torch-mlir's. Weft's tools define just enough of it to read
    these ops on tensors. `registerDialects` leaves it out, since a compiler that
    links Weft may have the original, whose ops Weft takes as well.
  }];
}

#endif // WEFT_DIALECT_TMTENSOR_TMTENSORBASE_TD
