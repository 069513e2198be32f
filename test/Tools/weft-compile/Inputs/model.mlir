graph.def @model {
  graph.constant @zero = dense<0> : tensor<i32>
  graph.constant @one = dense<1> : tensor<i32>
  graph.variable @calls : tensor<i32> = @zero
  graph.variable @weights : tensor<2x2x3xf32>
  graph.initializer @init for [@calls]
  graph.assign_add @bump(@calls, @one)
  graph.placeholder @keys : tensor<?xi32>
  graph.stage @lookup(%x) -> f32 {
    %key = graph.at @keys[%x] : i32
    %i = arith.index_cast %key : i32 to index
    %weight = graph.at @weights[1, 1, %i] : f32
    graph.yield %weight : f32
  }
  graph.realize @found = @lookup[dim(@keys, 0)] : tensor<?xf32>
  graph.entry @start fetches [@init]
  graph.entry @look fetches [@bump, @found]
}
