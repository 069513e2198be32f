// RUN: weft-opt %s --weft-prune-to-entries --weft-order-state \
// RUN:   --weft-emit-entries --weft-check-bounds --split-input-file \
// RUN:   | FileCheck %s

// CHECK-LABEL: nest.entry @dynamic_run(
// CHECK: nest.check %{{.*}} else 2 ["'t' is read out of bounds: 'f' needs the region [1 to 5], but it has [0 to ", "]"]
// CHECK-NOT: nest.check
// CHECK: nest.pipeline
graph.def @dynamic {
  graph.placeholder @t : tensor<?xi32>
  graph.stage @f(%x) -> i32 {
    %0 = graph.at @t[%x + 1] : i32
    graph.yield %0 : i32
  }
  graph.realize @out = @f[4] : tensor<4xi32>
  graph.entry @run fetches [@out]
}

schedule.def @s for @dynamic {
}

// -----

// CHECK-LABEL: nest.entry @proven_run(
// CHECK-NOT: out of bounds
// CHECK: nest.pipeline
graph.def @proven {
  graph.placeholder @t : tensor<?xi32>
  graph.stage @f(%x) -> i32 {
    %0 = graph.at @t[%x + 1] : i32
    graph.yield %0 : i32
  }
  graph.realize @out = @f[dim(@t, 0) - 1] : tensor<?xi32>
  graph.entry @run fetches [@out]
}

schedule.def @s for @proven {
}

// -----

// Only the subscript that may leave the table is checked as it is read.
// CHECK-LABEL: graph.def @"lookup/run"
// CHECK: graph.at @table[{{.*}}] {checked = array<i32: 1>}
graph.def @lookup {
  graph.placeholder @keys : tensor<4xi32>
  graph.placeholder @table : tensor<8x8xi32>
  graph.stage @f(%x) -> i32 {
    %0 = graph.at @keys[%x] : i32
    %1 = arith.constant 7 : i32
    %2 = arith.andi %0, %1 : i32
    %3 = arith.index_cast %2 : i32 to index
    %4 = arith.constant 15 : i32
    %5 = arith.andi %0, %4 : i32
    %6 = arith.index_cast %5 : i32 to index
    %7 = graph.at @table[%3, %6] : i32
    graph.yield %7 : i32
  }
  graph.realize @out = @f[4] : tensor<4xi32>
  graph.entry @run fetches [@out]
}

schedule.def @s for @lookup {
}
