// RUN: weft-opt %s --weft-prune-to-entries --weft-order-state \
// RUN:   --weft-emit-entries --weft-limit-regions --weft-order-realizations \
// RUN:   --weft-materialize-loops --weft-infer-bounds \
// RUN:   --weft-slide-windows=explain --split-input-file --verify-diagnostics

graph.def @fold_too_small {
  graph.stage @p(%y, %x) -> i32 {
    %0 = arith.index_cast %x : index to i32
    graph.yield %0 : i32
  }
  graph.stage @f(%y, %x) -> i32 {
    %0 = graph.at @p[%y - 1, %x] : i32
    %1 = graph.at @p[%y + 1, %x] : i32
    %2 = arith.addi %0, %1 : i32
    graph.yield %2 : i32
  }
  graph.realize @out = @f[32, 32] : tensor<32x32xi32>
  graph.entry @run fetches [@out]
}

schedule.def @s for @fold_too_small {
  schedule.stage @p {
    schedule.store_root
    schedule.compute_at @f y
    // expected-error @below {{'fold_storage y by 2' is too small: 'p' keeps 3 values live there; fold by at least that}}
    schedule.fold_storage y by 2
  }
}

// -----

graph.def @diagonal {
  // expected-remark @below {{'p' does not slide along 'y' of 'f': its window moves in more than one dimension at once}}
  graph.stage @p(%y, %x) -> i32 {
    %0 = arith.index_cast %x : index to i32
    graph.yield %0 : i32
  }
  graph.stage @f(%y, %x) -> i32 {
    %0 = graph.at @p[%y, %x + %y] : i32
    %1 = graph.at @p[%y + 1, %x + %y] : i32
    %2 = arith.addi %0, %1 : i32
    graph.yield %2 : i32
  }
  graph.realize @out = @f[32, 32] : tensor<32x32xi32>
  graph.entry @run fetches [@out]
}

schedule.def @s for @diagonal {
  schedule.stage @p {
    schedule.store_root
    schedule.compute_at @f y
  }
}

// -----

graph.def @disjoint {
  // expected-remark @below {{'p' does not slide along 'y' of 'f': the windows of two iterations do not overlap}}
  graph.stage @p(%y, %x) -> i32 {
    %0 = arith.index_cast %x : index to i32
    graph.yield %0 : i32
  }
  graph.stage @f(%y, %x) -> i32 {
    %0 = graph.at @p[%y, %x] : i32
    graph.yield %0 : i32
  }
  graph.realize @out = @f[32, 32] : tensor<32x32xi32>
  graph.entry @run fetches [@out]
}

schedule.def @s for @disjoint {
  schedule.stage @p {
    schedule.store_root
    schedule.compute_at @f y
  }
}

// -----

graph.def @cyclic {
  // expected-remark @below {{its window does not provably move in one direction}}
  graph.stage @p(%y, %x) -> i32 {
    %0 = arith.index_cast %x : index to i32
    graph.yield %0 : i32
  }
  graph.stage @f(%y, %x) -> i32 {
    %0 = graph.at @p[%y mod 8, %x] : i32
    %1 = graph.at @p[%y mod 8 + 4, %x] : i32
    %2 = arith.addi %0, %1 : i32
    graph.yield %2 : i32
  }
  graph.realize @out = @f[32, 32] : tensor<32x32xi32>
  graph.entry @run fetches [@out]
}

schedule.def @s for @cyclic {
  schedule.stage @p {
    schedule.store_root
    schedule.compute_at @f y
  }
}

// -----

graph.def @scan {
  // expected-remark @below {{its window moves in 'y', which an update does not treat point by point}}
  // expected-remark @below {{'p' is not folded in 'y': an update reaches beyond the window there}}
  graph.stage @p(%y, %x) -> i32 {
    %0 = arith.index_cast %x : index to i32
    graph.yield %0 : i32
  }
  graph.update @u of @p(%x) over (%k = 1 to 4) {
    %0 = graph.at @p[%k - 1, %x] : i32
    %1 = arith.constant 1 : i32
    %2 = arith.addi %0, %1 : i32
    graph.store %2 into [%k, %x] : i32
  }
  graph.stage @f(%y, %x) -> i32 {
    %0 = graph.at @p[%y, %x] : i32
    %1 = graph.at @p[%y + 1, %x] : i32
    %2 = arith.addi %0, %1 : i32
    graph.yield %2 : i32
  }
  graph.realize @out = @f[32, 32] : tensor<32x32xi32>
  graph.entry @run fetches [@out]
}

