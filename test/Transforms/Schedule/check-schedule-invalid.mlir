// RUN: weft-opt %s --weft-check-schedule --split-input-file \
// RUN:   --verify-diagnostics

graph.def @unknown_loop {
  graph.stage @f(%y, %x) -> i32 {
    %0 = arith.index_cast %x : index to i32
    graph.yield %0 : i32
  }
  graph.realize @out = @f[8, 8] : tensor<8x8xi32>
}

schedule.def @s for @unknown_loop {
  schedule.stage @f {
    // expected-error @below {{'f' has no loop 'z'}}
    // expected-note @below {{the loops of 'f' are 'y', 'x'}}
    schedule.parallel z
  }
}

// -----

graph.def @loop_name_taken {
  graph.stage @f(%y, %x) -> i32 {
    %0 = arith.index_cast %x : index to i32
    graph.yield %0 : i32
  }
  graph.realize @out = @f[8, 8] : tensor<8x8xi32>
}

schedule.def @s for @loop_name_taken {
  schedule.stage @f {
    // expected-error @below {{'f' already has a loop 'y'}}
    schedule.split x into y, xi by 2
  }
}

// -----

graph.def @native_factor {
  graph.stage @f(%y, %x) -> i32 {
    %0 = arith.index_cast %x : index to i32
    graph.yield %0 : i32
  }
  graph.realize @out = @f[8, 8] : tensor<8x8xi32>
}

schedule.def @s for @native_factor {
  schedule.stage @f {
    // expected-error @below {{'native' has no value yet; run weft-resolve-native first}}
    schedule.vectorize x by native
  }
}

// -----

graph.def @native_alignment {
  graph.stage @f(%y, %x) -> i32 {
    %0 = arith.index_cast %x : index to i32
    graph.yield %0 : i32
  }
  graph.realize @out = @f[8, 8] : tensor<8x8xi32>
}

schedule.def @s for @native_alignment {
  schedule.stage @f {
    // expected-error @below {{'native' has no value yet; run weft-resolve-native first}}
    schedule.align_storage x by native
  }
}

// -----

graph.def @unexpanded_pad {
  graph.placeholder @t : tensor<4xi32>
  // expected-error @below {{run weft-expand-pads first}}
  graph.pad @p(x) = @t edge
}

schedule.def @s for @unexpanded_pad {
}

// -----

graph.def @shifted_update {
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
  graph.realize @out = @f[8] : tensor<8xi32>
}

schedule.def @s for @shifted_update {
  schedule.stage @u {
    // expected-error @below {{'tail shift' would apply the update 'u' twice to some points}}
    schedule.split x into xo, xi by 3 tail shift
  }
}

// -----

graph.def @fuse_inner_first {
  // expected-note @below {{the loops of 'f' are}}
  graph.stage @f(%y, %x) -> i32 {
    %0 = arith.index_cast %x : index to i32
    graph.yield %0 : i32
  }
  graph.realize @out = @f[8, 8] : tensor<8x8xi32>
}

schedule.def @s for @fuse_inner_first {
  schedule.stage @f {
    // expected-error @below {{'y' is not directly inside 'x'; reorder them first}}
    schedule.fuse x, y into t
  }
}

// -----

graph.def @fuse_kinds {
  graph.stage @f(%y, %x) -> i32 {
    %0 = arith.index_cast %x : index to i32
    graph.yield %0 : i32
  }
  graph.realize @out = @f[8, 8] : tensor<8x8xi32>
}

schedule.def @s for @fuse_kinds {
  schedule.stage @f {
    schedule.parallel y
    // expected-error @below {{cannot fuse the parallel loop 'y' with the serial loop 'x'}}
    schedule.fuse y, x into t
  }
}

// -----

graph.def @two_kinds {
  graph.stage @f(%y, %x) -> i32 {
    %0 = arith.index_cast %x : index to i32
    graph.yield %0 : i32
  }
  graph.realize @out = @f[8, 8] : tensor<8x8xi32>
}

