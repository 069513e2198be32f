// RUN: %prepare %s --weft-auto-schedule=gpu --weft-check-schedule=gpu | FileCheck %s

// CHECK-LABEL: schedule.def @auto for @stencil
// CHECK:      schedule.stage @mean {
// CHECK:        schedule.gpu_blocks yo, xo
// CHECK-NEXT:   schedule.gpu_threads
// CHECK:      schedule.stage @rows {
// CHECK-NEXT:   schedule.compute_at @mean xo
// CHECK:        schedule.gpu_threads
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

// CHECK-LABEL: schedule.def @auto for @product
// CHECK:      schedule.stage @dot {
// CHECK-NEXT:   schedule.compute_at @relu jo
// CHECK-NEXT:   schedule.store_in registers
// CHECK:      schedule.stage @"a/shared" {
// CHECK-NEXT:   schedule.compute_at @terms ko
// CHECK:      schedule.stage @"b/shared" {
// CHECK-NEXT:   schedule.compute_at @terms ko
graph.def @product {
  graph.placeholder @a : tensor<1024x1024xf32>
  graph.placeholder @b : tensor<1024x1024xf32>
  graph.stage @dot(%i, %j) -> f32 {
    %c0.0 = arith.constant 0.0 : f32
    graph.yield %c0.0 : f32
  }
  graph.update @terms of @dot(%i, %j) over (%k = 0 to 1024) {
    %dot = graph.at @dot[%i, %j] : f32
    %a = graph.at @a[%i, %k] : f32
    %b = graph.at @b[%k, %j] : f32
    %product = arith.mulf %a, %b : f32
    %sum = arith.addf %dot, %product : f32
    graph.store %sum into [%i, %j] : f32
  }
  graph.stage @relu(%i, %j) -> f32 {
    %dot = graph.at @dot[%i, %j] : f32
    %c0.0 = arith.constant 0.0 : f32
    %larger = arith.maxnumf %dot, %c0.0 : f32
    graph.yield %larger : f32
  }
  graph.realize @out = @relu[1024, 1024] : tensor<1024x1024xf32>
}

// -----

// A warp reads along a row.
// CHECK-LABEL: schedule.def @auto for @regrouped
// CHECK: schedule.stage @"add/lanes/done" {
// CHECK:   schedule.gpu_threads y, lane
// CHECK:   schedule.compute_at @add yo
// CHECK: schedule.stage @"add/lanes" {
// CHECK:   schedule.compute_at @"add/lanes/done" lane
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

// CHECK-LABEL: schedule.def @auto for @histogram
// CHECK:      schedule.stage @count {
// CHECK-NEXT:   schedule.atomic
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

// -----

// One row is too little for a device, so threads take turns at the terms. The host
// transposes the weights, and the bias is added in the same kernel.
// CHECK-LABEL: schedule.def @auto for @layer
// CHECK:      schedule.stage @biased {
// CHECK:        schedule.gpu_blocks i, jo
// CHECK:      schedule.stage @dot {
// CHECK-NEXT:   schedule.compute_at @biased j
// CHECK:      schedule.stage @terms {
// CHECK-NEXT:   schedule.cache @weights(d0, d1) as @"weights/packed"
// CHECK-NEXT:   schedule.split k into k, kl by 32
// CHECK:      schedule.stage @"terms/lanes/done" {
// CHECK:        schedule.gpu_threads lane, j
// CHECK:      schedule.stage @"weights/packed" {
// CHECK-NEXT:   schedule.compute_root
// CHECK-NEXT:   schedule.reorder_storage d1, d0
// CHECK-NOT:    gpu_blocks
graph.def @layer fastmath<reassoc> {
  graph.placeholder @in : tensor<1x128xf32>
  graph.constant @weights = dense<1.0> : tensor<1024x128xf32>
  graph.placeholder @bias : tensor<1024xf32>
  graph.stage @dot(%i, %j) -> f32 {
    %zero = arith.constant 0.0 : f32
    graph.yield %zero : f32
  }
  graph.update @terms of @dot(%i, %j) over (%k = 0 to 128) {
    %dot = graph.at @dot[%i, %j] : f32
    %in = graph.at @in[%i, %k] : f32
    %weight = graph.at @weights[%j, %k] : f32
    %product = arith.mulf %in, %weight : f32
    %sum = arith.addf %dot, %product : f32
    graph.store %sum into [%i, %j] : f32
  }
  graph.stage @biased(%i, %j) -> f32 {
    %dot = graph.at @dot[%i, %j] : f32
    %bias = graph.at @bias[%j] : f32
    %sum = arith.addf %dot, %bias : f32
    graph.yield %sum : f32
  }
  graph.realize @out = @biased[1, 1024] : tensor<1x1024xf32>
}

// -----

// Shared memory is planned for a whole block, also where the estimate is less.
// CHECK-LABEL: schedule.def @auto for @small_estimate
// CHECK:      schedule.stage @sum {
// CHECK-NEXT:   schedule.split x into xo, x by 32
// CHECK:      schedule.stage @wave {
// CHECK-NEXT:   schedule.compute_at @sum xo
// CHECK-NEXT:   schedule.split x into xr, x by 34
graph.def @small_estimate {
  graph.placeholder @in : tensor<?x?xf32> estimate [200, 29]
  graph.pad @edge(y, x) = @in edge
  graph.stage @wave(%y, %x) -> f32 {
    %in = graph.at @edge[%y, %x] : f32
    %exp = math.exp %in : f32
    %sin = math.sin %exp : f32
    graph.yield %sin : f32
  }
  graph.stage @sum(%y, %x) -> f32 {
    %left = graph.at @wave[%y, %x - 1] : f32
    %middle = graph.at @wave[%y, %x] : f32
    %right = graph.at @wave[%y, %x + 1] : f32
    %part = arith.addf %left, %middle : f32
    %sum = arith.addf %part, %right : f32
    graph.yield %sum : f32
  }
  graph.realize @out = @sum[dim(@in, 0), dim(@in, 1)] : tensor<?x?xf32>
}
