// Narrow floats round after every op, and booleans pass through storage, in
// vectors as in scalars.

// DEFINE: %{run} = weft-run %s --check-memory --feed 'halves=[2046, 2048, 1]' \
// DEFINE:   --feed 'brains=[254, 256, 1]' --fetch half_out --fetch brain_out \
// DEFINE:   --fetch odd_out
// One more than 2048 is no f16, and one more than 256 no bf16.
// CHECK: half_out : tensor<3xf16> = [2048.0, 2048.0, 3.0]
// CHECK-NEXT: brain_out : tensor<3xbf16> = [256.0, 256.0, 3.0]
// CHECK-NEXT: odd_out : tensor<5xi1> = [true, false, true, false, true]

// RUN: %{run} --schedule none | FileCheck %s

graph.def @types {
  graph.placeholder @halves : tensor<?xf16>
  graph.placeholder @brains : tensor<?xbf16>
  graph.stage @half(%x) -> f16 {
    %0 = graph.at @halves[%x] : f16
    %1 = arith.constant 1.0 : f16
    %2 = arith.addf %0, %1 : f16
    %3 = arith.addf %2, %1 : f16
    graph.yield %3 : f16
  }
  graph.stage @brain(%x) -> bf16 {
    %0 = graph.at @brains[%x] : bf16
    %1 = arith.constant 1.0 : bf16
    %2 = arith.addf %0, %1 : bf16
    %3 = arith.addf %2, %1 : bf16
    graph.yield %3 : bf16
  }
  graph.stage @odd(%x) -> i1 {
    %bit = arith.index_cast %x : index to i1
    graph.yield %bit : i1
  }
  graph.stage @next(%x) -> i1 {
    %0 = graph.at @odd[%x + 1] : i1
    graph.yield %0 : i1
  }
  graph.realize @half_out = @half[dim(@halves, 0)] : tensor<?xf16>
  graph.realize @brain_out = @brain[dim(@brains, 0)] : tensor<?xbf16>
  graph.realize @odd_out = @next[5] : tensor<5xi1>
}

// RUN: %{run} --schedule vectors | FileCheck %s
schedule.def @vectors for @types {
  schedule.stage @half {
    schedule.vectorize x by 2
  }
  schedule.stage @brain {
    schedule.vectorize x by native
  }
  schedule.stage @odd {
    schedule.compute_root
    schedule.vectorize x by 4
  }
  schedule.stage @next {
    schedule.vectorize x by 4
  }
}