schedule.def @s for @two_kinds {
  schedule.stage @f {
    // expected-note @below {{it became parallel here}}
    schedule.parallel x
    // expected-error @below {{the loop 'x' cannot be both parallel and vector; split it first}}
    schedule.vectorize x
  }
}

// -----

graph.def @gpu_loops {
  graph.stage @f(%y, %x) -> i32 {
    %0 = arith.index_cast %x : index to i32
    graph.yield %0 : i32
  }
  graph.realize @out = @f[8, 8] : tensor<8x8xi32>
}

schedule.def @s for @gpu_loops {
  schedule.stage @f {
    // expected-error @below {{'gpu_blocks' maps loops of 'f' onto a GPU, but the target is the CPU}}
    schedule.gpu_blocks y
  }
}

// -----

graph.def @parallel_in_vector {
  graph.stage @f(%y, %x) -> i32 {
    %0 = arith.index_cast %x : index to i32
    graph.yield %0 : i32
  }
  graph.realize @out = @f[8, 8] : tensor<8x8xi32>
}

schedule.def @s for @parallel_in_vector {
  schedule.stage @f {
    // expected-note @below {{this is the vector loop}}
    schedule.vectorize y
    // expected-error @below {{the parallel loop 'x' of 'f' lies inside a vector loop}}
    schedule.parallel x
  }
}

// -----

graph.def @atomic_stage {
  graph.stage @f(%y, %x) -> i32 {
    %0 = arith.index_cast %x : index to i32
    graph.yield %0 : i32
  }
  graph.realize @out = @f[8, 8] : tensor<8x8xi32>
}

schedule.def @s for @atomic_stage {
  schedule.stage @f {
    // expected-error @below {{'atomic' applies to updates, and 'f' is a stage}}
    schedule.atomic
  }
}

// -----

graph.def @atomic_stream {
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
  graph.realize @out = @f[8] : tensor<8xi32>
}

schedule.def @s for @atomic_stream {
  schedule.stage @u {
    // expected-error @below {{an atomic update reads what it stores, so it cannot also 'stream'}}
    schedule.atomic
    schedule.stream
  }
}

// -----

graph.def @atomic_rounding {
  graph.stage @f(%x) -> f32 {
    %0 = arith.constant 0.0 : f32
    graph.yield %0 : f32
  }
  graph.update @u of @f(%x) over (%k = 0 to 8) {
    %0 = graph.at @f[%x] : f32
    %1 = arith.constant 1.0 : f32
    // expected-note @below {{regrouping this changes how it rounds; allow that with 'fastmath<reassoc>'}}
    %2 = arith.addf %0, %1 : f32
    graph.store %2 into [%x] : f32
  }
  graph.realize @out = @f[8] : tensor<8xf32>
}

schedule.def @s for @atomic_rounding {
  schedule.stage @u {
    // expected-error @below {{'atomic' lets 'u' run in any order, so it must be associative and commutative}}
    schedule.atomic
  }
}

// -----

graph.def @atomic_dependent_store {
  graph.stage @f(%x) -> i32 {
    %0 = arith.constant 0 : i32
    graph.yield %0 : i32
  }
  graph.update @u of @f(%x) over (%k = 0 to 8) {
    %0 = graph.at @f[%x] : i32
    %1 = arith.constant 1 : i32
    %2 = arith.addi %0, %1 : i32
    %3 = arith.constant 5 : i32
    %4 = arith.cmpi slt, %0, %3 : i32
    // expected-note @below {{whether it stores depends on the values stored so far}}
    graph.store %2 into [%x] if %4 : i32
  }
  graph.realize @out = @f[8] : tensor<8xi32>
}

schedule.def @s for @atomic_dependent_store {
  schedule.stage @u {
    // expected-error @below {{'atomic' lets 'u' run in any order}}
    schedule.atomic
  }
}

// -----

