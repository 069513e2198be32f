// A producer's threads lapse when the run does not need the kernel around them.
// RUN: weft-run %s --target gpu-sim --feed 'in=[1, 2, 3]' --fetch first 2>&1 | FileCheck %s

// CHECK: remark: {{.*}} 'gpu_threads' of 'square' lapses
// CHECK: first : tensor<3xi32> = [1, 4, 9]

graph.def @g {
  graph.placeholder @in : tensor<?xi32>
  graph.stage @square(%x) -> i32 {
    %v = graph.at @in[%x] : i32
    %product = arith.muli %v, %v : i32
    graph.yield %product : i32
  }
  graph.stage @same(%x) -> i32 {
    %v = graph.at @square[%x] : i32
    graph.yield %v : i32
  }
  graph.stage @twice(%x) -> i32 {
    %v = graph.at @in[%x] : i32
    %sum = arith.addi %v, %v : i32
    graph.yield %sum : i32
  }
  graph.realize @first = @same[dim(@in, 0)] : tensor<?xi32>
  graph.realize @second = @twice[dim(@in, 0)] : tensor<?xi32>
}

schedule.def @s for @g {
  schedule.stage @twice {
    schedule.split x into block, thread by 32
    schedule.gpu_blocks block
    schedule.gpu_threads thread
  }
  schedule.stage @same {
    schedule.split x into block, thread by 32
    schedule.gpu_blocks block
    schedule.gpu_threads thread
    schedule.compute_with @twice thread
  }
  schedule.stage @square {
    schedule.compute_at @twice block
    schedule.gpu_threads x
  }
}
