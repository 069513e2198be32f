// RUN: weft-opt %s --split-input-file --verify-diagnostics

graph.def @misspelled {
  graph.placeholder @optional : tensor<f32>
  // expected-error @below {{no node named 'optinal' in the graph 'misspelled'}}
  // expected-note @below {{did you mean 'optional'?}}
  // expected-note @below {{the nodes are 'optional'}}
  graph.entry @run fetches [@optinal]
}

// -----

graph.def @nothing {
  // expected-error @below {{no node named 'x'}}
  // expected-note @below {{there are no nodes}}
  graph.entry @run fetches [@x]
}

// -----

graph.def @fetched_stage {
  graph.placeholder @t : tensor<?xf32>
  // expected-note @below {{'p' is declared here}}
  graph.pad @p(x) = @t edge
  // expected-error @below {{'p' is a 'graph.pad', but a tensor node or a group is needed here}}
  // expected-note @below {{'graph.realize' makes a tensor of a stage}}
  graph.entry @run fetches [@p]
}

// -----

graph.def @after_stage {
  // expected-note @below {{'f' is declared here}}
  graph.stage @f(%x) -> f32 {
    %v = arith.constant 0.0 : f32
    graph.yield %v : f32
  }
  // expected-error @below {{'f' is a 'graph.stage', but a tensor node or a group is needed here}}
  graph.group @g after [@f]
}

// -----

graph.def @padded_stage {
  // expected-note @below {{'f' is declared here}}
  graph.stage @f(%x) -> f32 {
    %v = arith.constant 0.0 : f32
    graph.yield %v : f32
  }
  // expected-error @below {{'f' is a 'graph.stage', but a tensor node is needed here}}
  graph.pad @p(x) = @f edge
}

// -----

graph.def @realized_tensor {
  // expected-note @below {{'p' is declared here}}
  graph.placeholder @p : tensor<?xf32>
  // expected-error @below {{but a stage or a pad is needed here}}
  graph.realize @r = @p[1] : tensor<?xf32>
}

// -----

graph.def @updated_pad {
  graph.placeholder @t : tensor<?xf32>
  // expected-note @below {{'p' is declared here}}
  graph.pad @p(x) = @t edge
  // expected-error @below {{'p' is a 'graph.pad', but a stage is needed here}}
  graph.update @u of @p(%x) {
    %v = arith.constant 0.0 : f32
    graph.store %v into [%x] : f32
  }
}

// -----

graph.def @read_group {
  // expected-note @below {{'g' is declared here}}
  graph.group @g after []
  graph.stage @f(%x) -> f32 {
    // expected-error @below {{but a tensor node, a stage or a pad is needed here}}
    %v = graph.at @g[] : f32
    graph.yield %v : f32
  }
}

// -----

graph.def @use_before_bad_read {
  graph.stage @f(%x) -> f32 {
    %v = graph.at @r[%x] : f32
    graph.yield %v : f32
  }
  // expected-note @below {{'t' is declared here}}
  graph.placeholder @t : tensor<?xf32>
  // expected-error @below {{'t' is a 'graph.placeholder', but a variable is needed here}}
  graph.read @r = @t
}

// -----

graph.def @last_is_used {
  graph.variable @v : tensor<2xf32>
  // expected-note @below {{'final' is declared here}}
  graph.read @final = @v last
  // expected-error @below {{'final' is a 'last' read, which can only be fetched}}
  graph.assign @a(@v, @final)
}

// -----

graph.def @assigned_shape {
  graph.variable @v : tensor<2xf32>
  // expected-note @below {{'t' is declared here}}
  graph.placeholder @t : tensor<3xf32>
  // expected-error @below {{'t' has the wrong shape: it is 'tensor<3xf32>', but 'v' is 'tensor<2xf32>'}}
  graph.assign_add @a(@v, @t)
}

// -----

