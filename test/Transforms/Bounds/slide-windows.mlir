// RUN: weft-opt %s --weft-prune-to-entries --weft-order-state \
// RUN:   --weft-emit-entries --weft-limit-regions --weft-order-realizations \
// RUN:   --weft-materialize-loops --weft-infer-bounds --weft-slide-windows \
// RUN:   --split-input-file | FileCheck %s

// Integration/sliding-windows.mlir counts the points that are computed.

// CHECK-LABEL: nest.entry @rows_run(
// CHECK: nest.storage "p" {{.*}} folds = array<i64: 4, 0>
graph.def @rows {
  graph.stage @p(%y, %x) -> i32 {
    %0 = arith.index_cast %x : index to i32
    graph.yield %0 : i32
  }
  graph.stage @f(%y, %x) -> i32 {
    %0 = graph.at @p[%y - 1, %x] : i32
    %1 = graph.at @p[%y + 1, %x] : i32
    %2 = arith.addi %0, %1 : i32
    graph.yield %2 : i32
  }
  graph.realize @out = @f[32, 32] : tensor<32x32xi32>
  graph.entry @run fetches [@out]
}

schedule.def @s for @rows {
  schedule.stage @p {
    schedule.store_root
    schedule.compute_at @f y
  }
}

// -----

// CHECK-LABEL: nest.entry @unchanged_run(
// CHECK-NOT: folds
graph.def @unchanged {
  graph.stage @p(%y, %x) -> i32 {
    %0 = arith.index_cast %x : index to i32
    graph.yield %0 : i32
  }
  graph.stage @f(%y, %x) -> i32 {
    %0 = graph.at @p[%y - 1, %x] : i32
    %1 = graph.at @p[%y + 1, %x] : i32
    %2 = arith.addi %0, %1 : i32
    graph.yield %2 : i32
  }
  graph.realize @out = @f[32, 32] : tensor<32x32xi32>
  graph.entry @run fetches [@out]
}

schedule.def @s for @unchanged {
  schedule.stage @p {
    schedule.compute_at @f y
  }
}

// -----

// A promise that depends on the feeds is checked as the code runs.
// CHECK-LABEL: nest.entry @promised_run(
// CHECK: nest.storage "p" {{.*}} folds = array<i64: 5, 0>
// CHECK: nest.check %{{.*}} else 5 ["'fold_storage y by 5' is too small: 'p' keeps ",
graph.def @promised {
  graph.placeholder @n : tensor<i32>
  graph.stage @p(%y, %x) -> i32 {
    %0 = arith.index_cast %x : index to i32
    graph.yield %0 : i32
  }
  graph.stage @f(%y, %x) -> i32 {
    %0 = graph.at @p[%y, %x] : i32
    %1 = graph.at @n[] : i32
    %2 = arith.index_cast %1 : i32 to index
    %3 = graph.at @p[%y + %2, %x] : i32
    %4 = arith.addi %0, %3 : i32
    graph.yield %4 : i32
  }
  graph.realize @out = @f[32, 32] : tensor<32x32xi32>
  graph.entry @run fetches [@out]
}

schedule.def @s for @promised {
  schedule.stage @p {
    schedule.store_root
    schedule.compute_at @f y
    schedule.fold_storage y by 5
  }
}
