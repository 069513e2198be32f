// RUN: %prepare %s --weft-auto-schedule=cores=4 --weft-check-schedule | FileCheck %s

// What is read once is inlined. What is costly and read thrice slides down strips.
// CHECK-LABEL: schedule.def @auto for @stencil
// CHECK:      schedule.stage @mean {
// CHECK-NEXT:   schedule.split y into yo, y
// CHECK:        schedule.vectorize x
// CHECK:        schedule.parallel
// CHECK:      schedule.stage @sum {
// CHECK-NEXT:   schedule.compute_inline
// CHECK:      schedule.stage @rows {
// CHECK-NEXT:   schedule.store_at @mean
// CHECK-NEXT:   schedule.compute_at @mean y
// CHECK-NEXT:   schedule.vectorize x
graph.def @stencil {
  graph.placeholder @in : tensor<?x?xf32> estimate [2048, 2048]
  graph.stage @rows(%y, %x) -> f32 {
    %in = graph.at @in[%y, %x] : f32
    %in_2 = graph.at @in[%y, %x + 1] : f32
    %sum = arith.addf %in, %in_2 : f32
    %exp = math.exp %sum : f32
    graph.yield %exp : f32
  }
  graph.stage @sum(%y, %x) -> f32 {
    %rows = graph.at @rows[%y, %x] : f32
    %rows_2 = graph.at @rows[%y + 1, %x] : f32
    %sum = arith.addf %rows, %rows_2 : f32
    %rows_3 = graph.at @rows[%y + 2, %x] : f32
    %sum_2 = arith.addf %sum, %rows_3 : f32
    graph.yield %sum_2 : f32
  }
  graph.stage @mean(%y, %x) -> f32 {
    %sum = graph.at @sum[%y, %x] : f32
    %c3.0 = arith.constant 3.0 : f32
    %quotient = arith.divf %sum, %c3.0 : f32
    graph.yield %quotient : f32
  }
  graph.realize @out = @mean[dim(@in, 0) - 2, dim(@in, 1) - 1] : tensor<?x?xf32>
}

// -----

// So little work does not pay for threads.
// CHECK-LABEL: schedule.def @auto for @tiny
// CHECK-NEXT: schedule.stage @twice {
// CHECK-NEXT:   schedule.vectorize x
// CHECK-NEXT: }
graph.def @tiny {
  graph.placeholder @in : tensor<4x16xf32>
  graph.stage @twice(%y, %x) -> f32 {
    %in = graph.at @in[%y, %x] : f32
    %c2.0 = arith.constant 2.0 : f32
    %product = arith.mulf %in, %c2.0 : f32
    graph.yield %product : f32
  }
  graph.realize @out = @twice[4, 16] : tensor<4x16xf32>
}

// -----

// Every row needs the same values, so they are computed once.
// CHECK-LABEL: schedule.def @auto for @shared
// CHECK:      schedule.stage @table {
// CHECK-NEXT:   schedule.compute_root
graph.def @shared {
  graph.placeholder @in : tensor<?x?xf32> estimate [2048, 2048]
  graph.stage @table(%v) -> f32 {
    %as_i32 = arith.index_cast %v : index to i32
    %as_f32 = arith.sitofp %as_i32 : i32 to f32
    %exp = math.exp %as_f32 : f32
    %exp_2 = math.exp %exp : f32
    graph.yield %exp_2 : f32
  }
  graph.stage @scaled(%y, %x) -> f32 {
    %in = graph.at @in[%y, %x] : f32
    %table = graph.at @table[%x] : f32
    %product = arith.mulf %in, %table : f32
    graph.yield %product : f32
  }
  graph.realize @out = @scaled[dim(@in, 0), dim(@in, 1)] : tensor<?x?xf32>
}

// -----

// Two stages with the same loads and the same reader share their loops.
// CHECK-LABEL: schedule.def @auto for @siblings
// CHECK: schedule.stage @ratio {
// CHECK:   schedule.compute_with @inverse x
graph.def @siblings {
  graph.placeholder @in : tensor<?x?xf32> estimate [2048, 2048]
  graph.stage @ratio(%y, %x) -> f32 {
    %in = graph.at @in[%y, %x] : f32
    %in_2 = graph.at @in[%y + 1, %x] : f32
    %quotient = arith.divf %in, %in_2 : f32
    %exp = math.exp %quotient : f32
    graph.yield %exp : f32
  }
  graph.stage @inverse(%y, %x) -> f32 {
    %in = graph.at @in[%y + 1, %x] : f32
    %in_2 = graph.at @in[%y, %x] : f32
    %quotient = arith.divf %in, %in_2 : f32
    %exp = math.exp %quotient : f32
    graph.yield %exp : f32
  }
  graph.stage @mix(%y, %x) -> f32 {
    %ratio = graph.at @ratio[%y, %x] : f32
    %inverse = graph.at @inverse[%y + 1, %x + 1] : f32
    %product = arith.mulf %ratio, %inverse : f32
    %ratio_2 = graph.at @ratio[%y + 1, %x + 1] : f32
    %inverse_2 = graph.at @inverse[%y, %x] : f32
    %product_2 = arith.mulf %ratio_2, %inverse_2 : f32
    %sum = arith.addf %product, %product_2 : f32
    graph.yield %sum : f32
  }
  graph.realize @out = @mix[dim(@in, 0) - 2, dim(@in, 1) - 1] : tensor<?x?xf32>
}

// -----

// Vectors run along x, and hold whole pixels.
// CHECK-LABEL: schedule.def @auto for @interleaved
// CHECK: schedule.stage @soft {
// CHECK:   schedule.vectorize x
// CHECK:   schedule.vectorize c by 3
// CHECK: schedule.stage @curved {
// CHECK-NOT: reorder_storage
// CHECK:   schedule.vectorize c by 3
graph.def @interleaved {
  graph.placeholder @in : tensor<?x?x3xf32> estimate [2048, 2048, 3]
  graph.stage @curved(%y, %x, %c) -> f32 {
    %in = graph.at @in[%y, %x, %c] : f32
    %exp = math.exp %in : f32
    graph.yield %exp : f32
  }
  graph.stage @soft(%y, %x, %c) -> f32 {
    %curved = graph.at @curved[%y, %x, %c] : f32
    %curved_2 = graph.at @curved[%y + 1, %x + 1, %c] : f32
    %sum = arith.addf %curved, %curved_2 : f32
    %curved_3 = graph.at @curved[%y + 2, %x + 2, %c] : f32
    %sum_2 = arith.addf %sum, %curved_3 : f32
    graph.yield %sum_2 : f32
  }
  graph.realize @out = @soft[dim(@in, 0) - 2, dim(@in, 1) - 2, 3] : tensor<?x?x3xf32>
}

// -----

// CHECK-LABEL: schedule.def @auto for @turned
// CHECK:      schedule.vectorize y
// CHECK-NEXT: schedule.vectorize x
graph.def @turned {
  graph.placeholder @in : tensor<?x?xf32> estimate [2048, 2048]
  graph.stage @turned(%y, %x) -> f32 {
    %in = graph.at @in[%x, %y] : f32
    graph.yield %in : f32
  }
  graph.realize @out = @turned[dim(@in, 1), dim(@in, 0)] : tensor<?x?xf32>
}
