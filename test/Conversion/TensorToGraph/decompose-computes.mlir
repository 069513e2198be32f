// RUN: weft-opt %s --weft-decompose-computes --split-input-file --verify-roundtrip | FileCheck %s
// RUN: weft-opt %s --weft-decompose-computes=strict --split-input-file | not grep fastmath

// CHECK-LABEL: graph.def @product
// CHECK:       graph.require @shape_check = min(dim(@a, 1) - dim(@b, 0), {{.*}}) else ["the shapes do not fit: dimension 1 of operand 0
// CHECK:       graph.stage @"c/matmul"(%i, %j) -> f32 {
// CHECK-NEXT:    arith.constant 0.0
// CHECK:       graph.update @"c/matmul_update" of @"c/matmul"(%i, %j) over (%k = 0 to dim(@b, 0)) {
// CHECK-NEXT:    graph.at @"c/matmul"[%i, %j]
// CHECK-NEXT:    graph.at @a[%i, %k]
// CHECK-NEXT:    graph.at @b[%k, %j]
// CHECK-NEXT:    arith.mulf {{.*}} fastmath<contract>
// CHECK-NEXT:    arith.addf {{.*}} fastmath<reassoc,contract>
// CHECK:       graph.realize @c = @"c/matmul"[2, 3] : tensor<2x3xf32> after [@a, @b, @shape_check]
graph.def @product {
  graph.placeholder @a : tensor<2x?xf32>
  graph.placeholder @b : tensor<?x3xf32>
  graph.compute @c(%a = @a : tensor<2x?xf32>, %b = @b : tensor<?x3xf32>) -> tensor<2x3xf32> regroup {
    %zeros = arith.constant dense<0.0> : tensor<2x3xf32>
    %c = linalg.matmul {graph.loops = ["i", "j", "k"]} ins(%a, %b : tensor<2x?xf32>, tensor<?x3xf32>) outs(%zeros : tensor<2x3xf32>) -> tensor<2x3xf32>
    graph.yield %c : tensor<2x3xf32>
  }
  graph.entry @run fetches [@c]
}

// -----

// An attribute beats a location, and a repeated name gets a number.
// CHECK-LABEL: graph.def @names
// CHECK:       graph.stage @first(%d0)
// CHECK:       graph.stage @second(%x)
// CHECK:       graph.stage @second_1(%d0)
// CHECK:       graph.stage @"out/negf"(%d0)
graph.def @names {
  graph.placeholder @v : tensor<4xf32>
  graph.compute @out(%v = @v : tensor<4xf32>) -> tensor<4xf32> {
    %0 = arith.negf %v : tensor<4xf32> loc("first")
    %1 = arith.negf %0 {graph.name = "second", graph.loops = ["x"]} : tensor<4xf32> loc("ignored")
    %2 = arith.negf %1 : tensor<4xf32> loc("second")
    %3 = arith.negf %2 : tensor<4xf32>
    graph.yield %3 : tensor<4xf32>
  }
}

// -----

// `@y` reads the stage of `@x`, and still runs what `@x` runs after. `@z` reads
// the tensor `@y`, which an entry feeds.
// CHECK-LABEL: graph.def @chain
// CHECK:       graph.group @"x/needs" after [@bump, @v]
// CHECK-NOT:   graph.realize
// CHECK:       graph.stage @"y/negf"
// CHECK-NEXT:    graph.at @"x/negf"
// CHECK:       graph.realize @y = @"y/negf"[4] : tensor<4xf32> after [@"x/needs"]
// CHECK:       graph.stage @"z/negf"
// CHECK-NEXT:    graph.at @y[
// CHECK-LABEL: schedule.def @plain
// CHECK-NEXT:    schedule.stage @"x/negf" {
// CHECK-NEXT:      schedule.compute_root
// CHECK-LABEL: schedule.def @fused
// CHECK-NOT:     compute_root
graph.def @chain {
  graph.placeholder @v : tensor<4xf32>
  graph.variable @total : tensor<4xf32>
  graph.assign_add @bump(@total, @v)
  graph.compute @x(%v = @v : tensor<4xf32>) -> tensor<4xf32> {
    %0 = arith.negf %v : tensor<4xf32>
    graph.yield %0 : tensor<4xf32>
  } after [@bump]
  graph.compute @y(%v = @x : tensor<4xf32>) -> tensor<4xf32> {
    %0 = arith.negf %v : tensor<4xf32>
    graph.yield %0 : tensor<4xf32>
  }
  graph.compute @z(%v = @y : tensor<4xf32>) -> tensor<4xf32> {
    %0 = arith.negf %v : tensor<4xf32>
    graph.yield %0 : tensor<4xf32>
  }
  graph.entry @all fetches [@z]
  graph.entry @rest feeds [@y] fetches [@z]
}
schedule.def @plain for @chain {}
schedule.def @fused for @chain {
  schedule.stage @"x/negf" { schedule.compute_inline }
}
