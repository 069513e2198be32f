// Every tail works at every size. Nothing is padded, so any surplus read would
// leave the input.

graph.def @tails {
  graph.placeholder @input : tensor<?xi32>
  graph.stage @f(%x) -> i32 {
    %0 = graph.at @input[%x] : i32
    %1 = arith.constant 3 : i32
    %2 = arith.muli %0, %1 : i32
    graph.yield %2 : i32
  }
  graph.stage @sum(%x) -> i32 {
    %0 = graph.at @f[%x] : i32
    graph.yield %0 : i32
  }
  graph.update @add of @sum(%x) over (%k = 0 to dim(@input, 0)) {
    %0 = graph.at @sum[%x] : i32
    %1 = graph.at @f[%k] : i32
    %2 = arith.addi %0, %1 : i32
    graph.store %2 into [%x] : i32
  }
  graph.stage @g(%x) -> i32 {
    %0 = graph.at @sum[%x] : i32
    %1 = graph.at @f[%x] : i32
    %2 = arith.index_cast %x : index to i32
    %3 = arith.muli %1, %2 : i32
    %4 = arith.subi %0, %3 : i32
    graph.yield %4 : i32
  }
  graph.realize @out = @g[dim(@input, 0)] : tensor<?xi32>
}

// DEFINE: %{run} = weft-run %s --threads 3 --check-memory --feed 'input=[]' \
// DEFINE:   --fetch out \
// DEFINE:   --then --feed 'input=[5]' --fetch out \
// DEFINE:   --then --feed 'input=[5, 15, 16]' --fetch out \
// DEFINE:   --then --feed 'input=[5, 15, 16, 8]' --fetch out \
// DEFINE:   --then --feed 'input=[5, 15, 16, 8, 14, 11, 22, 1, 17, 1, 22, 11, 14]' \
// DEFINE:   --fetch out
// CHECK: out : tensor<0xi32> = []
// CHECK: out : tensor<1xi32> = [30]
// CHECK: out : tensor<3xi32> = [123, 108, 60]
// CHECK: out : tensor<4xi32> = [147, 132, 84, 84]
// CHECK: out : tensor<13xi32> = [486, 471, 423, 423, 345, 339, 141, 453, 114, 447, -123, 141, 9]

// RUN: %{run} --schedule none | FileCheck %s

// The sizes add up to 21, and their squares to 195.
// RUN: %{run} --schedule guard --stats - | FileCheck %s \
// RUN:   --check-prefixes=CHECK,GUARD
// GUARD: "add": {
// GUARD-NEXT: "max_bytes"
// GUARD-NEXT: "points": 195{{$}}
// GUARD: "f": {
// GUARD-NEXT: "max_bytes"
// GUARD-NEXT: "points": 21{{$}}
// GUARD: "g": {
// GUARD-NEXT: "max_bytes"
// GUARD-NEXT: "points": 21{{$}}
schedule.def @guard for @tails {
  schedule.stage @f {
    schedule.compute_root
    schedule.vectorize x by 4 tail guard
  }
  schedule.stage @add {
    schedule.unroll k by 3 tail guard
    schedule.vectorize x by 4 tail guard
  }
  schedule.stage @g {
    schedule.parallel x by 4 tail guard
  }
}

// RUN: %{run} --schedule shift | FileCheck %s
schedule.def @shift for @tails {
  schedule.stage @f {
    schedule.compute_root
    schedule.vectorize x by 4 tail shift
  }
  schedule.stage @sum {
    schedule.unroll x by 3 tail shift
  }
  schedule.stage @g {
    schedule.split x into xo, xi by 5 tail shift
    schedule.parallel xo
    schedule.vectorize xi by 2 tail shift
  }
}

// RUN: %{run} --schedule round_up | FileCheck %s
schedule.def @round_up for @tails {
  schedule.stage @f {
    schedule.compute_root
    schedule.vectorize x by 4 tail round_up
  }
  schedule.stage @sum {
    schedule.unroll x by 3 tail round_up
  }
  schedule.stage @add {
    schedule.split k into ko, ki by 2 tail round_up
    schedule.vectorize x by 4 tail round_up
  }
  schedule.stage @g {
    schedule.vectorize x by 8 tail round_up
  }
}

// The inner factor does not divide the outer one.
// RUN: %{run} --schedule nested | FileCheck %s
schedule.def @nested for @tails {
  schedule.stage @f {
    schedule.compute_at @g xo
    schedule.vectorize x by native
  }
  schedule.stage @sum {
    schedule.compute_at @g xo
  }
  schedule.stage @g {
    schedule.split x into xo, xi by 5 tail shift
    schedule.vectorize xi by 3 tail round_up
  }
}
