// RUN: weft-opt %s --weft-expand-variables --weft-select-schedule \
// RUN:   --weft-prune-to-entries --split-input-file --verify-diagnostics \
// RUN:   | FileCheck %s

graph.def @g fastmath<contract> {
  graph.constant @one = dense<1> : tensor<i32>
  graph.placeholder @unused : tensor<?xf32> estimate [8]
  graph.placeholder @step : tensor<i32> default @one
  graph.variable @v : tensor<i32> = @one
  graph.assign @set(@v, @step)
  graph.read @r = @v after [@set]

  // CHECK-LABEL: graph.def @"g/implicit" fastmath<contract>
  // CHECK-SAME:    source_name = "g", state_bytes = 128
  // CHECK-NEXT:  graph.placeholder @step : tensor<i32>{{$}}
  // CHECK-NEXT:  graph.variable @v : tensor<i32> {offset = 0 : i64}
  // CHECK-NEXT:  graph.assign @set
  // CHECK-NEXT:  graph.read @r
  // CHECK-NEXT:  graph.entry @implicit feeds [@step] fetches [@r]
  // CHECK:       schedule.def @auto for @"g/implicit"
  graph.entry @implicit fetches [@r]

  // CHECK-LABEL: graph.def @"g/default"
  // CHECK-NEXT:  graph.constant @one
  // CHECK-NEXT:  graph.placeholder @unused : tensor<?xf32> estimate [8]
  // CHECK-NEXT:  graph.alias @step = @one : tensor<i32>
  // CHECK-NEXT:  graph.entry @default feeds [@unused] fetches [@step]
  graph.entry @default feeds [@unused] fetches [@step]

  // CHECK-LABEL: graph.def @"g/cut"
  // CHECK-NEXT:  graph.variable @v
  // CHECK-NEXT:  graph.placeholder @set : tensor<i32>
  // CHECK-NEXT:  graph.read @r = @v after [@set]
  // CHECK-NEXT:  graph.entry @cut feeds [@set, @v] fetches [@r]
  graph.entry @cut feeds [@set, @v] fetches [@r]
}
// CHECK-NOT: graph.def @g

// -----

// Feeding a node feeds an initializer's copy of it.
// CHECK-LABEL: graph.def @"copies/run"
// CHECK:      graph.placeholder @given : tensor<i32>
// CHECK-NEXT: graph.alias @"init/given" = @given : tensor<i32>{{$}}
// CHECK:      graph.entry @run feeds [@given]
graph.def @copies {
  graph.constant @one = dense<1> : tensor<i32>
  graph.variable @v : tensor<i32> = @one
  graph.variable @w : tensor<i32> = @given
  graph.placeholder @given : tensor<i32> default @v
  graph.initializer @init
  graph.entry @run fetches [@init]
}

// -----

// expected-warning @below {{the graph 'idle' has no entry, so nothing is compiled}}
graph.def @idle {
}
// CHECK-NOT: @idle

// -----

graph.def @levels {
  graph.placeholder @in : tensor<?xf32>
  graph.placeholder @other : tensor<?xf32>
  graph.pad @a(x) = @in edge
  graph.pad @b(x) = @in edge
  graph.pad @c(x) = @in edge
  graph.pad @d(x) = @in edge
  graph.stage @kept(%x) -> f32 {
    %a = graph.at @a[%x] : f32
    %b = graph.at @b[%x] : f32
    %d = graph.at @d[%x] : f32
    graph.yield %a : f32
  }
  graph.stage @serial(%x) -> f32 {
    %c = graph.at @c[%x] : f32
    graph.yield %c : f32
  }
  graph.pad @gone(x) = @other edge
  graph.realize @out = @kept[4] : tensor<4xf32>
  graph.realize @second = @serial[4] : tensor<4xf32>
  graph.realize @unfetched = @d[4] : tensor<4xf32>
  graph.entry @run fetches [@out, @second]
}

// CHECK-LABEL: schedule.def @s for @"levels/run" {
schedule.def @s for @levels {
  // CHECK-NEXT: schedule.order {{\[}}[@a], [@kept]]
  schedule.order [[@a], [@gone, @kept], [@gone_copy]]

  schedule.stage @gone {
    schedule.cache @other(x) as @gone_copy
  }
  schedule.stage @gone_copy {
    schedule.compute_root
  }

  // CHECK-NEXT: schedule.stage @kept {
  // CHECK-NEXT:   schedule.parallel x
  // CHECK-NEXT:   schedule.clone @a as @again
  // CHECK-NEXT: }
  // CHECK-NEXT: schedule.stage @again {
  // CHECK-NEXT:   schedule.compute_at @kept x
  // CHECK-NEXT: }
  schedule.stage @kept {
    schedule.parallel x
    schedule.clone @a as @again
    // expected-remark @below {{this run does not need 'gone', so 'compute_with' of 'kept' lapses}}
    schedule.compute_with @gone x
    // expected-remark @below {{'other', so 'prefetch' of 'kept' lapses}}
    schedule.prefetch @other at x by 1
    // expected-remark @below {{'other', so 'bound' of 'kept' lapses}}
    schedule.bound x = 0 to dim(@other, 0)
    // expected-remark @below {{'other', so 'specialize' of 'kept' lapses}}
    schedule.specialize dim(@other, 0) > 4
  }
  schedule.stage @again {
    schedule.compute_at @kept x
  }

  // CHECK-NEXT: schedule.stage @a {
  // CHECK-NEXT:   schedule.compute_root
  // CHECK-NEXT:   schedule.store_root
  // CHECK-NEXT: }
  schedule.stage @a {
    // expected-remark @below {{'compute_at' of 'a' becomes root}}
    schedule.compute_at @gone x
    // expected-remark @below {{'store_at' of 'a' becomes root}}
    schedule.store_at @kept x
    // expected-remark @below {{'hoist_storage' of 'a' lapses}}
    schedule.hoist_storage @gone x
    // expected-remark @below {{'fold_storage' of 'a' lapses}}
    schedule.fold_storage x by 2
  }

  // Storage at root would be shared by the threads of `@kept`.
  // CHECK-NEXT: schedule.stage @b {
  // CHECK-NEXT:   schedule.compute_at @kept x
  // CHECK-NEXT: }
  schedule.stage @b {
    schedule.compute_at @kept x
    // expected-remark @below {{'store_at' of 'b' lapses}}
    schedule.store_at @gone x
  }

  // CHECK-NEXT: schedule.stage @c {
  // CHECK-NEXT:   schedule.compute_at @serial x
  // CHECK-NEXT:   schedule.store_root
  // CHECK-NEXT: }
  schedule.stage @c {
    schedule.compute_at @serial x
    // expected-remark @below {{'store_at' of 'c' becomes root}}
    schedule.store_at @gone x
  }

  // `@d` was at root because it is realized, and stays there.
  // CHECK-NEXT: schedule.stage @d {
  // CHECK-NEXT:   schedule.compute_root
  // CHECK-NEXT:   schedule.vectorize x by 4
  schedule.stage @d {
    schedule.vectorize x by 4
  }
}
