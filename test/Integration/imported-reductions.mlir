// With --strict, reductions keep their order and roundings under any schedule.
// RUN: rm -rf %t && mkdir %t
// DEFINE: %{run} = weft-run %s --graph sums --feed arg0=0.37 --strict
// RUN: %{run} --schedule none --fetch result0=%t/a0.npy --fetch result1=%t/a1.npy
// RUN: %{run} --schedule auto --fetch result0=%t/b0.npy --fetch result1=%t/b1.npy
// RUN: cmp %t/a0.npy %t/b0.npy && cmp %t/a1.npy %t/b1.npy

// A small stencil is one stage. Other reductions have an update.
// RUN: weft-opt %s --weft-to-stages | FileCheck %s
// RUN: weft-opt %s --weft-to-stages=strict | FileCheck %s --check-prefix=STRICT
// CHECK:         graph.stage @conv_1d(
// CHECK-COUNT-3:   arith.addf {{.*}} fastmath<reassoc,contract>
// CHECK-NOT:     of @conv_1d
// CHECK:         graph.update @dot_update of @dot()
// CHECK:           arith.addf {{.*}} fastmath<reassoc,contract>
// STRICT:     graph.def @sums
// STRICT-NOT: fastmath<reassoc
func.func @sums(%step: f32) -> (tensor<4096xf32>, tensor<f32>) {
  %waves = tensor.generate {
  ^bb0(%i: index):
    %n = arith.index_cast %i : index to i32
    %x = arith.sitofp %n : i32 to f32
    %angle = arith.mulf %x, %step : f32
    %y = math.sin %angle : f32
    tensor.yield %y : f32
  } : tensor<4098xf32>
  %taps = arith.constant dense<[0.1, 0.7, 0.3]> : tensor<3xf32>
  %zeros = arith.constant dense<0.0> : tensor<4096xf32>
  %smooth = linalg.conv_1d ins(%waves, %taps : tensor<4098xf32>, tensor<3xf32>)
      outs(%zeros : tensor<4096xf32>) -> tensor<4096xf32>
  %zero = arith.constant dense<0.0> : tensor<f32>
  %norm = linalg.dot ins(%smooth, %smooth : tensor<4096xf32>, tensor<4096xf32>)
      outs(%zero : tensor<f32>) -> tensor<f32>
  return %smooth, %norm : tensor<4096xf32>, tensor<f32>
}

// Fast math must not let the seed of a softmax's maximum through.
// RUN: weft-run %s --graph fast --feed 'v=[-500, -500]' --fetch p | FileCheck %s --check-prefix=FAST
// FAST: = [0.5, 0.5]
graph.def @fast fastmath<fast> {
  graph.placeholder @v : tensor<?xf32>
  graph.compute @p(%v = @v : tensor<?xf32>) -> tensor<?xf32> {
    %p = linalg.softmax dimension(0) ins(%v : tensor<?xf32>) outs(%v : tensor<?xf32>) -> tensor<?xf32>
    graph.yield %p : tensor<?xf32>
  }
}