graph.def @atomic_argmax {
  graph.stage @f() -> (i32, i32) {
    %zero = arith.constant 0 : i32
    graph.yield %zero, %zero : i32, i32
  }
  graph.placeholder @t : tensor<8xi32>
  graph.update @u of @f() over (%k = 0 to 8) {
    %new = graph.at @t[%k] : i32
    %here = arith.index_cast %k : index to i32
    %old, %there = graph.at @f[] : i32, i32
    // expected-note @below {{of two equal keys this keeps the first, so the order matters}}
    %wins = arith.cmpi sgt, %new, %old : i32
    %value = arith.select %wins, %new, %old : i32
    %place = arith.select %wins, %here, %there : i32
    graph.store %value, %place into [] : i32, i32
  }
}

schedule.def @s for @atomic_argmax {
  schedule.stage @u {
    // expected-error @below {{'atomic' lets 'u' run in any order}}
    schedule.atomic
  }
}

// -----

graph.def @reordered_reduction {
  graph.stage @f(%x) -> i32 {
    %0 = arith.constant 0 : i32
    graph.yield %0 : i32
  }
  graph.update @u of @f(%x) over (%i = 0 to 8, %j = 0 to 8) {
    %0 = arith.index_cast %j : index to i32
    %1 = graph.at @f[%x] : i32
    // expected-note @below {{this is not the stored value combined with a new one}}
    %2 = arith.subi %0, %1 : i32
    graph.store %2 into [%x] : i32
  }
  graph.realize @out = @f[8] : tensor<8xi32>
}

schedule.def @s for @reordered_reduction {
  schedule.stage @u {
    // expected-error @below {{this moves the reduction loop 'j' outside 'i', but 'u' is not associative and commutative}}
    schedule.reorder j, i
  }
}

// -----

graph.def @racing_sum {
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
  graph.realize @out = @f[8] : tensor<8xi32>
}

schedule.def @s for @racing_sum {
  schedule.stage @u {
    // expected-error @below {{the iterations of 'j' may touch the same point of 'f', so a vector loop would race; use 'rfactor' or 'atomic'}}
    schedule.vectorize j by 4
  }
}

// -----

graph.def @racing_scan {
  graph.stage @f(%x) -> i32 {
    %0 = arith.constant 0 : i32
    graph.yield %0 : i32
  }
  graph.update @u of @f() over (%k = 1 to 8) {
    // expected-note @below {{this reads another point than the update stores to}}
    %0 = graph.at @f[%k - 1] : i32
    %1 = arith.constant 1 : i32
    %2 = arith.addi %0, %1 : i32
    graph.store %2 into [%k] : i32
  }
  graph.realize @out = @f[8] : tensor<8xi32>
}

schedule.def @s for @racing_scan {
  schedule.stage @u {
    // expected-error @below {{so a parallel loop would race; use a pure loop instead}}
    schedule.parallel k
  }
}

// -----

graph.def @specialized_level {
  graph.stage @p(%y, %x) -> i32 {
    %0 = arith.index_cast %x : index to i32
    graph.yield %0 : i32
  }
  graph.stage @f(%y, %x) -> i32 {
    %0 = graph.at @p[%y, %x] : i32
    graph.yield %0 : i32
  }
  graph.realize @out = @f[8, 8] : tensor<8x8xi32>
}

schedule.def @s for @specialized_level {
  schedule.stage @p {
    schedule.compute_at @f y
  }
  schedule.stage @f {
    // expected-error @below {{this specialization changes the loop 'y', but other directives rely on the loops down to @f y}}
    schedule.specialize dim(@out, 0) > 4 {
      schedule.parallel y
    }
  }
}

// -----

graph.def @block_of_realize {
  graph.stage @f(%y, %x) -> i32 {
    %0 = arith.index_cast %x : index to i32
    graph.yield %0 : i32
  }
  // expected-note @below {{name 'f', the stage that it realizes}}
  graph.realize @out = @f[8, 8] : tensor<8x8xi32>
}

schedule.def @s for @block_of_realize {
  // expected-error @below {{'out' has no loops: it is no stage, pad or update}}
  schedule.stage @out {
    schedule.parallel y
  }
}

