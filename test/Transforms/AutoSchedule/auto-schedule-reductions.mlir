// RUN: %prepare %s --weft-auto-schedule=cores=4 --weft-check-schedule | FileCheck %s

// The terms keep their order, and several rows run side by side.
// CHECK-LABEL: schedule.def @auto for @strict
// CHECK-NOT: schedule.rfactor
// CHECK:     schedule.unroll y
// CHECK-NOT: schedule.rfactor
graph.def @strict {
  graph.placeholder @in : tensor<?x?xf32> estimate [2048, 2048]
  graph.stage @sum(%y) -> f32 {
    %c0.0 = arith.constant 0.0 : f32
    graph.yield %c0.0 : f32
  }
  graph.update @add of @sum(%y) over (%k = 0 to dim(@in, 1)) {
    %sum = graph.at @sum[%y] : f32
    %in = graph.at @in[%y, %k] : f32
    %sum_2 = arith.addf %sum, %in : f32
    graph.store %sum_2 into [%y] : f32
  }
  graph.realize @out = @sum[dim(@in, 0)] : tensor<?xf32>
}

// -----

// CHECK-LABEL: graph.def @regrouped
// CHECK: schedule.rfactor kl as @"add/lanes"(lane)
// CHECK: schedule.stage @"add/lanes_update" {
// CHECK:   schedule.vectorize lane
graph.def @regrouped fastmath<fast> {
  graph.placeholder @in : tensor<?x?xf32> estimate [2048, 2048]
  graph.stage @sum(%y) -> f32 {
    %c0.0 = arith.constant 0.0 : f32
    graph.yield %c0.0 : f32
  }
  graph.update @add of @sum(%y) over (%k = 0 to dim(@in, 1)) {
    %sum = graph.at @sum[%y] : f32
    %in = graph.at @in[%y, %k] : f32
    %sum_2 = arith.addf %sum, %in : f32
    graph.store %sum_2 into [%y] : f32
  }
  graph.realize @out = @sum[dim(@in, 0)] : tensor<?xf32>
}

// -----

// Without a pure loop, each task counts into bins of its own.
// CHECK-LABEL: schedule.def @auto for @histogram
// CHECK: schedule.rfactor yo as @"count/parts"(part)
// CHECK: schedule.stage @"count/parts_update" {
// CHECK:   schedule.parallel part
graph.def @histogram {
  graph.placeholder @in : tensor<?x?xui8> estimate [2048, 2048]
  graph.stage @bins(%v) -> i32 {
    %c0 = arith.constant 0 : i32
    graph.yield %c0 : i32
  }
  graph.update @count of @bins() over (%y = 0 to dim(@in, 0), %x = 0 to dim(@in, 1)) {
    %in = graph.at @in[%y, %x] : i8
    %as_index = arith.index_castui %in : i8 to index
    %bins = graph.at @bins[%as_index] : i32
    %c1 = arith.constant 1 : i32
    %sum = arith.addi %bins, %c1 : i32
    graph.store %sum into [%as_index] : i32
  }
  graph.realize @out = @bins[256] : tensor<256xi32>
}
