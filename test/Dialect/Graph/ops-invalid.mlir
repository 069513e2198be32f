// RUN: weft-opt %s --split-input-file --verify-diagnostics

graph.def @stranger {
  // expected-error @below {{a graph holds only nodes, not 'arith.constant'}}
  %v = arith.constant 0.0 : f32
}

// -----

graph.def @empty_name {
  // expected-error @below {{a node's name cannot be empty}}
  graph.group @"" after []
}

// -----

graph.def @element_type {
  // expected-error @below {{a tensor cannot have the element type 'i7'}}
  graph.placeholder @t : tensor<i7>
}

// -----

graph.def @not_a_tensor {
  // expected-error @below {{expected a ranked tensor type without an encoding}}
  graph.constant @c = dense<1> : vector<2xi32>
}

// -----

graph.def @not_dense {
  // expected-error @below {{a constant must be a 'dense<...>' tensor of numbers}}
  graph.constant @c = sparse<[[0]], [1]> : tensor<2xi32>
}

// -----

graph.def @estimate_rank {
  // expected-error @below {{the estimate has rank 2, but the type 'tensor<?xf32>' has rank 1}}
  graph.placeholder @t : tensor<?xf32> estimate [2, 3]
}

// -----

graph.def @estimate_negative {
  // expected-error @below {{an estimate cannot be negative}}
  graph.placeholder @t : tensor<?xf32> estimate [-2]
}

// -----

graph.def @dynamic_variable {
  // expected-error @below {{a variable needs a static shape}}
  graph.variable @v : tensor<?xf32>
}

// -----

graph.def @last_after {
  // expected-error @below {{a 'last' read triggers nothing, so it cannot have 'after'}}
  graph.read @r = @v last after [@g]
}

// -----

graph.def @window_rank {
  // expected-error @below {{the window has rank 2, but the type 'tensor<?xf32>' has rank 1}}
  graph.realize @r = @p[1, 2] : tensor<?xf32>
}

// -----

graph.def @window_extent {
  // expected-error @below {{the extent 3 in dimension 0 does not match the shape of 'tensor<4xf32>'}}
  graph.realize @r = @p[3] : tensor<4xf32>
}

// -----

graph.def @fed_twice {
  // expected-error @below {{'t' is fed twice}}
  graph.entry @run feeds [@t, @t] fetches []
}

// -----

graph.def @symbol {
  graph.stage @f(%x) -> f32 {
    // expected-error @below {{subscripts take no symbols}}
    %v = graph.at @t[symbol(%x)] : f32
    graph.yield %v : f32
  }
}

// -----

graph.def @divisor {
  graph.stage @f(%x) -> f32 {
    // expected-error @below {{a divisor in a subscript must be a positive integer}}
    %v = graph.at @t[%x floordiv -2] : f32
    graph.yield %v : f32
  }
}

// -----

graph.def @missing_index {
  graph.stage @f(%x) -> f32 {
    // expected-error @below {{the subscripts use 1 indices, but the op has 0}}
    %v = "graph.at"() <{source = @t, map = affine_map<(i) -> (i)>}> : () -> f32
    graph.yield %v : f32
  }
}

// -----

graph.def @no_result {
  graph.stage @f(%x) -> f32 {
    // expected-error @below {{a read needs at least one result}}
    "graph.at"() <{source = @t, map = affine_map<() -> ()>}> : () -> ()
    %v = arith.constant 0.0 : f32
    graph.yield %v : f32
  }
}

// -----

graph.def @fill_type {
  graph.stage @f(%x) -> f32 {
    // expected-error @below {{'fill' must be a number of the result's type}}
    %v = graph.at @t[%x] {fill = 0 : i32} : f32
    graph.yield %v : f32
  }
}

// -----

graph.def @checked_dimension {
  graph.stage @f(%x) -> f32 {
    // expected-error @below {{'checked' lists dimension 1, but the read has rank 1}}
    %v = graph.at @t[%x] {checked = array<i32: 1>} : f32
    graph.yield %v : f32
  }
}

