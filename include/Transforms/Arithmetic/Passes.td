//===- Passes.td - Passes that pin down arithmetic ------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TRANSFORMS_ARITHMETIC_PASSES_TD
#define WEFT_TRANSFORMS_ARITHMETIC_PASSES_TD

include "mlir/Pass/PassBase.td"

def NormalizeArithmeticPass : Pass<"weft-normalize-arithmetic", "ModuleOp"> {
  let summary = "Make each body mean to upstream what it means to Weft";
  let description = [{
    After this pass, upstream's folds and canonicalizations change no result.

    - Integer arithmetic in a graph wraps, so the flags that would make it poison
      go: `overflow<nsw, nuw>` and `exact`.
    - The `fastmath` flags of each `graph.def` move onto the ops in its bodies.
    - A `graph.opaque` goes wherever a fold would give another value: in front of
      an inexact `math` op or an `arith.truncf`, and behind a cast from `index`
      to a narrower type.
  }];
}

def NarrowSubscriptsPass : Pass<"weft-narrow-subscripts", "::mlir::ModuleOp"> {
  let summary = "Takes 64-bit integers out of the way to a subscript";
  let description = [{
    NumPy and PyTorch compute subscripts in `i64`, for which few processors have
    vector conversions. No result changes:

    - A float that is converted to `i64` and then clamped between two small
      constants is converted to `i32`.
    - A cast to `index` moves up through minima and maxima, and through sums that
      cannot wrap. Their structure is then plain to the scheduler.
  }];
}

def PinDecisionsPass : Pass<"weft-pin-decisions", "::mlir::ModuleOp"> {
  let summary = "Takes fast math away from the values that decide something";
  let description = [{
    Inlining and tiling copy a stage's ops, and fast math may round each copy
    differently. Before a `floor`, a conversion to an integer or a comparison,
    one bit can then change a subscript and not its weight. So the ops that lead
    to those lose the flags that change values, back to the nearest tensor or
    stage with updates. Minima, maxima and the last rounding to a picture's
    samples decide nothing.
  }];
}

def LegalizeArithmeticPass : Pass<"weft-legalize-arithmetic"> {
  let summary = "Give every scalar op one defined result";
  let description = [{
    Rewrites `arith` and `math` ops so that none traps or is poison, and so
    that each gives the same bits whether it is later folded, run as scalar
    code or run as vector code:

    - Division and remainder by zero give 0, `INT_MIN / -1` wraps, and a shift
      by the width or more shifts everything out.
    - Float to integer saturates, and NaN gives 0.
    - `f16` and `bf16` ops compute in a wider type and round once.
    - Minimum and maximum order -0 below +0. Under `nnan` they are one compare
      and one select.
    - Common `f32` transcendentals become polynomials. The others stay, for the
      formulas of `weft-inline-math`, behind a `math.fma` that keeps MLIR from folding them.
    - The flags `nnan` and `ninf` are dropped; other flags stay.

    The pass expects scalar code, and removes each `graph.opaque`. It creates
    only constants and elementwise `arith` and `math` ops.
    It refuses ops on vectors and tensors, floats other
    than `f16`, `bf16`, `f32` and `f64`, and directed rounding.
  }];
  let dependentDialects = ["arith::ArithDialect", "math::MathDialect"];
}

def InlineMathPass : Pass<"weft-inline-math"> {
  let summary = "Compute math ops without a library";
  let description = [{
    Replaces each inexact `math` op, such as `math.sin`, by a call of a private
    function that it adds to the module, and one on a vector by a call for each
    register. The functions consist of `arith`, `scf` and exact `math` ops. They
    read no memory, so they give the same bits in scalars and in vectors, and on
    any processor. Under `afn`, `powf` and `cbrt` of `f32` become shorter formulas.

    The pass runs on any op with a symbol table, such as a `gpu.module`, and
    leaves nested ones alone. It expects `f32` and `f64`, as
    `weft-legalize-arithmetic` leaves them, and refuses other types.

    ```mlir
    %y = math.sin %x : f32
    // becomes
    %y = func.call @weft_sin_f32(%x) : (f32) -> f32
    ```
  }];
  let options = [
    Option<"gpu", "gpu", "bool", "false",
           "Call a function for each lane, and replace `arith.remf` too">
  ];
  let dependentDialects = [
    "arith::ArithDialect", "func::FuncDialect", "LLVM::LLVMDialect",
    "math::MathDialect", "scf::SCFDialect", "vector::VectorDialect"
  ];
}

def NarrowSaturationPass : Pass<"weft-narrow-saturation", "nest::KernelOp"> {
  let summary = "Compute a clamped sum of unsigned integers in their own type";
  let description = [{
    Rewrites `min(a + b, 255)` and `max(a - b, 0)` on extended integers to forms
    in which LLVM sees one saturating instruction. It finds the signed ones
    itself.
  }];
}

#endif // WEFT_TRANSFORMS_ARITHMETIC_PASSES_TD
