// Counts up to `limit`, which it never reaches if that is negative.
graph.def @step {
  graph.placeholder @n : tensor<i32>
  graph.placeholder @limit : tensor<i32>
  graph.compute @next(%n = @n : tensor<i32>, %limit = @limit : tensor<i32>)
      -> (tensor<i32>, tensor<i1>) {
    %one = arith.constant dense<1> : tensor<i32>
    %mask = arith.constant dense<255> : tensor<i32>
    %sum = arith.addi %n, %one : tensor<i32>
    %next = arith.andi %sum, %mask : tensor<i32>
    %done = arith.cmpi eq, %n, %limit : tensor<i32>
    graph.yield %next, %done : tensor<i32>, tensor<i1>
  }
  graph.result @done = @next[1]
}

graph.def @count {
  graph.placeholder @limit : tensor<i32>
  graph.variable @total : tensor<i32> {graph.preset = dense<0> : tensor<i32>}
  graph.iterate @last = @step(@limit = @limit)
      carry (@n = @total then @next : tensor<i32>) until @done
  graph.assign @keep(@total, @last)
}