schedule.def @s for @scan {
  schedule.stage @p {
    schedule.store_root
    schedule.compute_at @f y
  }
}

// -----

graph.def @varying_size {
  graph.placeholder @n : tensor<i32>
  // expected-remark @below {{'p' is not folded in 'y': its window has no constant size; 'fold_storage' can promise one}}
  graph.stage @p(%y, %x) -> i32 {
    %0 = arith.index_cast %x : index to i32
    graph.yield %0 : i32
  }
  graph.stage @f(%y, %x) -> i32 {
    %0 = graph.at @p[%y, %x] : i32
    %1 = graph.at @n[] : i32
    %2 = arith.index_cast %1 : i32 to index
    %3 = graph.at @p[%y + %2, %x] : i32
    %4 = arith.addi %0, %3 : i32
    graph.yield %4 : i32
  }
  graph.realize @out = @f[32, 32] : tensor<32x32xi32>
  graph.entry @run fetches [@out]
}

schedule.def @s for @varying_size {
  schedule.stage @p {
    schedule.store_root
    schedule.compute_at @f y
  }
}

// -----

graph.def @reused_further_out {
  // expected-remark @below {{'p' is not folded in 'x': an outer loop reuses its values}}
  graph.stage @p(%y, %x) -> i32 {
    %0 = arith.index_cast %x : index to i32
    graph.yield %0 : i32
  }
  graph.stage @f(%y, %x) -> i32 {
    %0 = graph.at @p[%y, %x] : i32
    %1 = graph.at @p[%y + 1, %x + 1] : i32
    %2 = arith.addi %0, %1 : i32
    graph.yield %2 : i32
  }
  graph.realize @out = @f[32, 32] : tensor<32x32xi32>
  graph.entry @run fetches [@out]
}

schedule.def @s for @reused_further_out {
  schedule.stage @p {
    schedule.store_root
    schedule.compute_at @f x
  }
}

// -----

graph.def @overwritten {
  graph.stage @p(%y, %x) -> i32 {
    %0 = arith.index_cast %x : index to i32
    graph.yield %0 : i32
  }
  graph.stage @f(%y, %x) -> i32 {
    %0 = graph.at @p[%y, %x] : i32
    %1 = graph.at @p[%y + 1, %x + 1] : i32
    %2 = arith.addi %0, %1 : i32
    graph.yield %2 : i32
  }
  graph.realize @out = @f[32, 32] : tensor<32x32xi32>
  graph.entry @run fetches [@out]
}

schedule.def @s for @overwritten {
  schedule.stage @p {
    schedule.store_root
    schedule.compute_at @f x
    // expected-remark @below {{'p' does not slide along 'y': 'fold_storage' lets inner loops overwrite it}}
    schedule.fold_storage x by 2
  }
}

// -----

graph.def @straddling_vectors {
  // expected-remark @below {{the windows of two iterations do not overlap}}
  // expected-remark @below {{'p' is not folded in 'x': vectors would straddle the fold}}
  graph.stage @p(%y, %x) -> i32 {
    %0 = arith.index_cast %x : index to i32
    graph.yield %0 : i32
  }
  graph.stage @f(%y, %x) -> i32 {
    %0 = graph.at @p[%y, %x] : i32
    %1 = graph.at @p[%y, %x + 1] : i32
    %2 = arith.addi %0, %1 : i32
    graph.yield %2 : i32
  }
  graph.realize @out = @f[32, 32] : tensor<32x32xi32>
  graph.entry @run fetches [@out]
}

schedule.def @s for @straddling_vectors {
  schedule.stage @f {
    schedule.vectorize x by 4
  }
  schedule.stage @p {
    schedule.store_root
    schedule.compute_at @f x
  }
}
