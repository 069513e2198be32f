// Halves each element twice, through storage, in parallel loops.
graph.def @halve {
  graph.placeholder @x : tensor<?xf32>
  graph.stage @once(%i) -> f32 {
    %x = graph.at @x[%i] : f32
    %half = arith.constant 0.5 : f32
    %y = arith.mulf %x, %half : f32
    graph.yield %y : f32
  }
  graph.stage @twice(%i) -> f32 {
    %x = graph.at @once[%i] : f32
    %half = arith.constant 0.5 : f32
    %y = arith.mulf %x, %half : f32
    graph.yield %y : f32
  }
  graph.realize @y = @twice[dim(@x, 0)] : tensor<?xf32>
  graph.entry @run fetches [@y]
}

schedule.def @parallel for @halve {
  schedule.stage @once {
    schedule.compute_root
    schedule.split i into io, ii by 64
    schedule.parallel io
  }
  schedule.stage @twice {
    schedule.split i into io, ii by 64
    schedule.parallel io
  }
}
