// An argmax that stores under a condition is associative, and of equal keys the
// first wins, also across partial results.

// DEFINE: %{run} = weft-run %s --check-memory --fetch where \
// DEFINE:   --feed 'input=[3, 1, 4, 1, 9, 2, 6, 9, 5, 9, 0]'
// RUN: %{run} --schedule none | FileCheck %s
// RUN: %{run} --schedule chunks | FileCheck %s
// CHECK: where : tensor<i32> = 4

graph.def @argmax {
  graph.placeholder @input : tensor<?xi32>
  graph.stage @best() -> (i32, i32) {
    %none = arith.constant -1 : i32
    graph.yield %none, %none : i32, i32
  }
  graph.update @search of @best() over (%r = 0 to dim(@input, 0)) {
    %key = graph.at @input[%r] : i32
    %position = arith.index_cast %r : index to i32
    %largest, %found = graph.at @best[] : i32, i32
    %wins = arith.cmpi sgt, %key, %largest : i32
    graph.store %key, %position into [] if %wins : i32, i32
  }
  graph.stage @position() -> i32 {
    %largest, %found = graph.at @best[] : i32, i32
    graph.yield %found : i32
  }
  graph.realize @where = @position[] : tensor<i32>
}

schedule.def @chunks for @argmax {
  schedule.stage @search {
    schedule.split r into chunk, r by 3
    schedule.rfactor chunk as @partial(u)
  }
  schedule.stage @partial_update {
    schedule.parallel u
  }
}
