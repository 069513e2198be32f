// RUN: weft-opt %s --weft-expand-variables \
// RUN:   --weft-select-schedule=schedule=none --weft-prune-to-entries \
// RUN:   --weft-order-state --weft-emit-entries --split-input-file \
// RUN:   --verify-diagnostics

// expected-note @below {{the name is taken by this}}
func.func private @clash_run()

graph.def @clash {
  graph.constant @c = dense<1> : tensor<i32>
  // expected-error @below {{the function 'clash_run' would have the name of another symbol; rename the graph or the entry}}
  graph.entry @run fetches [@c]
}

// -----

graph.def @misfit {
  graph.placeholder @t : tensor<3xi32>
  graph.stage @f(%x) -> i32 {
    %0 = arith.index_cast %x : index to i32
    graph.yield %0 : i32
  }
  // expected-error @below {{'out' gets the shape [3], which does not fit tensor<4xi32>}}
  graph.realize @out = @f[dim(@t, 0)] : tensor<4xi32>
  graph.entry @run fetches [@out]
}

// -----

graph.def @too_long {
  graph.stage @f(%x) -> i32 {
    %0 = arith.index_cast %x : index to i32
    graph.yield %0 : i32
  }
  // expected-error @below {{the shape [100000000000000] of 'out' is too large: no extent may exceed 2^44}}
  graph.realize @out = @f[100000000000000] : tensor<100000000000000xi32>
  graph.entry @run fetches [@out]
}

// -----

graph.def @divisor {
  graph.placeholder @n : tensor<i32>
  graph.stage @f(%x) -> i32 {
    %0 = arith.index_cast %x : index to i32
    graph.yield %0 : i32
  }
  // expected-error @below {{this extent divides by something that may not be positive}}
  graph.realize @out = @f[8 floordiv value(@n)] : tensor<?xi32>
  graph.entry @run fetches [@out]
}
