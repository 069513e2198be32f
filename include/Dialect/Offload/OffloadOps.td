//===- OffloadOps.td - Ops of the offload dialect ----------*- tablegen -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_DIALECT_OFFLOAD_OFFLOADOPS_TD
#define WEFT_DIALECT_OFFLOAD_OFFLOADOPS_TD

include "Dialect/Offload/OffloadBase.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

class Offload_Op<string mnemonic, list<Trait> traits = []>
    : Op<Offload_Dialect, mnemonic, traits>;

class Offload_HostOp<string mnemonic, list<Trait> traits = []>
    : Offload_Op<mnemonic, traits> {
  let arguments = (ins AnyStridedMemRef:$host);
  let assemblyFormat = "$host attr-dict `:` type($host)";
}

class Offload_ToDeviceOp<string mnemonic> : Offload_HostOp<mnemonic, [
    TypesMatchWith<"the result is in device memory", "host", "device",
                   "::mlir::weft::offload::getDeviceType($_self)">]> {
  let results = (outs AnyStridedMemRef:$device);
}

def Offload_MirrorOp : Offload_ToDeviceOp<"mirror"> {
  let summary = "Device memory for a feed or an output";
  let description = [{
    If the caller has passed device memory, the result is that same memory, and
    copying between the two or freeing it does nothing. Otherwise it is new,
    dense memory, as from `gpu.alloc`.

    ```mlir
    %device = offload.mirror %feed : memref<?xf32, strided<[?], offset: ?>>
    ```
  }];
}

def Offload_IsOnHostOp : Offload_HostOp<"is_on_host"> {
  let summary = "Whether the CPU can use a feed or an output";
  let results = (outs I1:$result);
}

def Offload_ConstantOp : Offload_ToDeviceOp<"constant"> {
  let summary = "The device's copy of a constant";
  let description = [{
    `host` is a global, or a prepared constant. Only the first run uploads it.
  }];
}

def Offload_UseOp : Offload_ToDeviceOp<"use"> {
  let summary = "The device's copy of a variable";
  let description = [{
    Uploads the variable unless its value is on the device. The result is for
    reading only.
  }];
}

def Offload_FetchOp : Offload_HostOp<"fetch"> {
  let summary = "Downloads a variable if only the device has its value";
}

def Offload_CommitOp : Offload_Op<"commit"> {
  let summary = "Says where a variable's new value lies";
  let description = [{
    With `device`, the result of a `gpu.alloc`, the variable takes over that
    memory. Without it, the host has just written the value. Neither copies, and
    neither can fail.

    ```mlir
    offload.commit %variable : memref<8xf32> = %new : memref<8xf32, 1>
    ```
  }];
  let arguments = (ins AnyStridedMemRef:$host,
                       Optional<AnyStridedMemRef>:$device);
  let assemblyFormat = [{
    $host attr-dict `:` type($host) (`=` $device^ `:` type($device))?
  }];
}

def Offload_ClaimOp : Offload_Op<"claim"> {
  let summary = "Says that this thread of a kernel has failed a check";
  let description = [{
    Raises the first element of `record` to 1 atomically. The result is true for
    the one thread that found it at 0, which then fills in the rest.
  }];
  let arguments = (ins Arg<MemRefRankOf<[I64], [1]>, "",
                           [MemRead, MemWrite]>:$record);
  let results = (outs I1:$is_first);
  let assemblyFormat = "$record attr-dict `:` type($record)";
}

def Offload_WaitOp : Offload_Op<"wait"> {
  let summary = "Waits for the device, and tells whether all has gone well";
  let results = (outs I1:$result);
  let assemblyFormat = "attr-dict";
}

#endif // WEFT_DIALECT_OFFLOAD_OFFLOADOPS_TD
