// Smooths a signal with the filter [1 2 1] / 4.

graph.def @smooth {
  graph.placeholder @signal : tensor<?xf32>
  graph.pad @extended(x) = @signal edge
  graph.stage @mean(%x) -> f32 {
    %quarter = arith.constant 0.25 : f32
    %left = graph.at @extended[%x - 1] : f32
    %here = graph.at @extended[%x] : f32
    %right = graph.at @extended[%x + 1] : f32
    %before = arith.addf %left, %here : f32
    %after = arith.addf %here, %right : f32
    %sum = arith.addf %before, %after : f32
    %mean = arith.mulf %sum, %quarter : f32
    graph.yield %mean : f32
  }
  graph.realize @smoothed = @mean[dim(@signal, 0)] : tensor<?xf32>
  graph.entry @run fetches [@smoothed]
}

schedule.def @fast for @smooth {
  schedule.stage @mean {
    schedule.vectorize x by native
    schedule.parallel x by 1024
  }
}
