graph.def @differences {
  graph.placeholder @input : tensor<?x?xf32>
  graph.stage @square(%y, %x) -> f32 {
    %v = graph.at @input[%y, %x] : f32
    %s = arith.mulf %v, %v : f32
    graph.yield %s : f32
  }
  graph.stage @step(%y, %x) -> f32 {
    %left = graph.at @square[%y, %x] : f32
    %right = graph.at @square[%y, %x + 1] : f32
    %d = arith.subf %right, %left : f32
    graph.yield %d : f32
  }
  graph.realize @out = @step[dim(@input, 0), dim(@input, 1) - 1] : tensor<?x?xf32>
  graph.entry @run fetches [@out]
}