graph.def @initial_type {
  // expected-note @below {{'t' is declared here}}
  graph.placeholder @t : tensor<2xi32>
  // expected-error @below {{'t' has the wrong element type}}
  graph.variable @v : tensor<2xf32> = @t
}

// -----

graph.def @default_shape {
  // expected-note @below {{'t' is declared here}}
  graph.placeholder @t : tensor<?xf32>
  // expected-error @below {{'t' has the wrong shape}}
  graph.placeholder @p : tensor<f32> default @t
}

// -----

graph.def @read_rank {
  // expected-note @below {{'t' is declared here}}
  graph.placeholder @t : tensor<?xf32>
  graph.stage @f(%x) -> f32 {
    // expected-error @below {{'t' has rank 1, but is used with a shape of rank 2}}
    %v = graph.at @t[%x, %x] : f32
    graph.yield %v : f32
  }
}

// -----

graph.def @read_type {
  // expected-note @below {{'t' is declared here}}
  graph.placeholder @t : tensor<?xui8>
  graph.stage @f(%x) -> f32 {
    // expected-error @below {{'t' has the type ('i8'), but is used as ('f32')}}
    %v = graph.at @t[%x] : f32
    graph.yield %v : f32
  }
}

// -----

graph.def @store_rank {
  // expected-note @below {{'f' is declared here}}
  graph.stage @f(%x) -> f32 {
    %v = arith.constant 0.0 : f32
    graph.yield %v : f32
  }
  graph.update @u of @f() {
    %v = arith.constant 0.0 : f32
    // expected-error @below {{'f' has rank 1, but is used with a shape of rank 0}}
    graph.store %v into [] : f32
  }
}

// -----

graph.def @fill_type {
  // expected-note @below {{'t' is declared here}}
  graph.placeholder @t : tensor<?xf32>
  // expected-error @below {{'t' has the type ('f32'), but is used as ('f64')}}
  graph.pad @p(x) = @t constant 0.0 : f64
}

// -----

graph.def @dimension {
  // expected-note @below {{'t' is declared here}}
  graph.placeholder @t : tensor<?xf32>
  graph.stage @f(%x) -> f32 {
    // expected-error @below {{'t' has rank 1, so its shape has no dimension 1}}
    %n = graph.dim @t[1]
    %v = arith.constant 0.0 : f32
    graph.yield %v : f32
  }
}

// -----

graph.def @value_of_floats {
  // expected-note @below {{'t' is declared here}}
  graph.placeholder @t : tensor<?xf32>
  graph.pad @p(x) = @t edge
  // expected-error @below {{'t' has the type 'tensor<?xf32>', but 'value' needs an integer of rank 0}}
  graph.realize @r = @p[value(@t)] : tensor<?xf32>
}

// -----

graph.def @value_of_variable {
  graph.placeholder @t : tensor<?xf32>
  graph.pad @p(x) = @t edge
  // expected-note @below {{'n' is declared here}}
  graph.variable @n : tensor<i32>
  // expected-error @below {{'n' is a 'graph.variable', but a placeholder is needed here}}
  graph.realize @r = @p[value(@n)] : tensor<?xf32>
}

// -----

graph.def @realized_tuple {
  // expected-note @below {{'f' is declared here}}
  graph.stage @f() -> (f32, f32) {
    %v = arith.constant 0.0 : f32
    graph.yield %v, %v : f32, f32
  }
  // expected-error @below {{'f' has a tuple type}}
  graph.realize @r = @f[] : tensor<f32>
}

// -----

graph.def @no_initial_value {
  // expected-note @below {{'v' is declared here}}
  graph.variable @v : tensor<2xf32>
  // expected-error @below {{'v' has no initial value}}
  graph.initializer @init for [@v]
}

// -----

graph.def @listed_twice {
  graph.placeholder @t : tensor<?xf32>
  // expected-note @below {{'v' is declared here}}
  graph.variable @v : tensor<2xf32> = @t
  // expected-error @below {{'v' is listed twice}}
  graph.initializer @init for [@v, @v]
}
