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

    Between runs, the value of a `nest.variable` may lie in the state, on the
    device, or in both.

    | Attribute | On | Meaning |
    | --- | --- | --- |
    | `offload.uncounted` | A copy, or the storage that it copies | It serves the compiler's own ends, and `--stats` leaves it out. |
    | `offload.claims` | An `llvm.atomicrmw` | It was an `offload.claim`. |
    | `offload.on_host` | An entry | The numbers of the arguments that the CPU touches. |
    | `offload.ordered` | Shared storage | It has its barriers already. |
    | `offload.is_unsigned` | An `nvgpu.mma.sync` | Whether each factor is unsigned. The sum wraps around. |
  }];
  let discardableAttrs = (ins "::mlir::UnitAttr":$uncounted,
                              "::mlir::UnitAttr":$claims,
                              "::mlir::DenseI32ArrayAttr":$on_host,
                              "::mlir::UnitAttr":$ordered,
                              "::mlir::DenseBoolArrayAttr":$is_unsigned);
}

#endif // WEFT_DIALECT_OFFLOAD_OFFLOADBASE_TD
