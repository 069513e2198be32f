graph.def @counter {
  graph.constant @zero = dense<0> : tensor<i32>
  graph.variable @count : tensor<i32> = @zero
  graph.initializer @init
  graph.placeholder @step : tensor<i32>
  graph.assign_add @bump(@count, @step)
  graph.entry @start fetches [@init]
  graph.entry @advance feeds [@step] fetches [@bump]
}
