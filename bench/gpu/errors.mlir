// Doubles a vector, by way of as many copies of it as `copies` says.
graph.def @errors {
  graph.placeholder @copies : tensor<i64>
  graph.placeholder @input : tensor<?xf32>
  graph.stage @repeated(%copy, %i) -> f32 {
    %value = graph.at @input[%i] : f32
    graph.yield %value : f32
  }
  graph.realize @all = @repeated[value(@copies), dim(@input, 0)] : tensor<?x?xf32>
  graph.stage @doubled(%i) -> f32 {
    %value = graph.at @all[0, %i] : f32
    %sum = arith.addf %value, %value : f32
    graph.yield %sum : f32
  }
  graph.realize @out = @doubled[dim(@input, 0)] : tensor<?xf32>
  graph.entry @run fetches [@out]
}

// No kernel at all.
schedule.def @host for @errors {}