// -----

graph.def @level_of_placeholder {
  // expected-note @below {{it is declared here}}
  graph.placeholder @t : tensor<i32>
  graph.stage @p(%y, %x) -> i32 {
    %0 = arith.index_cast %x : index to i32
    graph.yield %0 : i32
  }
  graph.stage @f(%y, %x) -> i32 {
    %0 = graph.at @p[%y, %x] : i32
    graph.yield %0 : i32
  }
  graph.realize @out = @f[8, 8] : tensor<8x8xi32>
}

schedule.def @s for @level_of_placeholder {
  schedule.stage @p {
    // expected-error @below {{'t' has no loops}}
    schedule.compute_at @t y
  }
}

// -----

graph.def @unknown_dimension {
  graph.stage @f(%y, %x) -> i32 {
    %0 = arith.index_cast %x : index to i32
    graph.yield %0 : i32
  }
  graph.realize @out = @f[8, 8] : tensor<8x8xi32>
}

schedule.def @s for @unknown_dimension {
  schedule.stage @f {
    // expected-error @below {{'f' has no dimension 'z'}}
    // expected-note @below {{the dimensions of 'f' are 'y', 'x'}}
    schedule.bound z = 0 to 8
  }
}

// -----

graph.def @bound_twice {
  graph.stage @f(%y, %x) -> i32 {
    %0 = arith.index_cast %x : index to i32
    graph.yield %0 : i32
  }
  graph.realize @out = @f[8, 8] : tensor<8x8xi32>
}

schedule.def @s for @bound_twice {
  schedule.stage @f {
    schedule.bound x = 0 to 8
    // expected-error @below {{'x' is already bound}}
    schedule.bound x = 0 to 9
  }
}

// -----

graph.def @bound_by_missing_extent {
  graph.stage @f(%y, %x) -> i32 {
    %0 = arith.index_cast %x : index to i32
    graph.yield %0 : i32
  }
  graph.realize @out = @f[8, 8] : tensor<8x8xi32>
}

schedule.def @s for @bound_by_missing_extent {
  schedule.stage @f {
    // expected-error @below {{'out' is no tensor with a dimension 2}}
    schedule.bound x = 0 to dim(@out, 2)
  }
}

// -----

graph.def @bound_by_float {
  graph.placeholder @t : tensor<f32>
  graph.stage @f(%y, %x) -> i32 {
    %0 = arith.index_cast %x : index to i32
    graph.yield %0 : i32
  }
  graph.realize @out = @f[8, 8] : tensor<8x8xi32>
}

schedule.def @s for @bound_by_float {
  schedule.stage @f {
    // expected-error @below {{the value of 't' is not known before the run}}
    schedule.bound x = 0 to value(@t)
  }
}

// -----

graph.def @placed_update {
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
  graph.realize @out = @f[8] : tensor<8xi32>
}

schedule.def @s for @placed_update {
  schedule.stage @u {
    // expected-error @below {{'compute_root' applies to a stage with all its updates; move it to the block of 'f'}}
    schedule.compute_root
  }
}

// -----

graph.def @inlined_with_update {
  graph.stage @f(%x) -> i32 {
    %0 = arith.constant 0 : i32
    graph.yield %0 : i32
  }
  // expected-note @below {{it is updated here}}
  graph.update @u of @f(%x) over (%i = 0 to 8, %j = 0 to 8) {
    %0 = graph.at @f[%x] : i32
    %1 = arith.index_cast %i : index to i32
    %2 = arith.addi %0, %1 : i32
    graph.store %2 into [%x] : i32
  }
}

schedule.def @s for @inlined_with_update {
  schedule.stage @f {
    // expected-error @below {{'f' cannot be inlined, as it has updates}}
    schedule.compute_inline
  }
}

// -----

graph.def @inlined_realized {
  graph.stage @f(%y, %x) -> i32 {
    %0 = arith.index_cast %x : index to i32
    graph.yield %0 : i32
  }
  // expected-note @below {{it is realized here}}
  graph.realize @out = @f[8, 8] : tensor<8x8xi32>
}

