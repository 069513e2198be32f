// RUN: weft-opt %s --split-input-file --weft-expand-gradients --verify-diagnostics

graph.def @integer {
  // expected-note @+1 {{declared here}}
  graph.placeholder @n : tensor<i32>
  graph.placeholder @x : tensor<f32>
  // expected-error @+1 {{'n' has elements of 'i32', and only floats have gradients}}
  graph.gradient @d = @x for @n : tensor<i32>
}

// -----

graph.def @vector {
  // expected-note @+1 {{declared here}}
  graph.placeholder @x : tensor<3xf32>
  // expected-error @+1 {{'x' is no scalar; sum it, or give the gradient a cotangent}}
  graph.gradient @d = @x for @x : tensor<3xf32>
}

// -----

graph.def @unrelated {
  graph.placeholder @x : tensor<f32>
  graph.placeholder @y : tensor<f32>
  // expected-error @+2 {{there is no gradient of 'y' for 'x': it does not depend on that}}
  // expected-note @+1 {{'or_zero' gives zeros instead}}
  graph.gradient @d = @y for @x : tensor<f32>
}

// -----

graph.def @accumulated {
  graph.placeholder @x : tensor<f32>
  graph.variable @v : tensor<f32>
  // expected-error @+1 {{no gradient passes through 'sum', as its value depends on what a run assigns}}
  graph.assign_add @sum(@v, @x)
  graph.gradient @d = @sum for @x : tensor<f32>
}

// -----

graph.def @fed {
  graph.placeholder @x : tensor<f32>
  graph.stage @f() -> f32 {
    %v = graph.at @x[] : f32
    graph.yield %v : f32
  }
  // expected-error @+1 {{a run cannot feed 'y' and need a gradient of 'y' that passes through it}}
  graph.realize @y = @f[] : tensor<f32>
  graph.gradient @d = @y for @x : tensor<f32>
  graph.entry @run feeds [@x, @y] fetches [@d]
}

// -----

graph.def @bits {
  graph.placeholder @x : tensor<f32>
  graph.stage @f() -> f32 {
    %v = graph.at @x[] : f32
    %bits = arith.bitcast %v : f32 to i32
    %twice = arith.addi %bits, %bits : i32
    // expected-error @+1 {{this makes a float from the bits of another}}
    %w = arith.bitcast %twice : i32 to f32
    %sum = arith.addf %v, %w : f32
    graph.yield %sum : f32
  }
  graph.realize @y = @f[] : tensor<f32>
  graph.gradient @d = @y for @x : tensor<f32>
}

// -----

graph.def @inner_loop {
  graph.placeholder @x : tensor<4xf32>
  graph.stage @f(%i) -> f32 {
    %v = graph.at @x[%i] : f32
    graph.yield %v : f32
  }
  graph.update @u of @f() over (%i = 0 to 4) {
    %zero = arith.constant 0 : index
    %one = arith.constant 1 : index
    %start = graph.at @f[%i] : f32
    %all = scf.for %j = %zero to %i step %one iter_args(%sum = %start) -> f32 {
      // expected-error @+1 {{no gradient passes through a loop that reads 'f' while it is updated}}
      %v = graph.at @f[%j] : f32
      %next = arith.addf %sum, %v : f32
      scf.yield %next : f32
    }
    graph.store %all into [%i] : f32
  }
  graph.realize @y = @f[4] : tensor<4xf32>
  graph.gradient @d = @y for @x cotangent @x : tensor<4xf32>
}
