// RUN: weft-opt %s --weft-inline-calls --split-input-file --verify-diagnostics=only-expected

graph.def @callee {
  graph.placeholder @p : tensor<i32>
}
graph.def @main {
  graph.placeholder @input : tensor<i32>
  // expected-error @below {{no graph named 'calle'}}
  graph.call @c = @calle(@p = @input) -> (@p : tensor<i32>)
}

// -----

graph.def @callee {
  graph.placeholder @p : tensor<i32>
}
graph.def @main {
  graph.placeholder @input : tensor<i32>
  // expected-error @below {{'main' would call itself}}
  graph.call @c = @main(@input = @input) -> (@input : tensor<i32>)
}

// -----

graph.def @callee {
  graph.placeholder @p : tensor<i32>
}
graph.def @main {
  graph.placeholder @input : tensor<i32>
  // expected-error @below {{the callee's 'p' is not bound, and has no default}}
  graph.call @c = @callee() -> (@p : tensor<i32>)
}

// -----

graph.def @callee {
  graph.placeholder @p : tensor<i32>
}
graph.def @main {
  graph.placeholder @input : tensor<i32>
  // expected-error @below {{'p' is bound twice}}
  graph.call @c = @callee(@p = @input, @p = @input) -> (@p : tensor<i32>)
}

// -----

graph.def @callee {
  graph.variable @v : tensor<i32>
}
graph.def @main {
  graph.placeholder @input : tensor<i32>
  // expected-error @below {{the callee's 'v' is a variable}}
  graph.call @c = @callee() -> (@v : tensor<i32>)
}

// -----

graph.def @callee {
  graph.constant @k = dense<1> : tensor<i32>
}
graph.def @main {
  graph.placeholder @input : tensor<i32>
  // expected-error @below {{the callee's 'k' is no placeholder}}
  graph.call @c = @callee(@k = @input) -> (@k : tensor<i32>)
}

// -----

graph.def @callee {
  graph.placeholder @p : tensor<i32>
  graph.pad @s() = @p edge
}
graph.def @main {
  graph.placeholder @input : tensor<i32>
  // expected-error @below {{the callee's 's' is no tensor node}}
  graph.call @c = @callee(@p = @input) -> (@s : tensor<i32>)
}

// -----

graph.def @callee {
  graph.placeholder @p : tensor<i32>
}
graph.def @main {
  graph.placeholder @input : tensor<i32>
  graph.placeholder @"c/p" : tensor<i32>
  // expected-error @below {{this needs the name 'c/p'}}
  graph.call @c = @callee(@p = @input) -> (@p : tensor<i32>)
}

// -----

graph.def @callee {
  graph.placeholder @p : tensor<i32>
}
graph.def @main {
  graph.placeholder @input : tensor<i32>
  // expected-error @below {{a loop needs 'steps', 'until' or both}}
  graph.iterate @c = @callee() carry (@p = @input then @p : tensor<i32>)
}
