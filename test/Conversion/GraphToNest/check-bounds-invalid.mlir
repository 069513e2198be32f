// RUN: weft-opt %s --weft-prune-to-entries --weft-order-state \
// RUN:   --weft-emit-entries --weft-check-bounds --split-input-file \
// RUN:   --verify-diagnostics

graph.def @stencil {
  // expected-note @below {{realize a smaller window, or read this tensor through a 'graph.pad'}}
  graph.placeholder @t : tensor<4xi32>
  graph.stage @f(%x) -> i32 {
    // expected-error @below {{'t' is read out of bounds: 'f' needs the region [-1 to 3], but it has [0 to 4]}}
    %0 = graph.at @t[%x - 1] : i32
    graph.yield %0 : i32
  }
  graph.realize @out = @f[4] : tensor<4xi32>
  graph.entry @run fetches [@out]
}

schedule.def @s for @stencil {
}

// -----

// The region of a stage includes what its updates touch.
graph.def @touched_by_update {
  // expected-note @below {{realize a smaller window, or read this tensor through a 'graph.pad'}}
  graph.placeholder @t : tensor<4xi32>
  graph.stage @f(%x) -> i32 {
    // expected-error @below {{'f' needs the region [0 to 10], but it has [0 to 4]}}
    %0 = graph.at @t[%x] : i32
    graph.yield %0 : i32
  }
  graph.update @u of @f() {
    %0 = graph.at @f[9] : i32
    graph.store %0 into [0] : i32
  }
  graph.realize @out = @f[4] : tensor<4xi32>
  graph.entry @run fetches [@out]
}

schedule.def @s for @touched_by_update {
}

// -----

graph.def @unbounded_subscript {
  graph.placeholder @keys : tensor<4xi64>
  // expected-note @below {{a stage is computed over every point that might be read; clamp the subscript}}
  graph.stage @p(%x) -> i64 {
    %0 = arith.index_cast %x : index to i64
    graph.yield %0 : i64
  }
  graph.stage @f(%x) -> i64 {
    %0 = graph.at @keys[%x] : i64
    %1 = arith.index_cast %0 : i64 to index
    // expected-error @below {{subscript 0 of 'p' cannot be bounded}}
    %2 = graph.at @p[%1] : i64
    graph.yield %2 : i64
  }
  graph.realize @out = @f[4] : tensor<4xi64>
  graph.entry @run fetches [@out]
}

schedule.def @s for @unbounded_subscript {
}

// -----

graph.def @distant_coordinates {
  // expected-error @below {{the coordinates of 'p' overflow: they must stay within 2^60 of zero}}
  graph.stage @p(%x) -> i32 {
    %0 = arith.index_cast %x : index to i32
    graph.yield %0 : i32
  }
  graph.stage @f(%x) -> i32 {
    %0 = graph.at @p[%x + 2305843009213693952] : i32
    graph.yield %0 : i32
  }
  graph.realize @out = @f[4] : tensor<4xi32>
  graph.entry @run fetches [@out]
}

schedule.def @s for @distant_coordinates {
}

// -----

graph.def @shaped {
  // expected-note @below {{realize a smaller window}}
  graph.stage @f(%x) -> i32 attributes {graph.shape = [#graph.extent<4>]} {
    %0 = arith.constant 0 : i32
    graph.yield %0 : i32
  }
  graph.update @u of @f() over (%k = 0 to 5) {
    %0 = arith.constant 1 : i32
    // expected-error @below {{'f' is used out of bounds: 'u' needs the region [0 to 5], but it has [0 to 4]}}
    graph.store %0 into [%k] : i32
  }
  graph.realize @out = @f[4] : tensor<4xi32>
  graph.entry @run fetches [@out]
}

schedule.def @s for @shaped {
}

// -----

graph.def @wrong_rank {
  // expected-error @below {{'graph.shape' must list a #graph.extent for each dimension}}
  graph.stage @f(%x) -> i32 attributes {graph.shape = []} {
    %0 = arith.constant 0 : i32
    graph.yield %0 : i32
  }
}
