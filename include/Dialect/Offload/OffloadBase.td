//===- OffloadBase.td - The offload dialect ----------------*- tablegen -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_DIALECT_OFFLOAD_OFFLOADBASE_TD
#define WEFT_DIALECT_OFFLOAD_OFFLOADBASE_TD

include "mlir/IR/OpBase.td"

def Offload_Dialect : Dialect {
  let name = "offload";
  let cppNamespace = "::mlir::weft::offload";
  let summary = "Internal: the host's side of running kernels";
  let description = [{
    Says what `gpu.alloc`, `gpu.memcpy` and `gpu.dealloc` cannot: where only the
    running code knows which memory holds a value. The dialect is internal: it
    may change in any release.

    Device memory is memory space 1. Once an op of this dialect or of `gpu` has
    failed, those that follow do nothing, and the function returns the failure's
    status. It frees its device memory on any path.

    A *variable* is a `memref.view` of the state with the attribute
    `offload.variable`. Between runs, its value may lie in the state, on the
    device, or in both. A `gpu.memcpy` with `offload.uncounted` serves the
    compiler's own ends, and `--stats` leaves it out.
  }];
}

#endif // WEFT_DIALECT_OFFLOAD_OFFLOADBASE_TD
