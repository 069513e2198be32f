// RUN: %prepare %s --weft-auto-schedule=cores=4 --weft-check-schedule | FileCheck %s

// A block that only places its stage gets loops, and the others are planned
// around it.
// CHECK-LABEL: schedule.def @mine for @stencil
// CHECK-NEXT: schedule.stage @rows {
// CHECK-NEXT:   schedule.compute_root
// CHECK-NEXT:   schedule.vectorize x by 8
// CHECK-NEXT:   schedule.parallel y
// CHECK-NEXT: }
// CHECK-NEXT: schedule.stage @mean {
// CHECK:        schedule.parallel
// CHECK-NOT:  schedule.auto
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
schedule.def @mine for @stencil {
  schedule.stage @rows {
    schedule.compute_root
  }
  schedule.auto
}

// -----

// A consumer that is named keeps its loops. What lies between is inlined.
// CHECK-LABEL: schedule.def @mine for @stencil
// CHECK:      schedule.stage @mean {
// CHECK-NEXT:   schedule.vectorize x by 8
// CHECK-NEXT:   schedule.parallel y
// CHECK-NEXT: }
// CHECK-NEXT: schedule.stage @sum {
// CHECK-NEXT:   schedule.compute_inline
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
schedule.def @mine for @stencil {
  schedule.stage @rows {
    schedule.compute_at @mean y
  }
  schedule.auto
}

// -----

// Without the request, nothing is added.
// CHECK-LABEL: schedule.def @mine for @stencil
// CHECK-NEXT: }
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
schedule.def @mine for @stencil {
}

// -----

// A stage with updates goes to the innermost level of those that it reads. In
// the innermost loop there is no room for vectors.
// CHECK-LABEL: schedule.def @mine for @window
// CHECK:      schedule.stage @near {
// CHECK-NEXT:   schedule.compute_at @out x
// CHECK-NEXT: }
// CHECK:      schedule.stage @sum {
// CHECK-NEXT:   schedule.compute_at @out x
// CHECK-NEXT: }
graph.def @window {
  graph.placeholder @in : tensor<512x512xf32>
  graph.pad @far(y, x) = @in edge
  graph.pad @near(y, x) = @in wrap
  graph.stage @sum(%y, %x) -> f32 {
    %far = graph.at @far[%y, %x] : f32
    graph.yield %far : f32
  }
  graph.update @terms of @sum(%y, %x) over (%k = 0 to 99) {
    %sum = graph.at @sum[%y, %x] : f32
    %near = graph.at @near[%y, %x + %k] : f32
    %next = arith.addf %sum, %near : f32
    graph.store %next into [%y, %x] : f32
  }
  graph.stage @out(%y, %x) -> f32 {
    %sum = graph.at @sum[%y, %x] : f32
    graph.yield %sum : f32
  }
  graph.realize @result = @out[512, 512] : tensor<512x512xf32>
}
schedule.def @mine for @window {
  schedule.stage @far { schedule.compute_at @out y }
  schedule.stage @near { schedule.compute_at @out x }
  schedule.auto
}
