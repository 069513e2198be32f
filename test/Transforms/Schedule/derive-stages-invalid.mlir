// RUN: weft-opt %s --weft-derive-stages --split-input-file \
// RUN:   --verify-diagnostics

graph.def @name_taken {
  graph.stage @p(%x) -> i32 {
    %0 = arith.index_cast %x : index to i32
    graph.yield %0 : i32
  }
  // expected-note @below {{by this node}}
  graph.stage @f(%x) -> i32 {
    %0 = graph.at @p[%x] : i32
    graph.yield %0 : i32
  }
}

schedule.def @s for @name_taken {
  schedule.stage @f {
    // expected-error @below {{the name 'f' is taken}}
    schedule.clone @p as @f
  }
}

// -----

graph.def @clone_of_own_stage {
  graph.stage @f(%x) -> i32 {
    %0 = arith.constant 0 : i32
    graph.yield %0 : i32
  }
  graph.update @u of @f(%x) over (%i = 0 to 8, %j = 0 to 8) {
    %0 = graph.at @f[%x] : i32
    %1 = arith.index_cast %i : index to i32
    %2 = arith.addi %0, %1 : i32
    graph.store %2 into [%x] : i32
  }
}

schedule.def @s for @clone_of_own_stage {
  schedule.stage @u {
    // expected-error @below {{an update must read its own stage 'f' itself, not a copy}}
    schedule.clone @f as @g
  }
}

// -----

graph.def @not_read {
  graph.stage @p(%x) -> i32 {
    %0 = arith.index_cast %x : index to i32
    graph.yield %0 : i32
  }
  graph.stage @f(%x) -> i32 {
    %0 = arith.index_cast %x : index to i32
    graph.yield %0 : i32
  }
}

schedule.def @s for @not_read {
  schedule.stage @f {
    // expected-error @below {{'f' does not read 'p'; put this in the block of a stage or update that does}}
    schedule.clone @p as @g
  }
}

// -----

graph.def @clone_of_tensor {
  graph.placeholder @t : tensor<8xi32>
  graph.stage @f(%x) -> i32 {
    %0 = graph.at @t[%x] : i32
    graph.yield %0 : i32
  }
}

schedule.def @s for @clone_of_tensor {
  schedule.stage @f {
    // expected-error @below {{'t' is a tensor, which cannot be recomputed; use 'cache'}}
    schedule.clone @t as @g
  }
}

// -----

graph.def @cache_rank {
  graph.placeholder @t : tensor<8xi32>
  graph.stage @f(%x) -> i32 {
    %0 = graph.at @t[%x] : i32
    graph.yield %0 : i32
  }
}

schedule.def @s for @cache_rank {
  schedule.stage @f {
    // expected-error @below {{'t' has 1 dimensions, but this names 2}}
    schedule.cache @t(y, x) as @g
  }
}

// -----

graph.def @cache_of_checked_read {
  graph.placeholder @t : tensor<8xi32>
  graph.stage @f(%x) -> i32 {
    %key = graph.at @t[%x] : i32
    %i = arith.index_cast %key : i32 to index
    // expected-note @below {{this read may lie outside}}
    %value = graph.at @t[%i] {checked = array<i32: 0>} : i32
    graph.yield %value : i32
  }
}

schedule.def @s for @cache_of_checked_read {
  schedule.stage @f {
    // expected-error @below {{a copy of 't' would have to hold points outside it; clamp the subscript}}
    schedule.cache @t(x) as @g
  }
}

// -----

graph.def @cache_inside_constant_pad {
  graph.placeholder @t : tensor<8xi32>
  graph.stage @f(%x) -> i32 {
    // expected-note @below {{this read may lie outside}}
    %value = graph.at @t[%x] {fill = 0 : i32} : i32
    graph.yield %value : i32
  }
}

schedule.def @s for @cache_inside_constant_pad {
  schedule.stage @f {
    // expected-error @below {{a copy of 't' would have to hold points outside it; cache the pad instead}}
    schedule.cache @t(x) as @g
  }
}

// -----

graph.def @rfactor_of_stage {
  graph.stage @f(%x) -> i32 {
    %0 = arith.index_cast %x : index to i32
    graph.yield %0 : i32
  }
}

schedule.def @s for @rfactor_of_stage {
  schedule.stage @f {
    // expected-error @below {{'rfactor' applies to updates, and 'f' is a stage}}
    schedule.rfactor x as @g(v)
  }
}

// -----

