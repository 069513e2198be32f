// RUN: weft-opt %s --split-input-file --weft-inline-math=gpu | FileCheck %s
// RUN: weft-opt %s --split-input-file \
// RUN:   --weft-select-processor="triple=x86_64-linux-gnu cpu=x86-64-v3" --weft-inline-math \
// RUN:   | FileCheck %s --check-prefix=CPU
// RUN: weft-opt %s --split-input-file \
// RUN:   --pass-pipeline='builtin.module(builtin.module(weft-inline-math))' \
// RUN:   | FileCheck %s --check-prefix=NESTED

// Ops share a function whatever their flags, and exact ops stay.
// CHECK-LABEL: func @scalars(
// CHECK-SAME:      %[[X:.*]]: f32, %[[Y:.*]]: f64)
// CHECK-NEXT:    %[[ONCE:.*]] = call @weft_sin_f32(%[[X]])
// CHECK-NEXT:    %[[TWICE:.*]] = call @weft_sin_f32(%[[ONCE]])
// CHECK-NEXT:    math.sqrt %[[TWICE]]
// CHECK-NEXT:    call @weft_sin_f64(%[[Y]])
// CHECK:       func private @weft_sin_f32(
// CHECK-SAME:      llvm.linkage = #llvm.linkage<internal>
// CHECK-NOT:     {{fastmath|math.sin|@weft_sin_f32}}
// CHECK:       func private @weft_sin_f64(
func.func @scalars(%x: f32, %y: f64) -> (f32, f64) {
  %0 = math.sin %x fastmath<fast> : f32
  %1 = math.sin %0 : f32
  %2 = math.sqrt %1 : f32
  %3 = math.sin %y : f64
  return %2, %3 : f32, f64
}

// -----

// CHECK-LABEL: func @vectors(
// CHECK-SAME:      %[[X:.*]]: vector<2xf32>, %[[Y:.*]]: vector<2xf32>)
// CHECK-COUNT-2: call @weft_remf_f32(
// CHECK-NEXT:    %[[RESULT:.*]] = vector.from_elements
// CHECK-NEXT:    return %[[RESULT]]
// CPU:           arith.remf
func.func @vectors(%x: vector<2xf32>, %y: vector<2xf32>) -> vector<2xf32> {
  %0 = arith.remf %x, %y : vector<2xf32>
  return %0 : vector<2xf32>
}

// -----

// CPU-LABEL:   func @registers(
// CPU-COUNT-3:   call @weft_atan_f64x4({{.*}}) : (vector<4xf64>) -> vector<4xf64>
// CPU-NOT:       call
// CPU:           return
func.func @registers(%x: vector<10xf64>) -> vector<10xf64> {
  %0 = math.atan %x : vector<10xf64>
  return %0 : vector<10xf64>
}

// -----

// A name that is taken is not reused.
// CHECK-LABEL: func @weft_exp_f64(
// CHECK-NEXT:    call @[[CALLEE:weft_exp_f64_[0-9]+]](
// CHECK:       func private @[[CALLEE]](
func.func @weft_exp_f64(%x: f64) -> f64 {
  %0 = math.exp %x : f64
  return %0 : f64
}

// -----

// Each module gets its own functions, from its own run of the pass.
// CHECK-LABEL: module @inner
// CHECK:         math.cos
// NESTED-LABEL: module @inner
// NESTED:         call @weft_cos_f32(
// NESTED:         func private @weft_cos_f32(
// NESTED:       func @outer(
// NESTED-NEXT:    math.cos
module @inner {
  func.func @inner(%x: f32) -> f32 {
    %0 = math.cos %x : f32
    return %0 : f32
  }
}
func.func @outer(%x: f32) -> f32 {
  %0 = math.cos %x : f32
  return %0 : f32
}
