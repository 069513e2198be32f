// RUN: weft-opt %s --weft-expand-variables --weft-select-schedule \
// RUN:   --weft-prune-to-entries --weft-order-state --split-input-file \
// RUN:   | FileCheck %s --implicit-check-not=after --implicit-check-not=group

// CHECK-LABEL: graph.def @"reads/run"
// CHECK:      graph.alias @"v/read" = @v
// CHECK-NEXT: graph.alias @first = @one
// CHECK-NEXT: graph.alias @second = @two
// CHECK-NEXT: graph.alias @start = @v
// CHECK-NEXT: graph.alias @early = @first
// CHECK-NEXT: graph.alias @late = @second
// CHECK-NEXT: graph.alias @final = @second
// CHECK-NEXT: graph.entry @run feeds []
// CHECK-SAME:   fetches [@"v/read", @start, @early, @late, @final]
// CHECK-SAME:   commits [@v = @second]
graph.def @reads {
  graph.constant @one = dense<1> : tensor<i32>
  graph.constant @two = dense<2> : tensor<i32> after [@one]
  graph.variable @v : tensor<i32>
  graph.assign @first(@v, @one)
  graph.assign @second(@v, @two)
  graph.group @both after [@second, @first]
  graph.read @start = @v after [@two]
  graph.read @early = @v after [@first]
  graph.read @late = @v after [@both]
  graph.read @final = @v last
  graph.entry @run fetches [@v, @start, @both, @early, @late, @final]
}

// -----

// `@a` waits for `@b`. It then runs before `@c`, although the group that it
// waits through is declared after `@c`.
// CHECK-LABEL: graph.def @"order/run"
// CHECK:      graph.stage @"a/result"
// CHECK-NEXT:   graph.at @b[]
// CHECK:      graph.alias @"v/start" = @v
// CHECK-NEXT: graph.stage @"b/result"
// CHECK-NEXT:   graph.at @"v/start"[]
// CHECK:      graph.stage @"c/result"
// CHECK-NEXT:   %[[OLD:.*]] = graph.at @a[]
// CHECK-NEXT:   %[[ONE:.*]] = graph.at @one[]
// CHECK-NEXT:   arith.subi %[[OLD]], %[[ONE]]
// CHECK:      fetches [@c, @a] commits [@v = @c]
graph.def @order {
  graph.constant @one = dense<1> : tensor<ui8>
  graph.variable @v : tensor<ui8>
  graph.assign_add @a(@v, @one) after [@waited]
  graph.assign_add @b(@v, @one)
  graph.assign_sub @c(@v, @one)
  graph.group @waited after [@b]
  graph.entry @run fetches [@c, @a]
}

// -----

// A dynamic operand passes through an alias, which checks its shape.
// CHECK-LABEL: graph.def @"dynamic/run"
// CHECK:      graph.alias @"add/operand" = @delta : tensor<2x3xf32>
// CHECK-NEXT: graph.stage @"add/result"(%d0, %d1) -> f32
// CHECK-NEXT:   %[[OLD:.*]] = graph.at @"v/start"[%d0, %d1]
// CHECK-NEXT:   %[[DELTA:.*]] = graph.at @"add/operand"[%d0, %d1]
// CHECK-NEXT:   arith.addf %[[OLD]], %[[DELTA]]
// CHECK:      graph.realize @add = @"add/result"[2, 3] : tensor<2x3xf32>
// CHECK:      schedule.stage @"add/result"
// CHECK-NEXT:   schedule.vectorize d1 by {{[0-9]+}} tail guard
graph.def @dynamic {
  graph.placeholder @delta : tensor<?x3xf32>
  graph.variable @v : tensor<2x3xf32>
  graph.assign_add @add(@v, @delta)
  graph.entry @run fetches [@add]
}

// -----

// A `last` read triggers nothing.
// CHECK-LABEL: graph.def @"untouched/run"
// CHECK: graph.alias @final = @v
// CHECK: fetches [@final] commits []
graph.def @untouched {
  graph.variable @v : tensor<i32>
  graph.assign_add @double(@v, @v)
  graph.read @final = @v last
  graph.entry @run fetches [@final]
}
