// RUN: weft-opt %s --weft-relax-schedule --split-input-file \
// RUN:   --verify-diagnostics | FileCheck %s

// CHECK-LABEL: graph.def @level_is_gone
// CHECK-NOT: @unused
// CHECK: schedule.stage @p
// CHECK-NEXT: schedule.compute_root
// CHECK-NEXT: schedule.vectorize x by 4
// CHECK-NEXT: }
graph.def @level_is_gone {
  graph.stage @p(%x) -> i32 {
    %0 = arith.index_cast %x : index to i32
    graph.yield %0 : i32
  }
  graph.stage @unused(%x) -> i32 {
    %0 = graph.at @p[%x] : i32
    graph.yield %0 : i32
  }
  graph.stage @f(%x) -> i32 {
    %0 = graph.at @p[%x] : i32
    graph.yield %0 : i32
  }
  graph.realize @out = @f[8] : tensor<8xi32>
}

schedule.def @s for @level_is_gone {
  schedule.stage @p {
    // expected-remark @below {{without the stages that this run omits, 'compute_at' of 'p' becomes root}}
    schedule.compute_at @unused x
    schedule.vectorize x by 4
    // expected-remark @below {{'store_in' of 'p' lapses}}
    schedule.store_in stack
  }
}

// -----

// CHECK-LABEL: graph.def @partner_is_gone
// CHECK: schedule.def
// CHECK-NEXT: schedule.stage @f
// CHECK-NEXT: schedule.parallel x
// CHECK-NEXT: }
// CHECK-NEXT: }
graph.def @partner_is_gone {
  graph.stage @unused(%x) -> i32 {
    %0 = arith.index_cast %x : index to i32
    graph.yield %0 : i32
  }
  graph.stage @f(%x) -> i32 {
    %0 = arith.index_cast %x : index to i32
    graph.yield %0 : i32
  }
  graph.realize @out = @f[8] : tensor<8xi32>
}

schedule.def @s for @partner_is_gone {
  // expected-remark @below {{nothing reads 'unused' in this run, so its directives lapse}}
  schedule.stage @unused {
    schedule.compute_root
    schedule.parallel x
  }
  schedule.stage @f {
    schedule.parallel x
    // expected-remark @below {{without the stages that this run omits, 'compute_with' of 'f' lapses}}
    schedule.compute_with @unused x
  }
}

// -----

// CHECK-LABEL: graph.def @unchanged
// CHECK: graph.stage @p
// CHECK: schedule.compute_at @f x
graph.def @unchanged {
  graph.stage @p(%x) -> i32 {
    %0 = arith.index_cast %x : index to i32
    graph.yield %0 : i32
  }
  graph.stage @f(%x) -> i32 {
    %0 = graph.at @p[%x] : i32
    graph.yield %0 : i32
  }
  graph.realize @out = @f[8] : tensor<8xi32>
}

schedule.def @s for @unchanged {
  schedule.stage @p {
    schedule.compute_at @f x
  }
}