// -----

graph.def @no_stored_value {
  graph.update @u of @f() {
    // expected-error @below {{a store needs at least one value}}
    "graph.store"() <{map = affine_map<() -> ()>, operandSegmentSizes = array<i32: 0, 0, 0>}> : () -> ()
  }
}

// -----

graph.def @no_value {
  // expected-error @below {{a stage needs at least one value}}
  graph.stage @f() -> () {
    %v = arith.constant 0.0 : f32
    graph.yield %v : f32
  }
}

// -----

graph.def @unsigned_stage {
  // expected-error @below {{a stage cannot have the type 'ui8'}}
  graph.stage @f() -> ui8 {
    %v = arith.constant 0.0 : f32
    graph.yield %v : f32
  }
}

// -----

graph.def @missing_argument {
  // expected-error @below {{the body needs one 'index' argument for each loop}}
  "graph.stage"() <{sym_name = "f", loop_names = ["x"], value_types = [f32]}> ({
    %v = arith.constant 0.0 : f32
    graph.yield %v : f32
  }) : () -> ()
}

// -----

graph.def @no_yield {
  // expected-error @below {{the body must end in 'graph.yield'}}
  graph.stage @f(%x) -> f32 {
    %v = arith.constant 0.0 : f32
  }
}

// -----

graph.def @yield_type {
  graph.stage @f() -> f64 {
    %v = arith.constant 0.0 : f32
    // expected-error @below {{this yields ('f32'), but 'f' has the type ('f64')}}
    graph.yield %v : f32
  }
}

// -----

graph.def @foreign_op {
  graph.stage @f(%x) -> f32 {
    // expected-error @below {{a body cannot hold 'ub.poison'}}
    %v = ub.poison : f32
    graph.yield %v : f32
  }
}

// -----

graph.def @vector {
  graph.stage @f(%x) -> f32 {
    // expected-error @below {{a body cannot compute with the type 'vector<2xf32>'}}
    %w = arith.constant dense<0.0> : vector<2xf32>
    %v = arith.constant 0.0 : f32
    graph.yield %v : f32
  }
}

// -----

graph.def @missing_bound {
  // expected-error @below {{each reduction variable needs a name, a lower bound and an upper bound}}
  "graph.update"() <{sym_name = "u", stage = @f, loop_names = [], lower_bounds = [#graph.extent<0>], upper_bounds = []}> ({
    %v = arith.constant 0.0 : f32
    graph.store %v into [] : f32
  }) : () -> ()
}

// -----

graph.def @impure_store {
  graph.update @u of @f(%x) {
    %v = arith.constant 0.0 : f32
    // expected-error @below {{the pure variable 'x' must stand bare as a subscript of the store}}
    graph.store %v into [%x + 1] : f32
  }
}

// -----

graph.def @impure_read {
  graph.update @u of @f(%x) {
    %here = graph.at @f[%x] : f32
    // expected-error @below {{the pure variable 'x' must stand bare in this read of 'f'}}
    %v = graph.at @f[%x - 1] : f32
    // expected-note @below {{the store is here}}
    graph.store %v into [%x] : f32
  }
}

// -----

graph.def @fill_is_no_number {
  // expected-error @below {{the mode 'constant', and no other, takes a number}}
  graph.pad @p(x) = @t constant dense<0> : tensor<i32>
}

// -----

graph.def @repeated_loop {
  // expected-error @below {{the loop 'x' is named twice}}
  graph.pad @p(x, x) = @t edge
}

// -----

graph.def @elided {
  // expected-error @below {{the resource 'gone' holds 0 bytes, but 'tensor<2xi32>' needs 8}}
  graph.constant @c = dense_resource<gone> : tensor<2xi32>
}

// -----

graph.def @bits {
  // expected-error @below {{a constant of the type 'tensor<2xi1>' cannot be a resource}}
  graph.constant @c = dense_resource<bits> : tensor<2xi1>
}
