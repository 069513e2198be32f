// RUN: weft-opt %s --weft-order-realizations --split-input-file | FileCheck \
// RUN:   %s

// Producers come first. Ties go by declaration, not by name.
// CHECK-LABEL: graph.def @ties
// CHECK{LITERAL}: schedule.order [[@z], [@a], [@f], [@u], [@out]]
graph.def @ties {
  graph.stage @f(%x) -> i32 {
    %0 = graph.at @a[%x] : i32
    %1 = graph.at @z[%x] : i32
    %2 = arith.addi %0, %1 : i32
    graph.yield %2 : i32
  }
  graph.update @u of @f() {
    %0 = arith.constant 1 : i32
    graph.store %0 into [0] : i32
  }
  graph.stage @z(%x) -> i32 {
    %0 = arith.index_cast %x : index to i32
    graph.yield %0 : i32
  }
  graph.stage @a(%x) -> i32 {
    %0 = arith.index_cast %x : index to i32
    graph.yield %0 : i32
  }
  graph.realize @out = @f[8] : tensor<8xi32>
}

schedule.def @s for @ties {
  schedule.stage @a {
    schedule.compute_root
  }
  schedule.stage @z {
    schedule.compute_root
  }
}

// -----

// A group waits for the producers of all its members.
// CHECK-LABEL: graph.def @fused
// CHECK{LITERAL}: schedule.order [[@late], [@p, @q], [@f], [@out]]
graph.def @fused {
  graph.stage @p(%x) -> i32 {
    %0 = arith.index_cast %x : index to i32
    graph.yield %0 : i32
  }
  graph.stage @q(%x) -> i32 {
    %0 = graph.at @late[%x] : i32
    graph.yield %0 : i32
  }
  graph.stage @late(%x) -> i32 {
    %0 = arith.index_cast %x : index to i32
    graph.yield %0 : i32
  }
  graph.stage @f(%x) -> i32 {
    %0 = graph.at @p[%x] : i32
    %1 = graph.at @q[%x] : i32
    %2 = arith.addi %0, %1 : i32
    graph.yield %2 : i32
  }
  graph.realize @out = @f[8] : tensor<8xi32>
}

schedule.def @s for @fused {
  schedule.stage @p {
    schedule.compute_root
  }
  schedule.stage @q {
    schedule.compute_root
    schedule.compute_with @p x
  }
  schedule.stage @late {
    schedule.compute_root
  }
}
