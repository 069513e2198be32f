// RUN: weft-opt %s --weft-keep-factors | FileCheck %s

// Another stage widens the left factor, and the stored value comes last.
// CHECK-LABEL: graph.update @terms
// CHECK-DAG:   %[[OLD:.*]] = graph.at @dot
// CHECK-DAG:   %[[WIDE:.*]] = graph.at @widened
// CHECK:       %[[NARROW:.*]] = arith.trunci %[[WIDE]] : i32 to i8
// CHECK-NEXT:  %[[KEPT:.*]] = graph.opaque %[[NARROW]]
// CHECK-NEXT:  %[[LEFT:.*]] = arith.extui %[[KEPT]]
// CHECK:       graph.opaque
// CHECK-NEXT:  %[[RIGHT:.*]] = arith.extsi
// CHECK-NEXT:  %[[PRODUCT:.*]] = arith.muli %[[LEFT]], %[[RIGHT]]
// CHECK-NEXT:  %[[TERM:.*]] = graph.opaque %[[PRODUCT]]
// CHECK-NEXT:  arith.addi %[[OLD]], %[[TERM]]
graph.def @g {
  graph.placeholder @a : tensor<32x32xi8>
  graph.stage @widened(%i, %k) -> i32 {
    %a = graph.at @a[%i, %k] : i8
    %wide = arith.extui %a : i8 to i32
    graph.yield %wide : i32
  }
  graph.stage @dot(%i, %j) -> i32 {
    %zero = arith.constant 0 : i32
    graph.yield %zero : i32
  }
  graph.update @terms of @dot(%i, %j) over (%k = 0 to 32) {
    %partial = graph.at @dot[%i, %j] : i32
    %left = graph.at @widened[%i, %k] : i32
    %b = graph.at @a[%k, %j] : i8
    %right = arith.extsi %b : i8 to i32
    %term = arith.muli %left, %right : i32
    %sum = arith.addi %term, %partial : i32
    graph.store %sum into [%i, %j] : i32
  }
  graph.realize @out = @dot[32, 32] : tensor<32x32xi32>
}

schedule.def @gpu for @g {
  schedule.stage @terms {
    schedule.gpu_single_block b
    schedule.tensor_cores i, j, k
  }
}
