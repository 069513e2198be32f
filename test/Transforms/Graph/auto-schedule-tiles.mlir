// DEFINE: %{cpu} = haswell
// DEFINE: %{schedule} = weft-opt %s --split-input-file \
// DEFINE:   --weft-select-processor="triple=x86_64-linux-gnu cpu=%{cpu}" \
// DEFINE:   --weft-select-schedule --weft-auto-schedule
// RUN: %{schedule} | FileCheck %s
// REDEFINE: %{cpu} = skylake-avx512
// RUN: %{schedule} | FileCheck %s --check-prefix=WIDE

// `@b` is the larger operand, so its panels are outermost. There are few of
// them, so the threads share out the rows too.
// CHECK-LABEL: schedule.def @auto for @product
// CHECK:         schedule.stage @terms {
// CHECK-NEXT:      schedule.split i into i, i_tile by 6
// CHECK-NEXT:      schedule.split j into j, j_tile by 16
// CHECK-NEXT:      schedule.reorder j, i, k, i_tile, j_tile
// CHECK-NEXT:      schedule.vectorize j_tile by 8 tail round_up
// CHECK-NEXT:      schedule.unroll i_tile
// CHECK-NEXT:      schedule.unroll j_tile
// CHECK-NEXT:      schedule.fuse j, i into i
// CHECK-NEXT:      schedule.parallel i
// CHECK-NEXT:    }
// WIDE-LABEL:  schedule.def @auto for @product
// WIDE:            schedule.split i into i, i_tile by 6
// WIDE-NEXT:       schedule.split j into j, j_tile by 64
graph.def @product {
  graph.placeholder @a : tensor<36x200xf32>
  graph.placeholder @b : tensor<200x128xf32>
  graph.stage @dot(%i, %j) -> f32 {
    %zero = arith.constant 0.0 : f32
    graph.yield %zero : f32
  }
  graph.update @terms of @dot(%i, %j) over (%k = 0 to 200) {
    %old = graph.at @dot[%i, %j] : f32
    %l = graph.at @a[%i, %k] : f32
    %r = graph.at @b[%k, %j] : f32
    %term = arith.mulf %l, %r : f32
    %new = arith.addf %old, %term : f32
    graph.store %new into [%i, %j] : f32
  }
  graph.realize @out = @dot[36, 128] : tensor<36x128xf32>
}

// -----

// Lanes along `x` would gather from the weights. The pad is read again and
// again, so it is stored, while the plain copy is inlined. The names
// `weights/transposed` and `x_tile` are taken. There is little work.
// CHECK-LABEL: schedule.def @auto for @convolution
// CHECK-NEXT:    schedule.stage @edge {
// CHECK-NEXT:      schedule.compute_root
// CHECK-NOT:     schedule.stage @"weights/transposed" {
// CHECK:         schedule.stage @"weights/transposed_1" {
// CHECK-NEXT:      schedule.compute_root
// CHECK-NEXT:      schedule.reorder_storage d0, d2, d1
// CHECK-NEXT:      schedule.reorder d0, d2, d1
// CHECK-NEXT:    }
// CHECK-NEXT:    schedule.stage @taps {
// CHECK-NEXT:      schedule.cache @weights(d0, d1, d2) as @"weights/transposed_1"
// CHECK-NEXT:      schedule.split y into y, y_tile by 6
// CHECK-NEXT:      schedule.split x into x, x_tile_tile by 16
// CHECK-NEXT:      schedule.reorder y, x, x_tile, k, y_tile, x_tile_tile
// CHECK-NOT:       schedule.parallel
graph.def @convolution {
  graph.placeholder @in : tensor<60x8xf32>
  graph.placeholder @weights : tensor<3x16x8xf32>
  graph.pad @edge(y, k) = @in edge
  graph.stage @"weights/transposed"(%y, %k) -> f32 {
    %v = graph.at @in[%y, %k] : f32
    graph.yield %v : f32
  }
  graph.stage @sum(%y, %x) -> f32 {
    %zero = arith.constant 0.0 : f32
    graph.yield %zero : f32
  }
  graph.update @taps of @sum(%y, %x) over (%x_tile = 0 to 3, %k = 0 to 8) {
    %old = graph.at @sum[%y, %x] : f32
    %near = graph.at @edge[%y + %x_tile - 1, %k] : f32
    %here = graph.at @"weights/transposed"[%y, %k] : f32
    %l = arith.subf %near, %here : f32
    %r = graph.at @weights[%x_tile, %x, %k] : f32
    %term = arith.mulf %l, %r : f32
    %new = arith.addf %old, %term : f32
    graph.store %new into [%y, %x] : f32
  }
  graph.realize @out = @sum[60, 16] : tensor<60x16xf32>
}

// -----

// The tile stays in registers until `@result` has used it.
// CHECK-LABEL: schedule.def @auto for @consumed
// CHECK-NEXT:    schedule.stage @sum {
// CHECK-NEXT:      schedule.compute_at @result c
// CHECK-NEXT:      schedule.store_in stack
// CHECK:         schedule.stage @add {
// CHECK-NEXT:      schedule.reorder k, x
// CHECK:         schedule.stage @result {
// CHECK-NEXT:      schedule.compute_root
// CHECK-NEXT:      schedule.split c into c, c_tile by 64
graph.def @consumed {
  graph.placeholder @in : tensor<100x128xf32>
  graph.stage @sum(%x) -> f32 {
    %zero = arith.constant 0.0 : f32
    graph.yield %zero : f32
  }
  graph.update @add of @sum(%x) over (%k = 0 to 100) {
    %old = graph.at @sum[%x] : f32
    %term = graph.at @in[%k, %x] : f32
    %new = arith.addf %old, %term : f32
    graph.store %new into [%x] : f32
  }
  graph.stage @result(%c) -> f32 {
    %total = graph.at @sum[%c] : f32
    %root = math.sqrt %total : f32
    graph.yield %root : f32
  }
  graph.realize @out = @result[128] : tensor<128xf32>
}

// -----

// A long reduction goes block by block. Its loops keep their order.
// CHECK-LABEL: schedule.def @auto for @blocked
// CHECK:           schedule.reorder n, x, k, x_tile
graph.def @blocked {
  graph.placeholder @in : tensor<50x100x96xf32>
  graph.stage @sum(%x) -> f32 {
    %zero = arith.constant 0.0 : f32
    graph.yield %zero : f32
  }
  graph.update @add of @sum(%x) over (%n = 0 to 50, %k = 0 to 100) {
    %old = graph.at @sum[%x] : f32
    %term = graph.at @in[%n, %k, %x] : f32
    %new = arith.addf %old, %term : f32
    graph.store %new into [%x] : f32
  }
  graph.realize @out = @sum[96] : tensor<96xf32>
}
