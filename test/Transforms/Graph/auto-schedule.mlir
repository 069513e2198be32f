// RUN: weft-opt %s --weft-select-schedule --weft-auto-schedule \
// RUN:   --split-input-file | FileCheck %s

// The pad is inlined, and so is `@scaled`, which is read once and pointwise.
// `@rows` is read twice. The loop over colors is too short to be parallel.
// CHECK-LABEL: schedule.def @auto for @stencil
// CHECK-NEXT:    schedule.stage @rows {
// CHECK-NEXT:      schedule.compute_root
// CHECK-NEXT:      schedule.vectorize x by native
// CHECK-NEXT:      schedule.parallel y
// CHECK-NEXT:    }
// CHECK-NEXT:    schedule.stage @result {
// CHECK-NEXT:      schedule.compute_root
// CHECK-NEXT:      schedule.vectorize x by native
// CHECK-NEXT:      schedule.parallel y
// CHECK-NEXT:    }
// CHECK-NEXT:  }
graph.def @stencil {
  graph.placeholder @in : tensor<3x?x?xf32>
  graph.pad @edge(c, y, x) = @in edge
  graph.stage @rows(%c, %y, %x) -> f32 {
    %l = graph.at @edge[%c, %y, %x - 1] : f32
    %r = graph.at @edge[%c, %y, %x + 1] : f32
    %s = arith.addf %l, %r : f32
    graph.yield %s : f32
  }
  graph.stage @scaled(%c, %y, %x) -> f32 {
    %u = graph.at @rows[%c, %y - 1, %x] : f32
    %d = graph.at @rows[%c, %y + 1, %x] : f32
    %s = arith.addf %u, %d : f32
    %quarter = arith.constant 0.25 : f32
    %mean = arith.mulf %s, %quarter : f32
    graph.yield %mean : f32
  }
  graph.stage @result(%c, %y, %x) -> f32 {
    %v = graph.at @scaled[%c, %y, %x] : f32
    graph.yield %v : f32
  }
  graph.realize @out = @result[3, dim(@in, 1), dim(@in, 2)] : tensor<3x?x?xf32>
}

// -----

// Only the update has enough work for threads, and only over its pure loop.
// It gets no tile: a transposed copy does not pay for elements read once.
// CHECK-LABEL: schedule.def @auto for @reduction
// CHECK-NEXT:    schedule.stage @sum {
// CHECK-NEXT:      schedule.compute_root
// CHECK-NEXT:      schedule.vectorize x by native
// CHECK-NEXT:    }
// CHECK-NEXT:    schedule.stage @add {
// CHECK-NEXT:      schedule.vectorize x by native
// CHECK-NEXT:      schedule.parallel x
// CHECK-NEXT:    }
// CHECK-NEXT:  }
graph.def @reduction {
  graph.placeholder @in : tensor<?x?xf32> estimate [64, 10000]
  graph.stage @sum(%x) -> f32 {
    %zero = arith.constant 0.0 : f32
    graph.yield %zero : f32
  }
  graph.update @add of @sum(%x) over (%k = 0 to dim(@in, 1)) {
    %old = graph.at @sum[%x] : f32
    %term = graph.at @in[%x, %k] : f32
    %new = arith.addf %old, %term : f32
    graph.store %new into [%x] : f32
  }
  graph.realize @out = @sum[dim(@in, 0)] : tensor<?xf32>
}

// -----

// A realized pad is not inlined, and a short loop stays scalar.
// CHECK-LABEL: schedule.def @auto for @tiny
// CHECK-NEXT:    schedule.stage @p {
// CHECK-NEXT:      schedule.compute_root
// CHECK-NEXT:    }
graph.def @tiny {
  graph.placeholder @in : tensor<2xf32>
  graph.pad @p(x) = @in wrap
  graph.realize @out = @p[4] : tensor<4xf32>
}

// -----

// CHECK-LABEL: schedule.def @mine for @scheduled {
// CHECK-NEXT:  }
graph.def @scheduled {
  graph.placeholder @in : tensor<2xf32>
  graph.pad @p(x) = @in wrap
  graph.realize @out = @p[4096] : tensor<4096xf32>
}
schedule.def @mine for @scheduled {
}
