// Sums the squares of three neighbours.

graph.def @sums {
  graph.placeholder @input : tensor<?xi32>
  graph.stage @square(%x) -> i32 {
    %v = graph.at @input[%x] : i32
    %square = arith.muli %v, %v : i32
    graph.yield %square : i32
  }
  graph.stage @sum(%x) -> i32 {
    %a = graph.at @square[%x] : i32
    %b = graph.at @square[%x + 1] : i32
    %c = graph.at @square[%x + 2] : i32
    %ab = arith.addi %a, %b : i32
    %sum = arith.addi %ab, %c : i32
    graph.yield %sum : i32
  }
  graph.realize @out = @sum[dim(@input, 0) - 2] : tensor<?xi32>
  graph.entry @run fetches [@out]
}

// Each square is computed once, and only the last few are kept.
schedule.def @sliding for @sums {
  schedule.stage @square {
    schedule.store_root
    schedule.compute_at @sum x
  }
}
