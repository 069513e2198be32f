//===- Passes.td - Passes that take in tensor ops ----------*- tablegen -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_CONVERSION_TENSORTOGRAPH_PASSES_TD
#define WEFT_CONVERSION_TENSORTOGRAPH_PASSES_TD

include "mlir/Pass/PassBase.td"

def ImportFunctionsPass : Pass<"weft-import-functions", "::mlir::ModuleOp"> {
  let summary = "Turn each public function on tensors into a graph";
  let description = [{
    The graph has the function's name, the placeholders `arg0`, `arg1` and so
    on, one compute with the results `result0`, `result1` and so on, and the
    entry `run`. A scalar becomes a tensor of rank 0. Calls are inlined, and
    private functions that only served the imported ones are removed.

    A function with an op that Weft cannot take, or that a remaining function
    calls, stays as it is, with a remark.
  }];
  let dependentDialects = [
    "::mlir::weft::graph::GraphDialect", "::mlir::affine::AffineDialect",
    "::mlir::index::IndexDialect", "::mlir::linalg::LinalgDialect",
    "::mlir::scf::SCFDialect", "::mlir::tensor::TensorDialect"
  ];
}

def ExpandTensorOpsPass : Pass<"weft-expand-tensor-ops", "::mlir::ModuleOp"> {
  let summary = "Rewrite the `tosa` and composite ops of computes";
  let description = [{
    Upstream's patterns turn `tosa` ops, `linalg.softmax`, `linalg.pack` and
    `linalg.unpack` into simpler `linalg`, `tensor`, `arith` and `scf` ops. Of
    the ops that replace one, the last inherits its name. Ops whose results are
    unused are removed.
  }];
  let dependentDialects = [
    "::mlir::affine::AffineDialect", "::mlir::index::IndexDialect",
    "::mlir::linalg::LinalgDialect", "::mlir::scf::SCFDialect",
    "::mlir::tensor::TensorDialect"
  ];
}

def DecomposeComputesPass
    : Pass<"weft-decompose-computes", "::mlir::ModuleOp"> {
  let summary = "Break each compute into stages";
  let description = [{
    Expects what `weft-expand-tensor-ops` leaves. Each op that gives a tensor
    becomes a stage, and a reduction also an update, except that a tensor with
    one value throughout is written where it is read. What the ops assume of
    dynamic shapes becomes `graph.require` nodes.

    A compute reads another's stage directly, unless an entry feeds that result.
    A result is realized only if something other than a compute names it. If it
    is not, a schedule that does not place its stage gets `compute_root`.
  }];
  let options = [
    Option<"strict", "strict", "bool", /*default=*/"false",
           "Ignore the `regroup` of computes">
  ];
  let dependentDialects = ["::mlir::weft::schedule::ScheduleDialect"];
}

#endif // WEFT_CONVERSION_TENSORTOGRAPH_PASSES_TD
