// RUN: weft-opt %s --split-input-file --verify-diagnostics --weft-apply-winograd

graph.def @g {
  graph.placeholder @in : tensor<?x?xf32>
  graph.placeholder @w : tensor<5x5xf32>
  graph.stage @s(%y, %x) -> f32 {
    %zero = arith.constant 0.0 : f32
    graph.yield %zero : f32
  }
  // expected-note @below {{it is declared here}}
  graph.update @u of @s(%y, %x) over (%i = 0 to 3, %j = 0 to 3) {
    %old = graph.at @s[%y, %x] : f32
    %a = graph.at @in[%y + %i, %x + %j] : f32
    %b = graph.at @w[%i, %j] : f32
    %product = arith.mulf %a, %b : f32
    %new = arith.addf %old, %product : f32
    graph.store %new into [%y, %x] : f32
  }
  graph.realize @out = @s[6, 6] : tensor<6x6xf32>
}
schedule.def @s for @g {
  // expected-error @below {{'winograd' cannot replace 'u': its sum may not be regrouped}}
  schedule.winograd @u by 2
}

// -----

graph.def @g {
  graph.placeholder @in : tensor<?x?xf32>
  graph.placeholder @w : tensor<5x5xf32>
  graph.stage @s(%y, %x) -> f32 {
    %zero = arith.constant 0.0 : f32
    graph.yield %zero : f32
  }
  // expected-note @below {{it is declared here}}
  graph.update @u of @s(%y, %x) over (%i = 0 to 3, %j = 0 to 3) {
    %old = graph.at @s[%y, %x] : f32
    %a = graph.at @in[%y * 2 + %i, %x + %j] : f32
    %b = graph.at @w[%i, %j] : f32
    %product = arith.mulf %a, %b : f32
    %new = arith.addf %old, %product fastmath<reassoc> : f32
    graph.store %new into [%y, %x] : f32
  }
  graph.realize @out = @s[6, 6] : tensor<6x6xf32>
}
schedule.def @s for @g {
  // expected-error @below {{one operand must be read at 'y + ky' and 'x + kx'}}
  schedule.winograd @u by 2
}

// -----

graph.def @g {
  graph.placeholder @in : tensor<?x?xf32>
  graph.placeholder @w : tensor<5x5xf32>
  graph.stage @s(%y, %x) -> f32 {
    %zero = arith.constant 0.0 : f32
    graph.yield %zero : f32
  }
  // expected-note @below {{it is declared here}}
  graph.update @u of @s(%y, %x) over (%i = 0 to 3, %j = 0 to 5) {
    %old = graph.at @s[%y, %x] : f32
    %a = graph.at @in[%y + %i, %x + %j] : f32
    %b = graph.at @w[%i, %j] : f32
    %product = arith.mulf %a, %b : f32
    %new = arith.addf %old, %product fastmath<reassoc> : f32
    graph.store %new into [%y, %x] : f32
  }
  graph.realize @out = @s[6, 6] : tensor<6x6xf32>
}
schedule.def @s for @g {
  // expected-error @below {{its window must run from 0 to 3}}
  schedule.winograd @u by 2
}

// -----

graph.def @g {
  graph.placeholder @in : tensor<?x?xf32>
  graph.placeholder @w : tensor<5x5xf32>
  graph.stage @s(%y, %x) -> f32 {
    %zero = arith.constant 0.0 : f32
    graph.yield %zero : f32
  }
  // expected-note @below {{it is declared here}}
  graph.update @u of @s(%y, %x) over (%i = 0 to 3, %j = 0 to 3) {
    %old = graph.at @s[%y, %x] : f32
    %a = graph.at @in[%y + %i, %x + %j] : f32
    %b = graph.at @w[%i, %j] : f32
    %product = arith.mulf %a, %b : f32
    %new = arith.addf %old, %product fastmath<reassoc> : f32
    graph.store %new into [%y, %x] : f32
  }
  graph.realize @out = @s[6, dim(@in, 1) - 2] : tensor<6x?xf32>
}
schedule.def @s for @g {
  // expected-error @below {{its height and its width must be static}}
  schedule.winograd @u by 2
}

// -----

graph.def @g {
  graph.placeholder @in : tensor<?x?xf32>
  graph.placeholder @w : tensor<5x5xf32>
  graph.stage @s(%y, %x) -> f32 {
    %zero = arith.constant 0.0 : f32
    graph.yield %zero : f32
  }
  // expected-note @below {{it is declared here}}
  graph.update @u of @s(%y, %x) over (%i = 0 to 3, %j = 0 to 3) {
    %old = graph.at @s[%y, %x] : f32
    %a = graph.at @in[%y + %i, %x + %j] : f32
    %b = graph.at @w[%i, %j] : f32
    %product = arith.mulf %a, %b : f32
    %new = arith.addf %old, %product fastmath<reassoc> : f32
    graph.store %new into [%y, %x] : f32
  }
  graph.realize @out = @s[6, 6] : tensor<6x6xf32>
}
schedule.def @s for @g {
  schedule.winograd @u by 4
  // expected-error @below {{an earlier 'winograd' names it}}
  schedule.winograd @u by 2
}

// -----

graph.def @g {
  graph.placeholder @in : tensor<?x?xf32>
  graph.placeholder @w : tensor<5x5xf32>
  graph.stage @s(%y, %x) -> f32 {
    %zero = arith.constant 0.0 : f32
    graph.yield %zero : f32
  }
  graph.update @u of @s(%y, %x) over (%i = 0 to 3, %j = 0 to 3) {
    %old = graph.at @s[%y, %x] : f32
    %a = graph.at @in[%y + %i, %x + %j] : f32
    %b = graph.at @w[%i, %j] : f32
    %product = arith.mulf %a, %b : f32
    %new = arith.addf %old, %product fastmath<reassoc> : f32
    graph.store %new into [%y, %x] : f32
  }
  // expected-note @below {{by this node}}
  graph.placeholder @s_tiles : tensor<f32>
  graph.realize @out = @s[6, 6] : tensor<6x6xf32>
}
schedule.def @s for @g {
  // expected-error @below {{the name 's_tiles' is taken}}
  schedule.winograd @u by 2
}

// -----

schedule.def @s for @g {
  // expected-error @below {{the size of a tile must be 2 or 4, but is 3}}
  schedule.winograd @u by 3
}
