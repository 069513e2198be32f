// RUN: weft-opt %s --split-input-file --verify-diagnostics

graph.def @g {
  graph.placeholder @in : tensor<?xf32>
  graph.stage @f(%x) -> f32 {
    %v = graph.at @in[%x] : f32
    // expected-error @below {{the text has a stray brace}}
    graph.print "a { b" (%v : f32)
    graph.yield %v : f32
  }
}

// -----

graph.def @g {
  graph.placeholder @in : tensor<?xf32>
  graph.stage @f(%x) -> f32 {
    %v = graph.at @in[%x] : f32
    // expected-error @below {{for 0 values, but there are 1}}
    graph.print "none" (%v : f32)
    graph.yield %v : f32
  }
}

// -----

graph.def @g {
  graph.placeholder @in : tensor<?xf32>
  graph.stage @f(%x) -> f32 {
    %v = graph.at @in[%x] : f32
    // expected-error @below {{the text has a control character}}
    graph.print "a\00b"
    graph.yield %v : f32
  }
}

// -----

graph.def @g {
  graph.placeholder @in : tensor<?xf32>
  graph.stage @f(%x) -> f32 {
    %v = graph.at @in[%x] : f32
    // expected-error @below {{must be an identifier of C}}
    %r = graph.extern "a b"(%v : f32) : f32
    graph.yield %r : f32
  }
}

// -----

graph.def @g {
  graph.placeholder @in : tensor<?xf32>
  graph.stage @f(%x) -> f32 {
    %v = graph.at @in[%x] : f32
    // expected-error @below {{must yield just the results of its 'graph.extern'}}
    %r = graph.extern "f"(%v : f32) : f32
    graph.yield %v : f32
  }
}

// -----

graph.def @g {
  graph.placeholder @in : tensor<?xf32>
  graph.stage @f(%x) -> f32 {
    %v = graph.at @in[%x] : f32
    %w = arith.negf %v : f32
    // expected-error @below {{two reads of one value of one node}}
    %r = graph.extern "f"(%v to %w : f32) : f32
    graph.yield %r : f32
  }
}

// -----

graph.def @g {
  graph.placeholder @in : tensor<?xf32>
  graph.stage @f(%x) -> f32 {
    %v = graph.at @in[%x] : f32
    // expected-error @below {{computes nothing but the subscripts}}
    graph.print "here"
    %r = graph.extern "f"() : f32
    graph.yield %r : f32
  }
}

// -----

graph.def @g {
  graph.placeholder @in : tensor<?xf32>
  graph.stage @f(%x) -> f32 {
    %v = graph.at @in[%x] : f32
    %r = graph.extern "f"(%v : f32) : f32
    graph.yield %r : f32
  }
  // expected-error @below {{an extern stage cannot be updated}}
  graph.update @u of @f(%x) {
    %v = graph.at @in[%x] : f32
    graph.store %v into [%x] : f32
  }
}
