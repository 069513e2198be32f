// RUN: weft-opt %s --weft-fold-norms | FileCheck %s
// DEFINE: %{run} = weft-run %s --feed 'x=[[1, 2], [3, 5]]' --fetch out --schedule
// RUN: %{run} folded | FileCheck %s --check-prefix=RESULT
// RUN: %{run} auto | FileCheck %s --check-prefix=RESULT

// RESULT: = {{\[}}[2.5, 2.75], [8.0, 6.75]]

// CHECK-LABEL: graph.stage @s(%i, %j)
// CHECK:   graph.at @s_shift[%j]
// CHECK: graph.stage @s_weights(%d0, %d1)
// CHECK:   graph.at @s_scale[%d1]
// CHECK: graph.update @u
// CHECK:   graph.at @s_weights[%k, %j]
// CHECK: graph.stage @centered
// CHECK-NEXT: graph.at @s[%i, %j]
// CHECK-NEXT: graph.yield
// CHECK: graph.stage @scaled
// CHECK-NOT: arith.divf
// CHECK: arith.addf
graph.def @g {
  graph.placeholder @x : tensor<2x2xf32>
  graph.constant @w = dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>
  graph.constant @c = dense<[2.0, 4.0]> : tensor<2xf32>
  graph.stage @s(%i, %j) -> f32 {
    %one = arith.constant 1.0 : f32
    graph.yield %one : f32
  }
  graph.update @u of @s(%i, %j) over (%k = 0 to 2) {
    %old = graph.at @s[%i, %j] : f32
    %x = graph.at @x[%i, %k] : f32
    %w = graph.at @w[%k, %j] : f32
    %product = arith.mulf %x, %w : f32
    %new = arith.addf %old, %product fastmath<reassoc> : f32
    graph.store %new into [%i, %j] : f32
  }
  graph.stage @centered(%i, %j) -> f32 {
    %sum = graph.at @s[%i, %j] : f32
    %mean = graph.at @c[1 - %j] : f32
    %value = arith.subf %sum, %mean : f32
    graph.yield %value : f32
  }
  graph.stage @scaled(%i, %j) -> f32 {
    %centered = graph.at @centered[%i, %j] : f32
    %deviation = graph.at @c[%j] : f32
    %value = arith.divf %centered, %deviation : f32
    %half = arith.constant 0.5 : f32
    %raised = arith.addf %value, %half : f32
    graph.yield %raised : f32
  }
  graph.realize @out = @scaled[2, 2] : tensor<2x2xf32>
}
schedule.def @folded for @g {
  schedule.fold_norm @u
}
