//===- TransformOps.td - Weft's transform ops -----------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_PIPELINES_TRANSFORMOPS_TD
#define WEFT_PIPELINES_TRANSFORMOPS_TD

include "mlir/Dialect/Transform/IR/TransformDialect.td"
include "mlir/Dialect/Transform/Interfaces/TransformInterfaces.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Weft_HoldsSchedule : NativeOpTrait<"HoldsSchedule"> {
  let cppNamespace = "::mlir::weft::schedule";
}

def WeftCompileOp : Op<Transform_Dialect, "weft.compile", [
    DeclareOpInterfaceMethods<TransformOpInterface,
                              ["allowsRepeatedHandleOperands"]>,
    DeclareOpInterfaceMethods<MemoryEffectsOpInterface>, NoRegionArguments,
    NoTerminator, SingleBlock, Weft_HoldsSchedule]> {
  let summary = "Replaces ops by calls of Weft's loops, under a schedule";
  let description = [{
    Takes the ops of `target` and those inside them, with the `tensor` ops, fills
    and constants that they need. The region holds what a `schedule.def` does. If
    it is empty or left out, the schedule is `auto`.

    Each name in the brackets stands for the stage of an op, and may name its
    loops, or for a value. If some of those handles have several ops, the blocks
    for them are repeated, for their first ops, their second ops and so on.
    `options` are those of `weft-compile-functions`.

    ```mlir
    %calls = transform.weft.compile %ops
        [@rows(y, x) = %first : !transform.any_op,
         @cols(y, x) = %last : !transform.any_op] options "cores=4"
        : (!transform.any_op) -> !transform.any_op {
      schedule.stage @rows { schedule.compute_at @cols y }
    }
    ```

    #### Return modes

    Consumes `target`, only reads the other handles, and gives a handle to the
    calls. An illegal schedule, or an op that is named but cannot be taken, is a
    silenceable failure, and leaves the payload as it was.
  }];
  let arguments = (ins TransformHandleTypeInterface:$target,
                       Variadic<AnyTypeOf<[TransformHandleTypeInterface,
                                           TransformValueHandleTypeInterface]>>:$handles,
                       StrArrayAttr:$names,
                       DenseI32ArrayAttr:$sources,
                       TypedArrayAttrBase<StrArrayAttr, "array of loop names">:$loops,
                       OptionalAttr<StrAttr>:$options);
  let results = (outs TransformHandleTypeInterface:$calls);
  let regions = (region MaxSizedRegion<1>:$bodyRegion);
  let assemblyFormat = [{
    $target `` custom<Bindings>(ref($target), $names, $sources, $loops, $handles,
                                type($handles))
    (`options` $options^)? attr-dict `:` functional-type($target, $calls)
    ($bodyRegion^)?
  }];
  let hasVerifier = 1;
  let extraClassDeclaration = [{
    /// The handle of each name. Upstream's verifiers would count a second use of
    /// the target as a second consumer, so `sources` has positions of operands.
    SmallVector<Value> getNamedHandles() {
      return llvm::map_to_vector(
          getSources(), [&](int32_t source) { return getOperand(source); });
    }
  }];
}

#endif // WEFT_PIPELINES_TRANSFORMOPS_TD