graph.def @rfactor_of_pure_loop {
  graph.stage @f(%x) -> i32 {
    %0 = arith.constant 0 : i32
    graph.yield %0 : i32
  }
  graph.update @u of @f(%x) over (%i = 0 to 8, %j = 0 to 8) {
    %0 = graph.at @f[%x] : i32
    %1 = arith.index_cast %i : index to i32
    %2 = arith.addi %0, %1 : i32
    graph.store %2 into [%x] : i32
  }
}

schedule.def @s for @rfactor_of_pure_loop {
  schedule.stage @u {
    // expected-error @below {{'x' is a pure loop, which can be parallel as it is}}
    schedule.rfactor x as @g(v)
  }
}

// -----

graph.def @rfactor_name_taken {
  graph.stage @f(%x) -> i32 {
    %0 = arith.constant 0 : i32
    graph.yield %0 : i32
  }
  graph.update @u of @f(%x) over (%i = 0 to 8, %j = 0 to 8) {
    %0 = graph.at @f[%x] : i32
    %1 = arith.index_cast %i : index to i32
    %2 = arith.addi %0, %1 : i32
    graph.store %2 into [%x] : i32
  }
}

schedule.def @s for @rfactor_name_taken {
  schedule.stage @u {
    // expected-error @below {{'j' already names a loop or a dimension}}
    schedule.rfactor i as @g(j)
  }
}

// -----

graph.def @rfactor_after_mixed_fuse {
  graph.stage @f(%x) -> i32 {
    %0 = arith.constant 0 : i32
    graph.yield %0 : i32
  }
  graph.update @u of @f(%x) over (%i = 0 to 8, %j = 0 to 8) {
    %0 = graph.at @f[%x] : i32
    %1 = arith.index_cast %i : index to i32
    %2 = arith.addi %0, %1 : i32
    graph.store %2 into [%x] : i32
  }
}

schedule.def @s for @rfactor_after_mixed_fuse {
  schedule.stage @u {
    schedule.fuse x, i into t
    // expected-error @below {{'t' fuses a pure loop with a reduction loop; fuse them after 'rfactor'}}
    schedule.rfactor j as @g(v)
  }
}

// -----

graph.def @rfactor_after_signed_fuse {
  graph.placeholder @n : tensor<i32>
  graph.stage @f() -> i32 {
    %0 = arith.constant 0 : i32
    graph.yield %0 : i32
  }
  graph.update @u of @f() over (%i = 0 to value(@n), %j = 0 to value(@n)) {
    %0 = graph.at @f[] : i32
    %1 = arith.index_cast %i : index to i32
    %2 = arith.addi %0, %1 : i32
    graph.store %2 into [] : i32
  }
}

schedule.def @s for @rfactor_after_signed_fuse {
  schedule.stage @u {
    schedule.fuse i, j into t
    // expected-error @below {{'t' fuses two ranges that may both end before they start}}
    schedule.rfactor t as @g(v)
  }
}

// -----

graph.def @rfactor_reused_name {
  graph.stage @f(%x) -> i32 {
    %0 = arith.constant 0 : i32
    graph.yield %0 : i32
  }
  graph.update @u of @f(%x) over (%i = 0 to 8, %j = 0 to 8) {
    %0 = graph.at @f[%x] : i32
    %1 = arith.index_cast %i : index to i32
    %2 = arith.addi %0, %1 : i32
    graph.store %2 into [%x] : i32
  }
}

schedule.def @s for @rfactor_reused_name {
  schedule.stage @u {
    schedule.split x into xo, xi by 2
    schedule.split j into x, ji by 2
    // expected-error @below {{the reduction loop 'x' has the name of a pure variable; rename it}}
    schedule.rfactor i as @g(v)
  }
}

// -----

graph.def @rfactor_not_associative {
  graph.stage @f() -> i32 {
    %0 = arith.constant 0 : i32
    graph.yield %0 : i32
  }
  graph.update @u of @f() over (%k = 0 to 8) {
    %0 = arith.index_cast %k : index to i32
    %1 = graph.at @f[] : i32
    // expected-note @below {{this is not the stored value combined with a new one}}
    %2 = arith.subi %0, %1 : i32
    graph.store %2 into [] : i32
  }
}

schedule.def @s for @rfactor_not_associative {
  schedule.stage @u {
    // expected-error @below {{'u' is not associative, so 'rfactor' would change its result}}
    schedule.rfactor k as @g(v)
  }
}
