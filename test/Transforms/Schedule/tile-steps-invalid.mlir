// RUN: weft-opt %s --weft-inline-calls --weft-expand-variables --weft-select-schedule --weft-expand-pads \
// RUN:   --weft-tile-steps --split-input-file --verify-diagnostics=only-expected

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
  // expected-error @below {{it is no loop}}
  schedule.tile_steps @start by 4 tiles [16]
}

// -----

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
  // expected-error @below {{lie between 1 and 2^30}}
  schedule.tile_steps @last by 0 tiles [16]
}

// -----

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
  // expected-error @below {{give their size}}
  schedule.tile_steps @last by 4
}

// -----

graph.def @step {
  graph.placeholder @u : tensor<?x?xf32>
  graph.pad @ring(y, x) = @u wrap
  graph.stage @moved(%y, %x) -> f32 {
    %v = graph.at @ring[%y - 2, %x + 1] : f32
    graph.yield %v : f32
  }
  graph.realize @next = @moved[dim(@u, 0), dim(@u, 1)] : tensor<?x?xf32>
  graph.constant @done = dense<true> : tensor<i1>
}
graph.def @main {
  graph.placeholder @start : tensor<?x?xf32>
  graph.iterate @last = @step() carry (@u = @start then @next : tensor<?x?xf32>) until @done
  graph.entry @run fetches [@last]
}
schedule.def @s for @main {
  // expected-error @below {{and no 'until'}}
  schedule.tile_steps @last by 4 tiles [16]
}

// -----

graph.def @step {
  graph.placeholder @u : tensor<?x?xf32>
  graph.pad @ring(y, x) = @u wrap
  graph.stage @moved(%y, %x) -> f32 {
    %v = graph.at @ring[%x, %y] : f32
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
  // expected-error @below {{others that are over 64 away}}
  schedule.tile_steps @last by 4 tiles [16]
}
