// RUN: %prepare %s --weft-auto-schedule=cores=4 --weft-check-schedule | FileCheck %s

// The sums stay in registers inside their consumer. Each task packs a panel.
// CHECK-LABEL: schedule.def @auto for @product
// CHECK:      schedule.stage @relu {
// CHECK:        schedule.split i into it, i by [[#]]
// CHECK-NEXT:   schedule.split j into jt, j by [[#]]
// CHECK:        schedule.parallel [[TASK:.*]]
// CHECK:      schedule.stage @dot {
// CHECK-NEXT:   schedule.compute_at @relu jt
// CHECK:      schedule.stage @terms {
// CHECK-NEXT:   schedule.cache @b(d0, d1) as @"b/packed"
// CHECK-NEXT:   schedule.reorder k, i, j
// CHECK-NEXT:   schedule.unroll i
// CHECK-NEXT:   schedule.vectorize j by 8
// CHECK:      schedule.stage @"b/packed" {
// CHECK-NEXT:   schedule.compute_at @relu [[TASK]]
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

// An operand that vectors would gather from is turned first.
// CHECK-LABEL: schedule.def @auto for @transposed
// CHECK: schedule.stage @"b/packed" {
// CHECK:   schedule.reorder_storage d1, d0
graph.def @transposed {
  graph.placeholder @a : tensor<48x64xf32>
  graph.placeholder @b : tensor<32x64xf32>
  graph.stage @dot(%i, %j) -> f32 {
    %c0.0 = arith.constant 0.0 : f32
    graph.yield %c0.0 : f32
  }
  graph.update @terms of @dot(%i, %j) over (%k = 0 to 64) {
    %dot = graph.at @dot[%i, %j] : f32
    %a = graph.at @a[%i, %k] : f32
    %b = graph.at @b[%j, %k] : f32
    %product = arith.mulf %a, %b : f32
    %sum = arith.addf %dot, %product : f32
    graph.store %sum into [%i, %j] : f32
  }
  graph.realize @out = @dot[48, 32] : tensor<48x32xf32>
}

// -----

// A dense operand needs no copy. A long reduction goes in blocks.
// CHECK-LABEL: schedule.def @auto for @deep
// CHECK:     schedule.stage @terms {
// CHECK-NOT:   schedule.cache
// CHECK:       schedule.split k into kb, k
// CHECK:       schedule.reorder {{.*}}kb, it, jt, k, i, j
graph.def @deep {
  graph.placeholder @a : tensor<96x65536xf32>
  graph.placeholder @b : tensor<65536x16xf32>
  graph.stage @dot(%i, %j) -> f32 {
    %c0.0 = arith.constant 0.0 : f32
    graph.yield %c0.0 : f32
  }
  graph.update @terms of @dot(%i, %j) over (%k = 0 to 65536) {
    %dot = graph.at @dot[%i, %j] : f32
    %a = graph.at @a[%i, %k] : f32
    %b = graph.at @b[%k, %j] : f32
    %product = arith.mulf %a, %b : f32
    %sum = arith.addf %dot, %product : f32
    graph.store %sum into [%i, %j] : f32
  }
  graph.realize @out = @dot[96, 16] : tensor<96x16xf32>
}
