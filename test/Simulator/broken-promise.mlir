// Threads collide in storage that is folded too far. That is the user's broken
// promise, and must be reported as such, not as a race.
// RUN: weft-run %s --target gpu-sim --feed 'in=[1, 2, 3]' --fetch out | FileCheck %s
// RUN: not weft-run %s --target gpu-sim --feed 'in=[1, 2, 3, 4, 5]' --fetch out 2>&1 \
// RUN:   | FileCheck %s --check-prefix=BROKEN

// CHECK: [1, 4, 9]
// BROKEN: error: 'fold_storage x by 3' is too small

graph.def @g {
  graph.placeholder @in : tensor<?xi32>
  graph.stage @copy(%x) -> i32 {
    %v = graph.at @in[%x] : i32
    graph.yield %v : i32
  }
  graph.stage @square(%x) -> i32 {
    %v = graph.at @copy[%x] : i32
    %product = arith.muli %v, %v : i32
    graph.yield %product : i32
  }
  graph.realize @out = @square[dim(@in, 0)] : tensor<?xi32>
}

schedule.def @gpu for @g {
  schedule.stage @square {
    schedule.split x into block, thread by 8 tail guard
    schedule.gpu_blocks block
    schedule.gpu_threads thread
  }
  schedule.stage @copy {
    schedule.compute_at @square block
    schedule.fold_storage x by 3
    schedule.gpu_threads x
  }
}
