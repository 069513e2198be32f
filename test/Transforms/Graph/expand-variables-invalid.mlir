// RUN: weft-opt %s --weft-expand-variables --split-input-file --verify-diagnostics

graph.def @stages {
  graph.realize @outside = @f[1] : tensor<1xf32>
  // expected-error @below {{cycle: 'f' depends on itself}}
  graph.stage @f(%x) -> f32 {
    // expected-note @below {{'f' reads 'g'}}
    %v = graph.at @g[%x] : f32
    graph.yield %v : f32
  }
  graph.stage @g(%x) -> f32 {
    // expected-note @below {{'g' reads 'f'}}
    %v = graph.at @f[%x] : f32
    graph.yield %v : f32
  }
}

// -----

graph.def @recursion {
  // expected-error @below {{cycle: 'f' depends on itself}}
  graph.stage @f(%x) -> f32 {
    // expected-note @below {{'f' reads 'f'}}
    %v = graph.at @f[%x - 1] : f32
    graph.yield %v : f32
  }
}

// -----

graph.def @through_update {
  // expected-error @below {{cycle: 'f' depends on itself}}
  graph.stage @f(%x) -> f32 {
    %v = arith.constant 0.0 : f32
    graph.yield %v : f32
  }
  // expected-note @below {{'f' has the update 'u'}}
  // expected-note @below {{'u' needs the shape of 'r'}}
  graph.update @u of @f() over (%i = 0 to dim(@r, 0)) {
    %v = arith.constant 0.0 : f32
    graph.store %v into [%i] : f32
  }
  // expected-note @below {{'r' reads 'f'}}
  graph.realize @r = @f[2] : tensor<2xf32>
}

// -----

graph.def @control {
  // expected-error @below {{cycle: 'a' depends on itself}}
  // expected-note @below {{'a' runs after 'b'}}
  graph.group @a after [@b]
  // expected-note @below {{'b' runs after 'a'}}
  graph.group @b after [@a]
}

// -----

graph.def @own_initial_value {
  // expected-error @below {{cycle: 'init/v/read' depends on itself}}
  // expected-note @below {{'init/v/read' runs after 'v/Assign'}}
  // expected-note @below {{'v/Assign' reads 'init/v/read'}}
  graph.variable @v : tensor<2xf32> = @v
  graph.initializer @init
}

// -----

graph.def @huge {
  // expected-error @below {{the variable 'v' is too large}}
  graph.variable @v : tensor<4611686018427387904x4xf32>
}
