// An argmax finds the first of equal maxima, however it is scheduled.

graph.def @argmax {
  graph.placeholder @input : tensor<?xi32>
  graph.stage @best() -> (i32, i32) {
    %lowest = arith.constant -100 : i32
    %nowhere = arith.constant -1 : i32
    graph.yield %lowest, %nowhere : i32, i32
  }
  graph.update @search of @best() over (%k = 0 to dim(@input, 0)) {
    %new = graph.at @input[%k] : i32
    %here = arith.index_cast %k : index to i32
    %old, %there = graph.at @best[] : i32, i32
    %wins = arith.cmpi sgt, %new, %old : i32
    %value = arith.select %wins, %new, %old : i32
    %place = arith.select %wins, %here, %there : i32
    graph.store %value, %place into [] : i32, i32
  }
  graph.stage @position() -> i32 {
    %value, %place = graph.at @best[] : i32, i32
    graph.yield %place : i32
  }
  graph.realize @out = @position[] : tensor<i32>
}

// DEFINE: %{run} = weft-run %s --threads 3 --check-memory --feed 'input=[]' \
// DEFINE:   --fetch out \
// DEFINE:   --then --feed 'input=[-200, -100]' --fetch out \
// DEFINE:   --then --feed 'input=[1, 4, 2, 0, 9, 9, 9, 3, 2, 9, 1]' \
// DEFINE:   --fetch out
// CHECK: out : tensor<i32> = -1
// CHECK-NEXT: out : tensor<i32> = -1
// CHECK-NEXT: out : tensor<i32> = 4

// RUN: %{run} --schedule none | FileCheck %s

// RUN: %{run} --schedule threads | FileCheck %s
schedule.def @threads for @argmax {
  schedule.stage @search {
    schedule.split k into ko, ki by 3
    schedule.rfactor ko as @partial(u)
  }
  schedule.stage @partial_update {
    schedule.parallel u
  }
}

// RUN: %{run} --schedule lanes | FileCheck %s
schedule.def @lanes for @argmax {
  schedule.stage @search {
    schedule.split k into ko, ki by 2
    schedule.rfactor ko as @partial(u)
  }
  schedule.stage @partial_update {
    schedule.reorder ki, u
    schedule.vectorize u by 4
  }
}

// RUN: not %{run} --schedule racing 2>&1 | FileCheck %s --check-prefix=RACE
// RACE: error: {{.*}} so a parallel loop would race; use 'rfactor'{{$}}
schedule.def @racing for @argmax {
  schedule.stage @search {
    schedule.parallel k
  }
}

// Interleaved partial results would lose the order of equal maxima.
// RUN: not %{run} --schedule interleaved 2>&1 | FileCheck %s \
// RUN:   --check-prefix=REFUSED
// REFUSED: error: 'search' is not commutative
schedule.def @interleaved for @argmax {
  schedule.stage @search {
    schedule.split k into ko, ki by 4
    schedule.rfactor ki as @partial(u)
  }
}
