// Only the edges of a mirrored tensor divide and gather.
// RUN: weft-opt %s --weft-to-loops | FileCheck %s
// CHECK-LABEL: func.func @mirror_run(
// CHECK: arith.remsi
// CHECK: vector.gather
// CHECK: affine.for
// CHECK-NOT: arith.remsi
// CHECK: vector.load
// CHECK-NOT: arith.remsi
// CHECK: vector.store
graph.def @mirror {
  graph.placeholder @in : tensor<?xf32>
  graph.pad @p(x) = @in reflect
  graph.stage @f(%x) -> f32 {
    %v = graph.at @p[%x - 20] : f32
    graph.yield %v : f32
  }
  graph.realize @out = @f[dim(@in, 0)] : tensor<?xf32>
  graph.entry @run fetches [@out]
}

schedule.def @fast for @mirror {
  schedule.stage @f { schedule.vectorize x by 4 }
}
