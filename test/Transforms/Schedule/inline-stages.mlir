// RUN: weft-opt %s --weft-inline-stages --split-input-file | FileCheck %s

// The two paths to @t[x] share one read.
// CHECK-LABEL: graph.def @diamond
// CHECK-NOT: graph.stage
// CHECK: graph.stage @f(%x)
// CHECK-NEXT: %[[LEFT:.*]] = graph.at @t[%x - 2]
// CHECK-NEXT: %[[MIDDLE:.*]] = graph.at @t[%x]
// CHECK-NEXT: %[[FIRST:.*]] = arith.addi %[[LEFT]], %[[MIDDLE]]
// CHECK-NEXT: %[[RIGHT:.*]] = graph.at @t[%x + 2]
// CHECK-NEXT: %[[SECOND:.*]] = arith.addi %[[MIDDLE]], %[[RIGHT]]
// CHECK-NEXT: arith.muli %[[FIRST]], %[[SECOND]]
graph.def @diamond {
  graph.placeholder @t : tensor<?xi32>
  graph.stage @a(%x) -> i32 {
    %0 = graph.at @t[%x] : i32
    graph.yield %0 : i32
  }
  graph.stage @b(%x) -> i32 {
    %0 = graph.at @a[%x - 1] : i32
    %1 = graph.at @a[%x + 1] : i32
    %2 = arith.addi %0, %1 : i32
    graph.yield %2 : i32
  }
  graph.stage @f(%x) -> i32 {
    %0 = graph.at @b[%x - 1] : i32
    %1 = graph.at @b[%x + 1] : i32
    %2 = arith.muli %0, %1 : i32
    graph.yield %2 : i32
  }
  graph.realize @out = @f[8] : tensor<8xi32>
}

schedule.def @s for @diamond {
}

// -----

// A stage stays if it is placed, updated or realized.
// CHECK-LABEL: graph.def @unchanged
// CHECK: graph.stage @f
// CHECK: graph.at @placed[%x]
// CHECK: graph.at @updated[%x]
// CHECK: graph.at @realized[%x]
graph.def @unchanged {
  graph.stage @placed(%x) -> i32 {
    %0 = arith.index_cast %x : index to i32
    graph.yield %0 : i32
  }
  graph.stage @updated(%x) -> i32 {
    %0 = arith.index_cast %x : index to i32
    graph.yield %0 : i32
  }
  graph.update @u of @updated() {
    %0 = arith.constant 1 : i32
    graph.store %0 into [0] : i32
  }
  graph.stage @realized(%x) -> i32 {
    %0 = arith.index_cast %x : index to i32
    graph.yield %0 : i32
  }
  graph.stage @f(%x) -> i32 {
    %0 = graph.at @placed[%x] : i32
    %1 = graph.at @updated[%x] : i32
    %2 = arith.addi %0, %1 : i32
    %3 = graph.at @realized[%x] : i32
    %4 = arith.addi %2, %3 : i32
    graph.yield %4 : i32
  }
  graph.realize @also = @realized[8] : tensor<8xi32>
  graph.realize @out = @f[8] : tensor<8xi32>
}

schedule.def @s for @unchanged {
  schedule.stage @placed {
    schedule.compute_root
  }
}
