// RUN: weft-opt %s --weft-prune-to-entries --weft-order-state \
// RUN:   --weft-emit-entries --weft-limit-regions --split-input-file \
// RUN:   --verify-diagnostics

graph.def @too_narrow {
  graph.stage @p(%x) -> i32 {
    %0 = arith.index_cast %x : index to i32
    graph.yield %0 : i32
  }
  graph.stage @f(%x) -> i32 {
    %0 = graph.at @p[%x] : i32
    graph.yield %0 : i32
  }
  graph.realize @out = @f[4] : tensor<4xi32>
  graph.entry @run fetches [@out]
}

schedule.def @s for @too_narrow {
  schedule.stage @p {
    schedule.compute_root
    // expected-error @below {{this 'bound' limits 'x' of 'p' to [0 to 3], but it must cover [0 to 4]}}
    schedule.bound x = 0 to 3
  }
}

// -----

graph.def @wider_than_input {
  graph.placeholder @t : tensor<4xi32>
  graph.stage @p(%x) -> i32 {
    // expected-error @below {{'t' is read out of bounds: 'p' needs the region [0 to 8], but it has [0 to 4]}}
    %0 = graph.at @t[%x] : i32
    graph.yield %0 : i32
  }
  graph.stage @f(%x) -> i32 {
    %0 = graph.at @p[%x] : i32
    graph.yield %0 : i32
  }
  graph.realize @out = @f[4] : tensor<4xi32>
  graph.entry @run fetches [@out]
}

schedule.def @s for @wider_than_input {
  schedule.stage @p {
    schedule.compute_root
    // expected-note @below {{the schedule makes the region that large}}
    schedule.bound x = 0 to 8
  }
}

// -----

graph.def @distant_ends {
  graph.stage @p(%x) -> i32 {
    %0 = arith.index_cast %x : index to i32
    graph.yield %0 : i32
  }
  graph.stage @f(%x) -> i32 {
    %0 = graph.at @p[%x] : i32
    graph.yield %0 : i32
  }
  graph.realize @out = @f[4] : tensor<4xi32>
  graph.entry @run fetches [@out]
}

schedule.def @s for @distant_ends {
  schedule.stage @p {
    schedule.compute_root
    // expected-error @below {{the ends of this 'bound' overflow}}
    schedule.bound x = 0 to 2305843009213693952
  }
}
