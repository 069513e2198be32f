// RUN: weft-opt %s --weft-prune-to-entries --weft-order-state \
// RUN:   --weft-emit-entries --weft-split-phases --split-input-file \
// RUN:   | FileCheck %s

// CHECK-LABEL: nest.entry @computed_run(
// CHECK: nest.pipeline
// CHECK: nest.tensor @offset = %[[SCALAR:.*]][] :
// CHECK: %[[VALUE:.*]] = memref.load %[[SCALAR]][]
// CHECK: %[[INDEX:.*]] = arith.index_cast %[[VALUE]]
// CHECK: nest.pipeline
// CHECK: nest.tensor @offset = %[[SCALAR]][] holds %[[INDEX]]
graph.def @computed {
  graph.placeholder @n : tensor<i32>
  graph.stage @twice() -> i32 {
    %0 = graph.at @n[] : i32
    %1 = arith.constant 2 : i32
    %2 = arith.muli %0, %1 : i32
    graph.yield %2 : i32
  }
  graph.realize @offset = @twice[] : tensor<i32>
  graph.stage @p(%x) -> i32 {
    %0 = arith.index_cast %x : index to i32
    graph.yield %0 : i32
  }
  graph.stage @f(%x) -> i32 {
    %0 = graph.at @offset[] : i32
    %1 = arith.index_cast %0 : i32 to index
    %2 = graph.at @p[%x + %1] : i32
    graph.yield %2 : i32
  }
  graph.realize @out = @f[4] : tensor<4xi32>
  graph.entry @run fetches [@out]
}

schedule.def @s for @computed {
}

// -----

// A scalar that is only a value cuts nothing.
// CHECK-LABEL: nest.entry @value_run(
// CHECK: nest.pipeline
// CHECK-NOT: nest.pipeline
graph.def @value {
  graph.placeholder @n : tensor<i32>
  graph.stage @twice() -> i32 {
    %0 = graph.at @n[] : i32
    %1 = arith.constant 2 : i32
    %2 = arith.muli %0, %1 : i32
    graph.yield %2 : i32
  }
  graph.realize @offset = @twice[] : tensor<i32>
  graph.stage @f(%x) -> i32 {
    %0 = arith.index_cast %x : index to i32
    %1 = graph.at @offset[] : i32
    %2 = arith.addi %0, %1 : i32
    graph.yield %2 : i32
  }
  graph.realize @out = @f[4] : tensor<4xi32>
  graph.entry @run fetches [@out]
}

schedule.def @s for @value {
}
