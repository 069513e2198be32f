// RUN: weft-opt %s --split-input-file --verify-diagnostics

graph.def @numeric_loop {
  // expected-error @below {{'0' cannot name a loop}}
  graph.stage @f(%0) -> f32 {
  }
}

// -----

graph.def @dotted_loop {
  // expected-error @below {{'x.i' cannot name a loop}}
  graph.stage @f(%x.i) -> f32 {
  }
}

// -----

graph.def @hyphen {
  graph.placeholder @t : tensor<?xf32>
  graph.stage @f(%x) -> f32 {
    // expected-error @below {{'%x-1' is read as one name; to subtract, write '%x - 1'}}
    %v = graph.at @t[%x-1] : f32
    graph.yield %v : f32
  }
}

// -----

graph.def @sigil_in_pad {
  // expected-error @below {{expected a loop name, without '%'}}
  graph.pad @p(%x) = @t edge
}

// -----

graph.def @pad_mode {
  // expected-error @below {{expected 'edge', 'reflect', 'symmetric', 'wrap' or 'constant'}}
  graph.pad @p(x) = @t mirror
}

// -----

graph.def @extent_leaf {
  // expected-error @below {{expected an extent, made of integers}}
  graph.realize @r = @p[width] : tensor<?xf32>
}

// -----

graph.def @extent_divisor {
  // expected-error @below {{a divisor must be positive, but this is 0}}
  graph.realize @r = @p[dim(@t, 0) mod 0] : tensor<?xf32>
}

// -----

graph.def @extent_too_wide {
  // expected-error @below {{this integer does not fit in 64 bits}}
  graph.realize @r = @p[9223372036854775808] : tensor<?xf32>
}

// -----

graph.def @extent_too_deep {
  // expected-error @below {{an extent may have at most 256 terms}}
  graph.realize @r = @p[----------------------------------------------------------------------------------------------------------------------------------------------------------------------------------------------------------------------------------------------------------------1] : tensor<?xf32>
}
