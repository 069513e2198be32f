// A reduction as StableHLO's lowering writes it, with a table inside its body.

// RUN: weft-run %s --feed 'arg0=[1, 2, 3]' | FileCheck %s
// RUN: weft-run %s --feed 'arg0=[1, 2, 3]' --schedule none | FileCheck %s
// CHECK: result0 : tensor<f32> = 321.0
func.func @digits(%v: tensor<3xf32>) -> tensor<f32> {
  %zero = arith.constant dense<0.0> : tensor<f32>
  %sum = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>], iterator_types = ["reduction"]}
      ins(%v : tensor<3xf32>) outs(%zero : tensor<f32>) {
  ^bb0(%in: f32, %out: f32):
    %i = linalg.index 0 : index
    %table = arith.constant dense<[1.0, 10.0, 100.0]> : tensor<3xf32>
    %weight = tensor.extract %table[%i] : tensor<3xf32>
    %wrapped = tensor.from_elements %out : tensor<f32>
    %old = tensor.extract %wrapped[] : tensor<f32>
    %term = arith.mulf %in, %weight : f32
    %new = arith.addf %old, %term : f32
    %rewrapped = tensor.splat %new : tensor<f32>
    %result = tensor.extract %rewrapped[] : tensor<f32>
    linalg.yield %result : f32
  } -> tensor<f32>
  return %sum : tensor<f32>
}
