//===- TMTensorOps.td - Scans, scatters and sorts -------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_DIALECT_TMTENSOR_TMTENSOROPS_TD
#define WEFT_DIALECT_TMTENSOR_TMTENSOROPS_TD

include "Dialect/TMTensor/TMTensorBase.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

class TMTensor_Op<string mnemonic, string options, dag attributes>
    : Op<TMTensor_Dialect, mnemonic,
         [AttrSizedOperandSegments, RecursiveMemoryEffects, SingleBlock]> {
  let arguments = !con((ins Variadic<AnyRankedTensor>:$inputs,
                            Variadic<AnyRankedTensor>:$outputs), attributes);
  let results = (outs Variadic<AnyRankedTensor>:$values);
  let regions = (region SizedRegion<1>:$bodyRegion);
  let assemblyFormat = options # [{
    (`ins` `(` $inputs^ `:` type($inputs) `)`)?
    `outs` `(` $outputs `:` type($outputs) `)` $bodyRegion `->` type($values)
  }];
}

def TMTensor_ScanOp : TMTensor_Op<"scan",
    "`dimension` `(` $dimension `)` `inclusive` `(` $inclusive `)` attr-dict",
    (ins I64Attr:$dimension, BoolAttr:$inclusive)> {
  let summary = "Combines each element with the result before it";
  let description = [{
    The body takes the previous result and an element. An exclusive scan starts
    from the second of its `outs`, and lags by one element. The second result is
    the last that the body gave, or else that operand.
  }];
}

def TMTensor_ScatterOp : TMTensor_Op<"scatter",
    "attr-dict `unique_indices` `(` $unique_indices `)`",
    (ins DenseI64ArrayAttr:$dimension_map,
         DefaultValuedAttr<BoolAttr, "true">:$unique_indices)> {
  let summary = "Combines slices with a tensor, at listed places";
  let description = [{
    The `ins` are the slices and a row of indices for each, which move it along
    the dimensions in `dimension_map`. The body takes the new element and the old
    one. Slices apply in order, and one that lies outside fails the run.
  }];
}

def TMTensor_SortOp : TMTensor_Op<"sort",
    "attr-dict `dimension` `(` $dimension `)`", (ins I64Attr:$dimension)> {
  let summary = "Sorts tensors together along a dimension";
  let description = [{
    The body takes an earlier and a later element of each tensor, and says whether
    they stay in that order.
  }];
}

def TMTensor_YieldOp : Op<TMTensor_Dialect, "yield", [Pure, Terminator]> {
  let summary = "Ends a body with its value";
  let arguments = (ins AnyType:$value);
  let assemblyFormat = "$value attr-dict `:` type($value)";
}

#endif // WEFT_DIALECT_TMTENSOR_TMTENSOROPS_TD
