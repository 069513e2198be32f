// RUN: weft-opt %s --weft-select-processor="triple=x86_64-linux-gnu cpu=haswell" \
// RUN:   --weft-inline-calls --weft-expand-variables --weft-select-schedule --weft-expand-pads \
// RUN:   --weft-choose-step-tiles=cores=2 | FileCheck %s --implicit-check-not=tile_steps

// CHECK:      schedule.def @auto for @main_large
// CHECK-NEXT:   schedule.tile_steps @"last/(loop)" by {{[0-9]+}} tiles [
graph.def @step_large {
  graph.placeholder @u : tensor<?x?xf32>
  graph.pad @ring(y, x) = @u wrap
  graph.stage @moved(%y, %x) -> f32 {
    %v = graph.at @ring[%y - 2, %x + 1] : f32
    graph.yield %v : f32
  }
  graph.realize @next = @moved[dim(@u, 0), dim(@u, 1)] : tensor<?x?xf32>
}
graph.def @main_large {
  graph.placeholder @start : tensor<?x?xf32> estimate [4096, 4096]
  graph.iterate @last = @step_large() carry (@u = @start then @next : tensor<?x?xf32>) steps 9
  graph.entry @run fetches [@last]
}

// It stays in the cache anyway.
graph.def @step_small {
  graph.placeholder @u : tensor<?x?xf32>
  graph.pad @ring(y, x) = @u wrap
  graph.stage @moved(%y, %x) -> f32 {
    %v = graph.at @ring[%y - 2, %x + 1] : f32
    graph.yield %v : f32
  }
  graph.realize @next = @moved[dim(@u, 0), dim(@u, 1)] : tensor<?x?xf32>
}
graph.def @main_small {
  graph.placeholder @start : tensor<?x?xf32> estimate [64, 64]
  graph.iterate @last = @step_small() carry (@u = @start then @next : tensor<?x?xf32>) steps 9
  graph.entry @run fetches [@last]
}

// No tile is enough for a transpose.
graph.def @step_far {
  graph.placeholder @u : tensor<?x?xf32>
  graph.pad @ring(y, x) = @u wrap
  graph.stage @moved(%y, %x) -> f32 {
    %v = graph.at @ring[%x, %y] : f32
    graph.yield %v : f32
  }
  graph.realize @next = @moved[dim(@u, 0), dim(@u, 1)] : tensor<?x?xf32>
}
graph.def @main_far {
  graph.placeholder @start : tensor<?x?xf32> estimate [4096, 4096]
  graph.iterate @last = @step_far() carry (@u = @start then @next : tensor<?x?xf32>) steps 9
  graph.entry @run fetches [@last]
}
