// The surplus lanes of `round_up` may pass the end of a row, but not the last
// row. Here the row follows the lane, by a sum that the algebra cannot follow.
// RUN: weft-run %s --check-memory --feed 'in=[1, 2, 3]' --fetch out | FileCheck %s

// CHECK: out : tensor<3xi64> = [300, 101, 502]
graph.def @g {
  graph.placeholder @in : tensor<?xi64>
  graph.stage @table(%y, %x) -> i64 {
    %row = arith.index_cast %y : index to i64
    %column = arith.index_cast %x : index to i64
    %hundred = arith.constant 100 : i64
    %scaled = arith.muli %row, %hundred : i64
    %value = arith.addi %scaled, %column : i64
    graph.yield %value : i64
  }
  graph.stage @diagonal(%x) -> i64 {
    %value = graph.at @in[%x] : i64
    %isOdd = arith.trunci %value : i64 to i1
    %near = arith.constant 0 : index
    %far = arith.constant 3 : index
    %step = arith.select %isOdd, %far, %near : index
    %row = arith.addi %x, %step : index
    %picked = graph.at @table[%row, %x] : i64
    graph.yield %picked : i64
  }
  graph.realize @out = @diagonal[dim(@in, 0)] : tensor<?xi64>
}

schedule.def @h for @g {
  schedule.stage @table { schedule.compute_root }
  schedule.stage @diagonal {
    schedule.compute_root
    schedule.vectorize x by 64 tail round_up
  }
}
