// RUN: weft-opt %s --weft-prune-to-entries --weft-order-state \
// RUN:   --weft-emit-entries --weft-limit-regions --weft-order-realizations \
// RUN:   --weft-materialize-loops --split-input-file | FileCheck %s \
// RUN:   --implicit-check-not='{{graph|schedule}}.def' \
// RUN:   --implicit-check-not=nest.pipeline

// CHECK-LABEL: nest.entry @levels_run(
// CHECK: %[[F:.*]] = nest.storage "f" {{.*}} in %
// CHECK: nest.for parallel %yo
// CHECK: %[[P:.*]] = nest.storage "p"
// CHECK: nest.for serial %yi
// CHECK: nest.region "p" of %[[P]]
// CHECK: nest.produce
// CHECK: nest.store "p" %{{.*}} into %[[P]]
// CHECK: nest.for vector %x
// CHECK: %[[VALUE:.*]] = nest.load %[[P]]
// CHECK: nest.store "f" %[[VALUE]] into %[[F]]
graph.def @levels {
  graph.stage @p(%y, %x) -> i32 {
    %0 = arith.index_cast %x : index to i32
    graph.yield %0 : i32
  }
  graph.stage @f(%y, %x) -> i32 {
    %0 = graph.at @p[%y, %x] : i32
    graph.yield %0 : i32
  }
  graph.realize @out = @f[8, 8] : tensor<8x8xi32>
  graph.entry @run fetches [@out]
}

schedule.def @s for @levels {
  schedule.stage @f {
    schedule.split y into yo, yi by 4
    schedule.parallel yo
    schedule.vectorize x
  }
  schedule.stage @p {
    schedule.store_at @f yo
    schedule.compute_at @f yi
  }
}

// -----

// The members share `y`, and each has its own `x`.
// CHECK-LABEL: nest.entry @fused_run(
// CHECK: nest.region "p"
// CHECK: nest.region "q"
// CHECK: nest.for serial %y
// CHECK-NOT: nest.for serial %y
// CHECK: nest.for serial %x
// CHECK: nest.store "p"
// CHECK-NOT: nest.for serial %y
// CHECK: nest.for serial %x
// CHECK: nest.store "q"
graph.def @fused {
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
  graph.entry @run fetches [@out]
}

schedule.def @s for @fused {
  schedule.stage @p {
    schedule.compute_root
  }
  schedule.stage @q {
    schedule.compute_root
    schedule.compute_with @p y
  }
}

// -----

// A tail becomes a loop bound, with no branch. Reduction loops are innermost.
// CHECK-LABEL: nest.entry @tail_run(
// CHECK: nest.region "u"
// CHECK: nest.for serial %xo
// CHECK-NOT: scf.if
// CHECK: affine.min
// CHECK-NOT: scf.if
// CHECK: nest.for serial %xi
// CHECK-NOT: scf.if
// CHECK: nest.for serial %k
// CHECK: nest.store "u"
graph.def @tail {
  graph.stage @f(%x) -> i32 {
    %0 = arith.index_cast %x : index to i32
    graph.yield %0 : i32
  }
  graph.update @u of @f(%x) over (%k = 0 to 3) {
    %0 = graph.at @f[%x] : i32
    %1 = arith.index_cast %k : index to i32
    %2 = arith.muli %0, %1 : i32
    graph.store %2 into [%x] : i32
  }
  graph.realize @out = @f[7] : tensor<7xi32>
  graph.entry @run fetches [@out]
}

schedule.def @s for @tail {
  schedule.stage @u {
    schedule.split x into xo, xi by 4 tail guard
  }
}
