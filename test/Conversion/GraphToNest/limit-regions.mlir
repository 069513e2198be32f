// RUN: weft-opt %s --weft-prune-to-entries --weft-order-state \
// RUN:   --weft-emit-entries --weft-limit-regions | FileCheck %s

// An inlined stage passes its consumers' demand on. A `bound` widens it.
// CHECK-DAG: nest.limit @f [%c0{{(_[0-9]+)?}} to %c8{{(_[0-9]+)?}}]
// CHECK-DAG: nest.limit @p [%c-2{{(_[0-9]+)?}} to %c15{{(_[0-9]+)?}}]
// CHECK-DAG: nest.limit @q [%c0{{(_[0-9]+)?}} to %c16{{(_[0-9]+)?}}]
graph.def @g {
  graph.stage @p(%x) -> i32 {
    %0 = arith.index_cast %x : index to i32
    graph.yield %0 : i32
  }
  graph.stage @q(%x) -> i32 {
    %0 = arith.index_cast %x : index to i32
    graph.yield %0 : i32
  }
  graph.stage @inlined(%x) -> i32 {
    %0 = graph.at @p[%x * 2] : i32
    graph.yield %0 : i32
  }
  graph.stage @f(%x) -> i32 {
    %0 = graph.at @inlined[%x - 1] : i32
    %1 = graph.at @inlined[%x] : i32
    %2 = arith.addi %0, %1 : i32
    %3 = graph.at @q[%x] : i32
    %4 = arith.addi %2, %3 : i32
    graph.yield %4 : i32
  }
  graph.realize @out = @f[8] : tensor<8xi32>
  graph.entry @run fetches [@out]
}

schedule.def @s for @g {
  schedule.stage @p {
    schedule.compute_at @f x
  }
  schedule.stage @q {
    schedule.compute_root
    schedule.bound x = 0 to 16
  }
}
