// The simulator notices when a barrier or a copy of a real schedule is missing.
// RUN: weft-test-sabotage %s gpu.barrier | FileCheck %s --check-prefix=BARRIER
// RUN: weft-test-sabotage %s gpu.memcpy | FileCheck %s --check-prefix=COPY

// One barrier keeps @sum behind @square, and one keeps @square from overwriting
// what the previous step still reads.
// BARRIER:     whole: runs
// BARRIER-DAG: without {{[0-9]}}: {{race|unwritten memory}} in kernel '{{.*}}': thread {{[0-8]}} of block {{[01]}} reads offset {{[0-9]+}} of 36 bytes of shared memory
// BARRIER-DAG: without {{[0-9]}}: race in kernel '{{.*}}': thread {{[0-8]}} of block {{[01]}} writes offset {{[0-9]+}} of 36 bytes of shared memory, which thread {{[0-8]}} of block {{[01]}} reads, with no barrier in between

// COPY:      whole: runs
// COPY-NEXT: without 0: unwritten memory in kernel {{.*}} of 160 bytes of global memory, which nothing has written or copied
// COPY-NEXT: without 1: wrong result
// COPY-NOT:  without

graph.def @g {
  graph.placeholder @in : tensor<?xi32>
  graph.pad @edge(x) = @in edge
  graph.stage @square(%x) -> i32 {
    %v = graph.at @edge[%x] : i32
    %product = arith.muli %v, %v : i32
    graph.yield %product : i32
  }
  graph.stage @sum(%x) -> i32 {
    %a = graph.at @square[%x] : i32
    %b = graph.at @square[%x + 1] : i32
    %sum = arith.addi %a, %b : i32
    graph.yield %sum : i32
  }
  graph.realize @out = @sum[dim(@in, 0)] : tensor<?xi32>
}

schedule.def @gpu for @g {
  schedule.stage @sum {
    schedule.split x into x, thread by 8 tail guard
    schedule.split x into block, step by 3 tail guard
    schedule.gpu_blocks block
    schedule.gpu_threads thread
  }
  schedule.stage @square {
    schedule.compute_at @sum step
    schedule.gpu_threads x
  }
}
