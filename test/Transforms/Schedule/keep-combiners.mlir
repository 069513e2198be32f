// RUN: weft-opt %s --weft-keep-combiners --canonicalize | FileCheck %s
// RUN: weft-run %s --canonicalize-phases --feed 'bins=[0, 1, 1, 0]' | FileCheck %s --check-prefix=RUNS

// CHECK-LABEL: graph.update @add
// CHECK:         %[[ZERO:.*]] = graph.opaque
// CHECK:         arith.addi %{{.*}}, %[[ZERO]]
// RUNS: out : tensor<2xi32> = [7, 7]
graph.def @g {
  graph.placeholder @bins : tensor<4xi1>
  graph.stage @counts(%x) -> i32 {
    %seven = arith.constant 7 : i32
    graph.yield %seven : i32
  }
  graph.update @add of @counts() over (%r = 0 to 4) {
    %bit = graph.at @bins[%r] : i1
    %bin = arith.index_castui %bit : i1 to index
    %count = graph.at @counts[%bin] : i32
    %zero = arith.constant 0 : i32
    %next = arith.addi %count, %zero : i32
    graph.store %next into [%bin] : i32
  }
  graph.realize @out = @counts[2] : tensor<2xi32>
  graph.entry @run fetches [@out]
}

schedule.def @s for @g {
  schedule.stage @add {
    schedule.atomic
    schedule.vectorize r
  }
}
