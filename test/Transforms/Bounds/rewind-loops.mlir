// RUN: weft-opt %s --weft-prune-to-entries --weft-order-state \
// RUN:   --weft-emit-entries --weft-limit-regions --weft-order-realizations \
// RUN:   --weft-materialize-loops --weft-infer-bounds --weft-rewind-loops \
// RUN:   --split-input-file | FileCheck %s

// The first point of @f needs five of @p, so four come before it.
// CHECK-LABEL: nest.entry @chain_run(
// CHECK: nest.store "q"
// CHECK: scf.if
// CHECK: nest.store "f"
// CHECK: owner = "f", warm_up = 4 :
graph.def @chain {
  graph.stage @p(%x) -> i32 {
    %0 = arith.index_cast %x : index to i32
    graph.yield %0 : i32
  }
  graph.stage @q(%x) -> i32 {
    %0 = graph.at @p[%x - 1] : i32
    %1 = graph.at @p[%x + 1] : i32
    %2 = arith.addi %0, %1 : i32
    graph.yield %2 : i32
  }
  graph.stage @f(%x) -> i32 {
    %0 = graph.at @q[%x - 1] : i32
    %1 = graph.at @q[%x + 1] : i32
    %2 = arith.addi %0, %1 : i32
    graph.yield %2 : i32
  }
  graph.realize @out = @f[32] : tensor<32xi32>
  graph.entry @run fetches [@out]
}

schedule.def @s for @chain {
  schedule.stage @p {
    schedule.store_root
    schedule.compute_at @f x
  }
  schedule.stage @q {
    schedule.store_root
    schedule.compute_at @f x
  }
}

// -----

// CHECK-LABEL: nest.entry @not_sliding_run(
// CHECK-NOT: warm_up
graph.def @not_sliding {
  graph.stage @p(%x) -> i32 {
    %0 = arith.index_cast %x : index to i32
    graph.yield %0 : i32
  }
  graph.stage @f(%x) -> i32 {
    %0 = graph.at @p[%x - 1] : i32
    %1 = graph.at @p[%x + 1] : i32
    %2 = arith.addi %0, %1 : i32
    graph.yield %2 : i32
  }
  graph.realize @out = @f[32] : tensor<32xi32>
  graph.entry @run fetches [@out]
}

schedule.def @s for @not_sliding {
  schedule.stage @p {
    schedule.compute_at @f x
  }
}

// -----

// CHECK-LABEL: nest.entry @unsteady_run(
// CHECK-NOT: warm_up
graph.def @unsteady {
  graph.stage @p(%x) -> i32 {
    %0 = arith.index_cast %x : index to i32
    graph.yield %0 : i32
  }
  graph.stage @f(%x) -> i32 {
    %0 = graph.at @p[%x mod 8] : i32
    %1 = graph.at @p[%x mod 8 + 4] : i32
    %2 = arith.addi %0, %1 : i32
    graph.yield %2 : i32
  }
  graph.realize @out = @f[32] : tensor<32xi32>
  graph.entry @run fetches [@out]
}

schedule.def @s for @unsteady {
  schedule.stage @p {
    schedule.store_root
    schedule.compute_at @f x
  }
}
