// A check that fails in a kernel fails the run, with its numbers.

// RUN: weft-run %s --target gpu-sim --feed 'indices=[2, 0]' --fetch keep | FileCheck %s
// RUN: not weft-run %s --target gpu-sim --feed 'indices=[2, 7, 0]' --fetch out 2>&1 | FileCheck %s --check-prefix=OUTSIDE

// CHECK: keep : tensor<2xi32> = [30, 10]
// OUTSIDE: error: 'table' is read out of bounds: at [7], but it has [0 to 3]
graph.def @lookup {
  graph.constant @table = dense<[10, 20, 30]> : tensor<3xi32>
  graph.placeholder @indices : tensor<?xi32>
  graph.variable @kept : tensor<2xi32>
  graph.stage @found(%x) -> i32 {
    %index = graph.at @indices[%x] : i32
    %position = arith.index_cast %index : i32 to index
    %value = graph.at @table[%position] : i32
    graph.yield %value : i32
  }
  graph.realize @out = @found[dim(@indices, 0)] : tensor<?xi32>
  graph.assign @keep(@kept, @out)
}

schedule.def @gpu for @lookup {
  schedule.stage @found {
    schedule.split x into xo, xi by 32
    schedule.gpu_blocks xo
    schedule.gpu_threads xi
  }
}
