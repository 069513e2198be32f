// RUN: weft-compile %s -o %t.s && FileCheck %s --implicit-check-not=fmadd < %t.s

// CHECK: mul
// CHECK: add
func.func @two_roundings(%a: f32, %b: f32, %c: f32) -> f32 {
  %0 = arith.mulf %a, %b : f32
  %1 = arith.addf %0, %c : f32
  return %1 : f32
}
