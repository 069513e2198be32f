// RUN: weft-run %s --cpu x86-64-v2 --feed 'in1=[[true, true]]' | FileCheck %s
// REQUIRES: avx2

// The inner vector loop is full, though its end varies by lane.
// CHECK: [1.0, 1.0]
graph.def @g {
  graph.placeholder @in1 : tensor<?x?xi1>
  graph.stage @f5(%y, %x) -> bf16 {
    %0 = arith.constant 1.0e+00 : bf16
    graph.yield %0 : bf16
  }
  graph.realize @out6 = @f5[1, dim(@in1, 1)] : tensor<?x?xbf16>
  graph.entry @run fetches [@out6]
}

schedule.def @fuzzed for @g {
  schedule.stage @f5 {
    schedule.vectorize x by 3 tail guard
    schedule.specialize dim(@in1, 1) < 4 {
      schedule.split x into x1, x by 16 tail shift
      schedule.split x1 into x2, x3 by 4 tail guard
      schedule.vectorize x by 5 tail round_up
    }
  }
}
