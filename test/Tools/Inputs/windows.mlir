graph.def @g {
  graph.placeholder @in : tensor<?x?xi32>
  graph.pad @edge(y, x) = @in edge
  graph.stage @cross(%y, %x) -> i32 {
    %up = graph.at @edge[%y - 1, %x] : i32
    %right = graph.at @edge[%y, %x + 2] : i32
    %sum = arith.addi %up, %right : i32
    graph.yield %sum : i32
  }
  graph.realize @out = @cross[dim(@in, 0), dim(@in, 1)] : tensor<?x?xi32>

  graph.stage @turn(%y, %x) -> i32 {
    %v = graph.at @out[%x, %y] : i32
    graph.yield %v : i32
  }
  graph.realize @turned = @turn[dim(@in, 1), dim(@in, 0)] : tensor<?x?xi32>

  graph.stage @tint(%x, %c) -> i32 {
    %v = graph.at @edge[%c, %x] : i32
    graph.yield %v : i32
  }
  graph.realize @pixels = @tint[dim(@in, 1), 3] : tensor<?x3xi32>

  graph.stage @sum() -> i32 {
    %zero = arith.constant 0 : i32
    graph.yield %zero : i32
  }
  graph.update @add of @sum() over (%y = 0 to dim(@in, 0), %x = 0 to dim(@in, 1)) {
    %old = graph.at @sum[] : i32
    %v = graph.at @in[%y, %x] : i32
    %new = arith.addi %old, %v : i32
    graph.store %new into [] : i32
  }
  graph.realize @total = @sum[] : tensor<i32>

  graph.variable @last : tensor<i32>
  graph.assign @keep(@last, @total)

  graph.entry @tile fetches [@out, @pixels] {graph.windows}
}

schedule.def @apart for @g {
  schedule.stage @edge { schedule.compute_root }
  schedule.auto
}
