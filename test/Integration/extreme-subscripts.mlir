// RUN: weft-run %s --check-memory --feed 'table=[10, 11, 12, 13]' \
// RUN:   --feed 'keys=[9223372036854775807, -9223372036854775808, 1, 2]' | FileCheck %s

graph.def @extremes {
  graph.placeholder @keys : tensor<4xi64>
  graph.placeholder @table : tensor<?xi32>
  graph.pad @edge(i) = @table edge

  // The sum may not move inside the clamp, where it would wrap.
  // CHECK: clamped : tensor<4xi32> = [13, 11, 12, 13]
  graph.stage @f(%x) -> i32 {
    %c0 = arith.constant 0 : index
    %c10 = arith.constant 10 : index
    %key = graph.at @keys[%x] : i64
    %0 = arith.index_cast %key : i64 to index
    %1 = arith.maxsi %0, %c0 : index
    %2 = arith.minsi %1, %c10 : index
    %3 = graph.at @edge[%2 + 1] : i32
    graph.yield %3 : i32
  }

  // A hash wraps again and again, which is no overflow of a coordinate.
  // CHECK: hashed : tensor<4xi32> = [10, 11, 10, 11]
  graph.stage @g(%x) -> i32 {
    %prime = arith.constant 1103515245 : i32
    %0 = arith.index_cast %x : index to i32
    %1 = arith.muli %0, %prime : i32
    %2 = arith.muli %1, %1 : i32
    %3 = arith.muli %2, %prime : i32
    %4 = arith.index_cast %3 : i32 to index
    %5 = graph.at @table[%4 mod 4] : i32
    graph.yield %5 : i32
  }
  graph.realize @clamped = @f[4] : tensor<4xi32>
  graph.realize @hashed = @g[4] : tensor<4xi32>
  graph.entry @run fetches [@clamped, @hashed]
}

schedule.def @fast for @extremes {
  schedule.stage @f { schedule.vectorize x }
  schedule.stage @g { schedule.vectorize x }
}
