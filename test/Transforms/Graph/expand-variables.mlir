// RUN: weft-opt %s --weft-expand-variables --split-input-file | FileCheck %s

// CHECK-LABEL: graph.def @layout attributes {state_bytes = 384 : i64}
// CHECK-NEXT: @flag : tensor<i1> {offset = 0 : i64}
// CHECK-NEXT: @weights : tensor<17xf32> {offset = 128 : i64}
// CHECK-NEXT: @empty : tensor<0xf64> {offset = 320 : i64}
graph.def @layout {
  graph.variable @flag : tensor<i1>
  graph.variable @weights : tensor<17xf32>
  graph.variable @empty : tensor<0xf64>
}

// -----

// Uses of the value share one read. Uses of the variable itself stay.
// CHECK-LABEL: graph.def @direct
// CHECK:      graph.read @"v/read" = @v
// CHECK-NEXT: graph.pad @p(x) = @"v/read" edge
// CHECK:        graph.dim @v[0]
// CHECK-NEXT:   graph.at @"v/read"
// CHECK:      graph.assign_add @double(@v, @"v/read") after [@v]
// CHECK-NEXT: graph.placeholder @t : tensor<2xf32> default @"v/read"
// CHECK-NEXT: graph.entry @run feeds [@v] fetches [@"v/read"]
// CHECK:      schedule.cache @"v/read"(x) as @tile
// CHECK-NEXT: schedule.prefetch @"v/read"
graph.def @direct {
  graph.variable @v : tensor<2xf32>
  graph.pad @p(x) = @v edge
  graph.stage @f(%x) -> f32 {
    %n = graph.dim @v[0]
    %v = graph.at @v[%n - %x] : f32
    graph.yield %v : f32
  }
  graph.assign_add @double(@v, @v) after [@v]
  graph.placeholder @t : tensor<2xf32> default @v
  graph.entry @run feeds [@v] fetches [@v]
}
schedule.def @s for @direct {
  schedule.stage @f {
    schedule.cache @v(x) as @tile
    schedule.prefetch @v at x by 1
  }
}

// -----

// Generated names avoid those of nodes and of derived stages.
// CHECK-LABEL: graph.def @names
// CHECK:      graph.read @"v/read_1" = @v
// CHECK:      graph.assign @"v/Assign_1"(@v, @"v/Assign")
// CHECK-NEXT: graph.assign @"w/Assign"(@w, @"v/Assign")
// CHECK-NEXT: graph.group @all after [@"v/Assign_1", @"w/Assign"]
// CHECK-NEXT: graph.assign @"w/Assign_1"(@w, @"v/Assign")
// CHECK-NEXT: graph.group @some after [@"w/Assign_1"]
graph.def @names {
  graph.constant @"v/Assign" = dense<1> : tensor<i32>
  graph.variable @v : tensor<i32> = @"v/Assign"
  graph.variable @w : tensor<i32> = @"v/Assign"
  graph.variable @bare : tensor<i32>
  graph.pad @p() = @v edge
  graph.initializer @all
  graph.initializer @some for [@w]
}
schedule.def @s for @names {
  schedule.stage @p {
    schedule.cache @w() as @"v/read"
  }
}

// -----

// `@init` copies what depends on `@v`, and the stages that the copies read. It
// shares `@one`. `@only_w` does not initialize `@v`, so it copies nothing.
// CHECK-LABEL: graph.def @chained
// CHECK:      graph.read @"init/v/read" = @v after [@"v/Assign"]
// CHECK-NEXT: graph.pad @"init/step"() = @one edge
// CHECK-NEXT: graph.stage @"init/sum"()
// CHECK-NEXT:   graph.at @"init/v/read"[]
// CHECK:      graph.update @"init/add" of @"init/sum"()
// CHECK-NEXT:   graph.at @"init/sum"[]
// CHECK-NEXT:   graph.at @"init/step"[]
// CHECK:      graph.realize @"init/next" = @"init/sum"[] {{.*}}graph.copy_of = @next
// CHECK-NEXT: graph.alias @"init/given" = @"init/next" {{.*}}graph.copy_of = @given
// CHECK-NEXT: graph.assign @"v/Assign"(@v, @one)
// CHECK-NEXT: graph.assign @"w/Assign"(@w, @"init/given")
// CHECK-NEXT: graph.group @init
// CHECK-NEXT: graph.assign @"w/Assign_1"(@w, @given)
// CHECK-NEXT: graph.group @only_w
// CHECK:      schedule.stage @"init/step" {
// CHECK-NEXT:   schedule.compute_root
graph.def @chained {
  graph.constant @one = dense<1> : tensor<i32>
  graph.variable @v : tensor<i32> = @one
  graph.variable @w : tensor<i32> = @given
  graph.pad @step() = @one edge
  graph.stage @sum() -> i32 {
    %v = graph.at @v[] : i32
    graph.yield %v : i32
  }
  graph.update @add of @sum() over (%i = 0 to 3) {
    %old = graph.at @sum[] : i32
    %step = graph.at @step[] : i32
    %new = arith.addi %old, %step : i32
    graph.store %new into [] : i32
  }
  graph.realize @next = @sum[] : tensor<i32>
  graph.placeholder @given : tensor<i32> default @next
  graph.initializer @init
  graph.initializer @only_w for [@w]
}
schedule.def @s for @chained {
  schedule.stage @step {
    schedule.compute_at @add i
  }
}

// -----

// An initial value may use its own variable's shape.
// CHECK-LABEL: graph.def @zeros_like
// CHECK: graph.assign @"v/Assign"(@v, @zeros)
graph.def @zeros_like {
  graph.variable @v : tensor<2xi32> = @zeros
  graph.stage @zero(%x) -> i32 {
    %zero = arith.constant 0 : i32
    graph.yield %zero : i32
  }
  graph.realize @zeros = @zero[dim(@v, 0)] : tensor<?xi32>
  graph.initializer @init
}
