// RUN: weft-opt %s --weft-inline-calls --weft-expand-variables --weft-select-schedule --weft-expand-pads \
// RUN:   --weft-tile-steps | FileCheck %s

// CHECK: graph.loop @"last/(loop)" steps 9 {reach = array<i64: 2, 1>, tile_steps = 4 : i64, tiles = array<i64: 16, 64>}
graph.def @step {
  graph.placeholder @u : tensor<?x?xf32>
  graph.pad @ring(y, x) = @u wrap
  graph.stage @moved(%y, %x) -> f32 {
    %v = graph.at @ring[%y - 2, %x + 1] : f32
    graph.yield %v : f32
  }
  graph.realize @next = @moved[dim(@u, 0), dim(@u, 1)] : tensor<?x?xf32>
}
graph.def @main {
  graph.placeholder @start : tensor<?x?xf32>
  graph.iterate @last = @step() carry (@u = @start then @next : tensor<?x?xf32>) steps 9
  graph.entry @run fetches [@last]
}
schedule.def @s for @main {
  schedule.tile_steps @last by 4 tiles [16, 64]
}