schedule.def @s for @inlined_realized {
  schedule.stage @f {
    // expected-error @below {{'f' cannot be inlined, as it is realized}}
    schedule.compute_inline
  }
}

// -----

graph.def @loops_of_inlined {
  graph.stage @p(%y, %x) -> i32 {
    %0 = arith.index_cast %x : index to i32
    graph.yield %0 : i32
  }
  graph.stage @f(%y, %x) -> i32 {
    %0 = graph.at @p[%y, %x] : i32
    graph.yield %0 : i32
  }
  graph.realize @out = @f[8, 8] : tensor<8x8xi32>
}

schedule.def @s for @loops_of_inlined {
  schedule.stage @p {
    // expected-error @below {{'parallel' needs loops and storage, but 'p' is inlined}}
    schedule.parallel y
  }
}

// -----

graph.def @overridden_placement {
  graph.stage @p(%y, %x) -> i32 {
    %0 = arith.index_cast %x : index to i32
    graph.yield %0 : i32
  }
  graph.stage @f(%y, %x) -> i32 {
    %0 = graph.at @p[%y, %x] : i32
    graph.yield %0 : i32
  }
  graph.realize @out = @f[8, 8] : tensor<8x8xi32>
}

schedule.def @s for @overridden_placement {
  schedule.stage @p {
    // expected-warning @below {{this directive has no effect}}
    schedule.compute_root
    // expected-note @below {{this later one replaces it}}
    schedule.compute_at @f y
  }
}

// -----

graph.def @level_of_inlined {
  graph.stage @p(%y, %x) -> i32 {
    %0 = arith.index_cast %x : index to i32
    graph.yield %0 : i32
  }
  graph.stage @q(%y, %x) -> i32 {
    %0 = graph.at @p[%y, %x] : i32
    graph.yield %0 : i32
  }
  graph.stage @f(%y, %x) -> i32 {
    %0 = graph.at @q[%y, %x] : i32
    graph.yield %0 : i32
  }
  graph.realize @out = @f[8, 8] : tensor<8x8xi32>
}

schedule.def @s for @level_of_inlined {
  schedule.stage @p {
    // expected-error @below {{'q' is inlined, so it has no loops; name one of its consumers}}
    schedule.compute_at @q y
  }
}

// -----

graph.def @inside_itself {
  graph.stage @p(%y, %x) -> i32 {
    %0 = arith.index_cast %x : index to i32
    graph.yield %0 : i32
  }
  graph.stage @f(%y, %x) -> i32 {
    %0 = graph.at @p[%y, %x] : i32
    graph.yield %0 : i32
  }
  graph.realize @out = @f[8, 8] : tensor<8x8xi32>
}

schedule.def @s for @inside_itself {
  schedule.stage @p {
    // expected-error @below {{'p' would be computed inside its own loops}}
    schedule.compute_at @p y
  }
}

// -----

graph.def @level_misses_use {
  // expected-note @below {{the legal levels for 'p' are: compute_root, compute_at @f y, compute_at @f x}}
  graph.stage @p(%y, %x) -> i32 {
    %0 = arith.index_cast %x : index to i32
    graph.yield %0 : i32
  }
  graph.stage @q(%y, %x) -> i32 {
    %0 = graph.at @p[%y, %x] : i32
    graph.yield %0 : i32
  }
  graph.stage @f(%y, %x) -> i32 {
    // expected-note @below {{'f' needs it outside that loop}}
    %0 = graph.at @p[%y, %x] : i32
    %1 = graph.at @q[%y, %x] : i32
    %2 = arith.addi %0, %1 : i32
    graph.yield %2 : i32
  }
  graph.realize @out = @f[8, 8] : tensor<8x8xi32>
}

schedule.def @s for @level_misses_use {
  schedule.stage @q {
    schedule.compute_at @f x
  }
  schedule.stage @p {
    // expected-error @below {{'p' is computed at @q y, which does not enclose all its uses}}
    schedule.compute_at @q y
  }
}

