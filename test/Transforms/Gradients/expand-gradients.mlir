// RUN: weft-opt %s --split-input-file --weft-inline-calls --weft-expand-gradients | FileCheck %s

// A strided convolution becomes a gather that sums over half of the taps.
// CHECK-LABEL: graph.def @strided
graph.def @strided {
  graph.placeholder @x : tensor<22xf32>
  graph.placeholder @taps : tensor<4xf32>
  graph.placeholder @c : tensor<10xf32>
  graph.stage @y(%i) -> f32 {
    %zero = arith.constant 0.0 : f32
    graph.yield %zero : f32
  }
  graph.update @sum of @y(%i) over (%k = 0 to 4) {
    %old = graph.at @y[%i] : f32
    %v = graph.at @x[2 * %i + %k] : f32
    %t = graph.at @taps[%k] : f32
    %product = arith.mulf %v, %t : f32
    %new = arith.addf %old, %product : f32
    graph.store %new into [%i] : f32
  }
  graph.realize @out = @y[10] : tensor<10xf32>
  // CHECK: graph.realize @dx = @"x/grad"[22]
  graph.gradient @dx = @out for @x cotangent @c : tensor<22xf32>
  // CHECK: graph.update @"x/grad/sum/sum" of @"x/grad/sum"(%d0) over (%k = 0 to 2)
  // CHECK-DAG: graph.at @"y/grad/padded"[{{.*}}%d0 floordiv 2
  // CHECK-DAG: graph.at @taps[{{.*}}%d0 mod 2
  // CHECK-NOT: arith.select
  // CHECK: graph.store %{{.*}} into [%d0]
  // CHECK: graph.stage @"x/grad"(%d0)
  // CHECK-NOT: graph.update
}

// -----

// Only the subscript that depends on data is scattered.
// CHECK-LABEL: graph.def @lookup
graph.def @lookup {
  graph.placeholder @table : tensor<256x8xf32>
  graph.placeholder @keys : tensor<30xui8>
  graph.placeholder @c : tensor<30x8xf32>
  graph.stage @rows(%i, %j) -> f32 {
    %key = graph.at @keys[%i] : i8
    %row = arith.index_castui %key : i8 to index
    %v = graph.at @table[%row, %j] : f32
    %fixed = graph.stop_gradient %v : f32
    %square = arith.mulf %v, %fixed : f32
    graph.yield %square : f32
  }
  // CHECK-NOT: stop_gradient
  graph.realize @out = @rows[30, 8] : tensor<30x8xf32>
  graph.gradient @d = @out for @table cotangent @c : tensor<256x8xf32>
  // CHECK: graph.update @"table/grad/rows/add" of @"table/grad"(%d1) over (%i = 0 to 30)
}

// -----

graph.def @step {
  graph.placeholder @u : tensor<8xf32>
  graph.stage @f(%x) -> f32 {
    %v = graph.at @u[%x] : f32
    %s = math.sin %v : f32
    graph.yield %s : f32
  }
  graph.realize @next = @f[8] : tensor<8xf32>
}

// 10,000 steps keep 200 states.
// CHECK-LABEL: graph.def @steps
graph.def @steps {
  graph.placeholder @start : tensor<8xf32>
  graph.iterate @last = @step() carry (@u = @start then @next : tensor<8xf32>) steps 10000
  graph.gradient @d = @last for @start cotangent @start : tensor<8xf32>
  // CHECK: graph.carry @"last/u/checkpoints" = {{.*}} : tensor<100x8xf32>
  // CHECK: graph.carry @"last/u/states" = {{.*}} : tensor<100x8xf32>
  // CHECK-NOT: graph.carry {{.*}}x8xf32>
}
