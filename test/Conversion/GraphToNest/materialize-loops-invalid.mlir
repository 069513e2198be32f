// RUN: weft-opt %s --weft-prune-to-entries --weft-order-state \
// RUN:   --weft-emit-entries --weft-limit-regions --weft-order-realizations \
// RUN:   --weft-materialize-loops --verify-diagnostics

graph.def @huge_factors {
  graph.placeholder @n : tensor<i32>
  // expected-error @below {{coordinates overflow 64 bits here; use smaller factors or subscripts}}
  graph.stage @f(%x) -> i32 {
    %0 = arith.index_cast %x : index to i32
    graph.yield %0 : i32
  }
  graph.realize @out = @f[value(@n)] : tensor<?xi32>
  graph.entry @run fetches [@out]
}

schedule.def @s for @huge_factors {
  schedule.stage @f {
    schedule.split x into x, a by 1073741824
    schedule.split x into x, b by 1073741824
    schedule.split x into x, c by 1073741824
  }
}