// -----

graph.def @realized_in_loop {
  graph.stage @p(%y, %x) -> i32 {
    %0 = arith.index_cast %x : index to i32
    graph.yield %0 : i32
  }
  graph.stage @f(%y, %x) -> i32 {
    %0 = graph.at @p[%y, %x] : i32
    graph.yield %0 : i32
  }
  graph.realize @out = @f[8, 8] : tensor<8x8xi32>
  // expected-note @below {{it is realized here; to compute it in a loop as well, 'clone' it}}
  graph.realize @also = @p[8, 8] : tensor<8x8xi32>
}

schedule.def @s for @realized_in_loop {
  schedule.stage @p {
    // expected-error @below {{'p' is realized, so it is computed at root}}
    schedule.compute_at @f y
  }
}

// -----

graph.def @stored_inside_compute {
  graph.stage @p(%y, %x) -> i32 {
    %0 = arith.index_cast %x : index to i32
    graph.yield %0 : i32
  }
  graph.stage @f(%y, %x) -> i32 {
    %0 = graph.at @p[%y, %x] : i32
    graph.yield %0 : i32
  }
  graph.realize @out = @f[8, 8] : tensor<8x8xi32>
}

schedule.def @s for @stored_inside_compute {
  schedule.stage @p {
    schedule.compute_at @f y
    // expected-error @below {{@f x does not enclose @f y, where 'p' is computed}}
    schedule.store_at @f x
  }
}

// -----

graph.def @hoisted_inwards {
  graph.stage @p(%y, %x) -> i32 {
    %0 = arith.index_cast %x : index to i32
    graph.yield %0 : i32
  }
  graph.stage @f(%y, %x) -> i32 {
    %0 = graph.at @p[%y, %x] : i32
    graph.yield %0 : i32
  }
  graph.realize @out = @f[8, 8] : tensor<8x8xi32>
}

schedule.def @s for @hoisted_inwards {
  schedule.stage @p {
    schedule.compute_at @f y
    // expected-error @below {{@f x does not enclose @f y, where 'p' is stored}}
    schedule.hoist_storage @f x
  }
}

// -----

graph.def @storage_race {
  graph.stage @p(%y, %x) -> i32 {
    %0 = arith.index_cast %x : index to i32
    graph.yield %0 : i32
  }
  graph.stage @f(%y, %x) -> i32 {
    %0 = graph.at @p[%y, %x] : i32
    graph.yield %0 : i32
  }
  graph.realize @out = @f[8, 8] : tensor<8x8xi32>
}

schedule.def @s for @storage_race {
  schedule.stage @f {
    // expected-note @below {{the loop became parallel here}}
    schedule.parallel y
  }
  schedule.stage @p {
    schedule.compute_at @f y
    // expected-error @below {{the iterations of the parallel loop @f y would race for the storage of 'p'}}
    schedule.store_root
  }
}

// -----

graph.def @prefetch_of_inner_stage {
  graph.stage @p(%y, %x) -> i32 {
    %0 = arith.index_cast %x : index to i32
    graph.yield %0 : i32
  }
  graph.stage @f(%y, %x) -> i32 {
    %0 = graph.at @p[%y, %x] : i32
    graph.yield %0 : i32
  }
  graph.realize @out = @f[8, 8] : tensor<8x8xi32>
}

schedule.def @s for @prefetch_of_inner_stage {
  schedule.stage @p {
    schedule.compute_at @f y
  }
  schedule.stage @f {
    // expected-error @below {{'p' cannot be prefetched, as it is neither a tensor nor a stage that is stored outside @f y}}
    schedule.prefetch @p at y by 1
  }
}

// -----

