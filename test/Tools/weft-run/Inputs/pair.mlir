graph.def @pair {
  graph.constant @a0 = dense<[1, 2]> : tensor<2xi32>
  graph.constant @b0 = dense<true> : tensor<i1>
  graph.variable @a : tensor<2xi32> = @a0
  graph.variable @b : tensor<i1> = @b0
  graph.initializer @init
  graph.assign_add @double(@a, @a)
}
