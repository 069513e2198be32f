// A network stays on the device. Its weights are laid out and uploaded once, and each
// layer is one kernel. The values are small integers, so any order gives the same sums.

// DEFINE: %{run} = weft-run %s --feed 'arg0=[[[[-1.0, 2.0, -2.0, 0.0], [-2.0, 1.0, 1.0, 1.0], [1.0, -1.0, -2.0, 1.0], [-2.0, 1.0, 1.0, 2.0]], [[-2.0, 1.0, 0.0, -1.0], [2.0, -2.0, 0.0, -2.0], [-2.0, -2.0, 2.0, -2.0], [1.0, -1.0, 1.0, -2.0]]]]'
// RUN: %{run} --schedule none --fetch result0=%t.cpu.npy
// RUN: %{run} --target gpu-sim --fetch result0=%t.gpu.npy --stats %t.once.json
// RUN: cmp %t.cpu.npy %t.gpu.npy
// RUN: %{run} --target gpu-sim --fetch result0=%t.gpu.npy --stats %t.twice.json --repeat 2
// RUN: cmp %t.cpu.npy %t.gpu.npy
// RUN: cat %t.once.json %t.twice.json | FileCheck %s

// CHECK:      "copies": [[#COPIES:]],
// CHECK:      "copies": [[#COPIES + 2]],
// CHECK-NEXT: "kernels": 4,

#filter = affine_map<(f, c, i, j) -> (f, c, i, j)>

func.func @forward(%in: tensor<1x2x4x4xf32>) -> tensor<1x32xf32> {
  %zero = arith.constant 0.0 : f32
  %kernel = arith.constant dense<[[[2.0, -1.0, 1.0], [1.0, 2.0, -1.0], [0.0, -1.0, -1.0]], [[1.0, 0.0, -2.0], [1.0, 2.0, -2.0], [-1.0, 0.0, -2.0]]]> : tensor<2x3x3xf32>
  %scales = arith.constant dense<[0.0, 2.0, 1.0, 2.0, -1.0, 0.0, 0.0, 2.0, 1.0, 2.0, 1.0, 2.0, -2.0, 1.0, -1.0, 1.0, 1.0, -1.0, 0.0, 2.0, 0.0, -2.0, 1.0, 2.0, -2.0, -1.0, 2.0, 1.0, 0.0, 1.0, -2.0, 1.0]> : tensor<32xf32>
  %room = tensor.empty() : tensor<32x2x3x3xf32>
  %filters = linalg.generic {
      indexing_maps = [affine_map<(f, c, i, j) -> (c, i, j)>, affine_map<(f, c, i, j) -> (f)>, #filter],
      iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
      ins(%kernel, %scales : tensor<2x3x3xf32>, tensor<32xf32>) outs(%room : tensor<32x2x3x3xf32>) {
  ^bb0(%a: f32, %b: f32, %old: f32):
    %product = arith.mulf %a, %b : f32
    linalg.yield %product : f32
  } -> tensor<32x2x3x3xf32>
  %padded = tensor.pad %in low[0, 0, 3, 3] high[0, 0, 3, 3] {
  ^bb0(%n: index, %c: index, %y: index, %x: index):
    tensor.yield %zero : f32
  } : tensor<1x2x4x4xf32> to tensor<1x2x10x10xf32>
  %zeros = arith.constant dense<0.0> : tensor<1x32x8x8xf32>
  %sums = linalg.conv_2d_nchw_fchw ins(%padded, %filters : tensor<1x2x10x10xf32>, tensor<32x2x3x3xf32>)
      outs(%zeros : tensor<1x32x8x8xf32>) -> tensor<1x32x8x8xf32>
  %active = arith.maximumf %sums, %zeros : tensor<1x32x8x8xf32>
  %start = arith.constant dense<0.0> : tensor<1x32xf32>
  %pooled = linalg.reduce { arith.addf } ins(%active : tensor<1x32x8x8xf32>)
      outs(%start : tensor<1x32xf32>) dimensions = [2, 3]
  %result = arith.negf %pooled : tensor<1x32xf32>
  return %result : tensor<1x32xf32>
}