graph.def @fused_with_inlined {
  graph.stage @p(%y, %x) -> i32 {
    %0 = arith.index_cast %x : index to i32
    graph.yield %0 : i32
  }
  graph.stage @q(%y, %x) -> i32 {
    %0 = arith.index_cast %y : index to i32
    graph.yield %0 : i32
  }
  graph.stage @f(%y, %x) -> i32 {
    %0 = graph.at @p[%y, %x] : i32
    %1 = graph.at @q[%y, %x] : i32
    %2 = arith.addi %0, %1 : i32
    graph.yield %2 : i32
  }
  graph.realize @out = @f[8, 8] : tensor<8x8xi32>
}

schedule.def @s for @fused_with_inlined {
  schedule.stage @q {
    schedule.compute_root
    // expected-error @below {{'p' is inlined, so it has no loops to share with 'q'}}
    schedule.compute_with @p y
  }
}

// -----

graph.def @fused_twice {
  graph.stage @p(%y, %x) -> i32 {
    %0 = arith.index_cast %x : index to i32
    graph.yield %0 : i32
  }
  graph.stage @q(%y, %x) -> i32 {
    %0 = arith.index_cast %y : index to i32
    graph.yield %0 : i32
  }
  graph.stage @f(%y, %x) -> i32 {
    %0 = graph.at @p[%y, %x] : i32
    %1 = graph.at @q[%y, %x] : i32
    %2 = arith.addi %0, %1 : i32
    graph.yield %2 : i32
  }
  graph.realize @out = @f[8, 8] : tensor<8x8xi32>
}

schedule.def @s for @fused_twice {
  schedule.stage @p {
    schedule.compute_root
  }
  schedule.stage @q {
    schedule.compute_root
    schedule.compute_with @p y
    // expected-error @below {{'q' already has a 'compute_with'}}
    schedule.compute_with @p x
  }
}

// -----

graph.def @fused_too_deep {
  graph.stage @p(%y, %x) -> i32 {
    %0 = arith.index_cast %x : index to i32
    graph.yield %0 : i32
  }
  graph.stage @q(%y, %x) -> i32 {
    %0 = arith.index_cast %y : index to i32
    graph.yield %0 : i32
  }
  graph.stage @f(%y, %x) -> i32 {
    %0 = graph.at @p[%y, %x] : i32
    %1 = graph.at @q[%y, %x] : i32
    %2 = arith.addi %0, %1 : i32
    graph.yield %2 : i32
  }
  graph.realize @out = @f[8, 8] : tensor<8x8xi32>
}

schedule.def @s for @fused_too_deep {
  schedule.stage @p {
    schedule.compute_root
    schedule.split x into xo, xi by 2
  }
  schedule.stage @q {
    schedule.compute_root
    // expected-error @below {{'xi' is loop number 3 of 'p', but 'q' has only 2; split it the same way}}
    schedule.compute_with @p xi
  }
}

// -----

graph.def @fused_kinds {
  graph.stage @p(%y, %x) -> i32 {
    %0 = arith.index_cast %x : index to i32
    graph.yield %0 : i32
  }
  graph.stage @q(%y, %x) -> i32 {
    %0 = arith.index_cast %y : index to i32
    graph.yield %0 : i32
  }
  graph.stage @f(%y, %x) -> i32 {
    %0 = graph.at @p[%y, %x] : i32
    %1 = graph.at @q[%y, %x] : i32
    %2 = arith.addi %0, %1 : i32
    graph.yield %2 : i32
  }
  graph.realize @out = @f[8, 8] : tensor<8x8xi32>
}

schedule.def @s for @fused_kinds {
  schedule.stage @p {
    schedule.compute_root
    // expected-note @below {{'y' of 'p' is parallel}}
    schedule.parallel y
  }
  schedule.stage @q {
    schedule.compute_root
    // expected-error @below {{shared loops must be of one kind, but 'y' of 'q' is serial}}
    schedule.compute_with @p y
  }
}

// -----

graph.def @fused_mutually {
  graph.stage @p(%y, %x) -> i32 {
    %0 = arith.index_cast %x : index to i32
    graph.yield %0 : i32
  }
  graph.stage @q(%y, %x) -> i32 {
    %0 = arith.index_cast %y : index to i32
    graph.yield %0 : i32
  }
  graph.stage @f(%y, %x) -> i32 {
    %0 = graph.at @p[%y, %x] : i32
    %1 = graph.at @q[%y, %x] : i32
    %2 = arith.addi %0, %1 : i32
    graph.yield %2 : i32
  }
  graph.realize @out = @f[8, 8] : tensor<8x8xi32>
}

