// RUN: weft-opt %s --weft-expand-variables \
// RUN:   --weft-select-schedule=schedule=none --weft-prune-to-entries \
// RUN:   --weft-order-state --weft-emit-entries --split-input-file \
// RUN:   | FileCheck %s

// CHECK-LABEL: nest.entry @copy_run(
// CHECK-SAME: #nest.role<feed>
// CHECK-SAME: #nest.role<output>
// CHECK: nest.check %{{.*}} else 1 ["the feed 'input' has the shape [",
// CHECK: %[[INPUT:.*]] = memref.reinterpret_cast
// CHECK: nest.check %{{.*}} else 1 ["the output 'out' has the shape [",
// CHECK: %[[OUT:.*]] = memref.reinterpret_cast
// CHECK: nest.pipeline @"copy/run" {
// CHECK-DAG: nest.tensor @input = %[[INPUT]][%[[EXTENT:.*]]] :
// CHECK-DAG: nest.tensor @out = %[[OUT]][%[[EXTENT]]] :
// CHECK-NOT: nest.for
// CHECK: nest.entry @copy_run_shapes(%{{.*}}, %[[SHAPES:.*]]: memref<1xi64> {nest.role = #nest.role<extents>})
// CHECK: memref.store %{{.*}}, %[[SHAPES]]
// CHECK-NOT: @copy_state_bytes
graph.def @copy {
  graph.placeholder @input : tensor<?xi32>
  graph.stage @f(%x) -> i32 {
    %0 = graph.at @input[%x] : i32
    graph.yield %0 : i32
  }
  graph.realize @out = @f[dim(@input, 0)] : tensor<?xi32>
  graph.entry @run fetches [@out]
}

// -----

// The variable is checked first, and written last.
// CHECK-LABEL: nest.entry @counter_run(
// CHECK: nest.check %{{.*}} else 1 ["the state has ",
// CHECK: nest.check %{{.*}} else 3 ["the variable 'v' is uninitialized"]
// CHECK: nest.pipeline
// CHECK-NOT: nest.check
// CHECK: memref.store
// CHECK: func.func @counter_state_bytes() -> i64
graph.def @counter {
  graph.variable @v : tensor<i32>
  graph.stage @f() -> i32 {
    %0 = graph.at @v[] : i32
    %1 = arith.constant 1 : i32
    %2 = arith.addi %0, %1 : i32
    graph.yield %2 : i32
  }
  graph.realize @next = @f[] : tensor<i32>
  graph.assign @bump(@v, @next)
  graph.entry @run fetches [@bump]
}
