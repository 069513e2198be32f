// RUN: weft-opt %s --verify-roundtrip | FileCheck %s
// RUN: weft-opt %s --mlir-print-op-generic | weft-opt | FileCheck %s

// CHECK-LABEL: schedule.def @loops for @g {
schedule.def @loops for @g {
  // CHECK: schedule.stage @f {
  schedule.stage @f {
    // CHECK: schedule.split x into x, xi by 16
    schedule.split x into x, xi by 16
    // CHECK: schedule.split x into xo, xi by native tail guard
    schedule.split x into xo, xi by native tail guard
    // CHECK: schedule.split x into xo, xi by 1073741824 tail shift
    schedule.split x into xo, xi by 1073741824 tail shift
    // CHECK: schedule.tile y, x into yo, xo, yi, xi by 8, native tail round_up
    schedule.tile y, x into yo, xo, yi, xi by 8, native tail round_up
    // CHECK: schedule.fuse yo, xo into t
    schedule.fuse yo, xo into t
    // CHECK: schedule.reorder y, c, x
    schedule.reorder y, c, x
    // CHECK: schedule.parallel y
    schedule.parallel y
    // CHECK: schedule.parallel y by 4 tail guard
    schedule.parallel y by 4 tail guard
    // CHECK: schedule.vectorize x by native
    schedule.vectorize x by native
    // CHECK: schedule.unroll c
    schedule.unroll c
    // CHECK: schedule.unroll by by 2
    schedule.unroll by by 2
    // CHECK: schedule.gpu_blocks z, yo, xo
    schedule.gpu_blocks z, yo, xo
    // CHECK: schedule.gpu_threads xi
    schedule.gpu_threads xi
    // CHECK: schedule.atomic
    schedule.atomic
  }
}

// CHECK-LABEL: schedule.def @placement for @g {
schedule.def @placement for @g {
  // CHECK: schedule.stage @"a/b" {
  schedule.stage @"a/b" {
    // CHECK: schedule.compute_root
    schedule.compute_root
    // CHECK: schedule.compute_inline
    schedule.compute_inline
    // CHECK: schedule.compute_at @f yi
    schedule.compute_at @f yi
    // CHECK: schedule.store_root
    schedule.store_root
    // CHECK: schedule.store_at @f yo
    schedule.store_at @f yo
    // CHECK: schedule.hoist_storage @f t
    schedule.hoist_storage @f t
    // CHECK: schedule.compute_with @h y
    schedule.compute_with @h y
    // CHECK: schedule.compute_with @h y align start
    schedule.compute_with @h y align start
    // CHECK: schedule.compute_with @h y align end
    schedule.compute_with @h y align end
    // CHECK: schedule.compute_with @h x{{$}}
    schedule.compute_with @h x align none
  }
}

// CHECK-LABEL: schedule.def @storage for @g {
schedule.def @storage for @g {
  // CHECK: schedule.stage @f {
  schedule.stage @f {
    // CHECK: schedule.bound c = 0 to 3
    schedule.bound c = 0 to 3
    // CHECK: schedule.bound x = -1 to dim(@in, 1) + value(@margin)
    schedule.bound x = -1 to dim(@in, 1) + value(@margin)
    // CHECK: schedule.fold_storage y by 4
    schedule.fold_storage y by 4
    // CHECK: schedule.align_storage x by native
    schedule.align_storage x by native
    // CHECK: schedule.reorder_storage y, c, x
    schedule.reorder_storage y, c, x
    // CHECK: schedule.store_in stack
    schedule.store_in stack
    // CHECK: schedule.store_in heap
    schedule.store_in heap
    // CHECK: schedule.stream
    schedule.stream
    // CHECK: schedule.prefetch @in at y by 2
    schedule.prefetch @in at y by 2
  }
}

// CHECK-LABEL: schedule.def @derived for @g {
schedule.def @derived for @g {
  // CHECK: schedule.stage @f {
  schedule.stage @f {
    // CHECK: schedule.clone @p as @q
    schedule.clone @p as @q
    // CHECK: schedule.cache @in(y, x) as @tile
    schedule.cache @in(y, x) as @tile
    // CHECK: schedule.cache @scalar() as @copy
    schedule.cache @scalar() as @copy
    // CHECK: schedule.rfactor ko as @partial(u)
    schedule.rfactor ko as @partial(u)
  }
}

// CHECK-LABEL: schedule.def @specialized for @g {
schedule.def @specialized for @g {
  // CHECK: schedule.stage @f {
  schedule.stage @f {
    // CHECK: schedule.specialize value(@p) <> 0
    schedule.specialize value(@p) <> 0
    // CHECK: schedule.specialize value(@p) < 1 and value(@q) <= 2 and 3 > value(@r)
    schedule.specialize value(@p) < 1 and value(@q) <= 2 and 3 > value(@r)
    // CHECK: schedule.specialize dim(@in, 1) >= 16 and value(@p) == 1 {
    schedule.specialize dim(@in, 1) >= 16 and value(@p) == 1 {
      // CHECK: schedule.vectorize x by 16
      schedule.vectorize x by 16
    }
  }
}

// CHECK-LABEL: schedule.def @auto for @g generated {
schedule.def @auto for @g generated {
  // CHECK: schedule.order {{\[}}[@a], [@b, @c]]
  schedule.order [[@a], [@b, @c]]
}