schedule.def @s for @fused_mutually {
  schedule.stage @p {
    schedule.compute_root
    // expected-error @below {{following 'compute_with' from 'p' leads into a cycle}}
    schedule.compute_with @q y
  }
  schedule.stage @q {
    schedule.compute_root
    schedule.compute_with @p y
  }
}

// -----

graph.def @fused_levels {
  graph.stage @p(%y, %x) -> i32 {
    %0 = arith.index_cast %x : index to i32
    graph.yield %0 : i32
  }
  graph.stage @q(%y, %x) -> i32 {
    %0 = arith.index_cast %y : index to i32
    graph.yield %0 : i32
  }
  graph.stage @f(%y, %x) -> i32 {
    %0 = graph.at @p[%y, %x] : i32
    %1 = graph.at @q[%y, %x] : i32
    %2 = arith.addi %0, %1 : i32
    graph.yield %2 : i32
  }
  graph.realize @out = @f[8, 8] : tensor<8x8xi32>
}

schedule.def @s for @fused_levels {
  schedule.stage @p {
    schedule.compute_root
  }
  schedule.stage @q {
    schedule.compute_at @f y
    // expected-error @below {{fused stages must have one compute level}}
    schedule.compute_with @p y
  }
}

// -----

graph.def @fused_with_own_stage {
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
  graph.realize @out = @f[8] : tensor<8xi32>
}

schedule.def @s for @fused_with_own_stage {
  schedule.stage @u {
    // expected-error @below {{as both define 'f'}}
    schedule.compute_with @f x
  }
}

// -----

graph.def @fused_with_producer {
  graph.stage @p(%y, %x) -> i32 {
    %0 = arith.index_cast %x : index to i32
    graph.yield %0 : i32
  }
  graph.stage @f(%y, %x) -> i32 {
    // expected-note @below {{'f' needs 'p'}}
    %0 = graph.at @p[%y, %x] : i32
    graph.yield %0 : i32
  }
  graph.realize @out = @f[8, 8] : tensor<8x8xi32>
}

schedule.def @s for @fused_with_producer {
  schedule.stage @p {
    schedule.compute_root
  }
  schedule.stage @f {
    // expected-error @below {{'f' cannot share loops with 'p', which it depends on; use 'compute_at' instead}}
    schedule.compute_with @p y
  }
}

// -----

graph.def @cycle_of_groups {
  graph.stage @a(%x) -> i32 {
    %0 = arith.index_cast %x : index to i32
    graph.yield %0 : i32
  }
  graph.stage @b(%x) -> i32 {
    %0 = arith.index_cast %x : index to i32
    graph.yield %0 : i32
  }
  graph.stage @c(%x) -> i32 {
    // expected-note @below {{'c' needs 'a'}}
    %0 = graph.at @a[%x] : i32
    graph.yield %0 : i32
  }
  graph.stage @d(%x) -> i32 {
    // expected-note @below {{'d' needs 'b'}}
    %0 = graph.at @b[%x] : i32
    graph.yield %0 : i32
  }
  graph.realize @first = @c[8] : tensor<8xi32>
  graph.realize @second = @d[8] : tensor<8xi32>
}

schedule.def @s for @cycle_of_groups {
  schedule.stage @a {
    schedule.compute_root
    // expected-error @below {{sharing these loops makes a cycle of fused groups}}
    schedule.compute_with @d x
  }
  schedule.stage @b {
    schedule.compute_root
    schedule.compute_with @c x
  }
}

// -----

// expected-error @below {{the graph 'unselected' has 2 schedules; run 'weft-select-schedule' first}}
graph.def @unselected {
}

schedule.def @one for @unselected {
}

schedule.def @two for @unselected {
}
