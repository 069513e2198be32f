graph.def @model {
  graph.placeholder @input : tensor<?xi32>
  graph.stage @square(%x) -> i32 {
    %v = graph.at @input[%x] : i32
    %product = arith.muli %v, %v : i32
    graph.yield %product : i32
  }
  graph.realize @squares = @square[dim(@input, 0)] : tensor<?xi32>
  graph.realize @three = @square[3] : tensor<3xi32>
  graph.placeholder @size : tensor<i64>
  graph.stage @seven(%x) -> i32 {
    %c7 = arith.constant 7 : i32
    graph.yield %c7 : i32
  }
  graph.realize @sevens = @seven[value(@size)] : tensor<?xi32>

  graph.constant @zero = dense<0> : tensor<i32>
  graph.variable @count : tensor<i32> = @zero
  graph.initializer @init
  graph.placeholder @step : tensor<i32>
  graph.assign_add @bump(@count, @step)
}

schedule.def @fast for @model {
  schedule.stage @square {
    schedule.vectorize x by 4
    schedule.parallel x by 2
  }
}

schedule.def @promise for @model {
  schedule.stage @square {
    schedule.bound x = 0 to 3
  }
}
