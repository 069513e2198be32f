// RUN: weft-opt %s --weft-hoist-allocations --mlir-print-local-scope | FileCheck %s

// A loop that never runs gets no room.
// CHECK-LABEL: nest.entry @invariant(
// CHECK-SAME: %[[N:[^:]*]]: index, %[[WIDTH:[^:]*]]: index
// CHECK: %[[ROOM:.*]] = arith.select %{{.*}}, %{{.*}}, %c0
// CHECK: nest.alloc "f"(%[[ROOM]])
// CHECK-NEXT: nest.for
nest.entry @invariant(%n: index, %width: index, %v: f32) {
  %c0 = arith.constant 0 : index
  nest.for serial %y = %c0 to %n {
    %f = nest.alloc "f"(%width) : memref<?xf32>
    memref.store %v, %f[%c0] : memref<?xf32>
  }
}

// Each thread needs its own, but one size does for all strips.
// CHECK-LABEL: nest.entry @strips
// CHECK: %[[ROWS:.*]] = affine.max
// CHECK: nest.for parallel
// CHECK-NEXT: nest.alloc "f"(%[[ROWS]])
nest.entry @strips(%n: index, %height: index, %v: f32) {
  %c0 = arith.constant 0 : index
  nest.for parallel %y = %c0 to %n {
    %rows = affine.min affine_map<(y, h) -> (32, h - 32 * y)>(%y, %height)
    %f = nest.alloc "f"(%rows) : memref<?x9000xf32>
    memref.store %v, %f[%c0, %c0] : memref<?x9000xf32>
  }
}

// CHECK-LABEL: nest.entry @stays
// CHECK: nest.for
// CHECK-NEXT: nest.alloc "growing"
// CHECK: nest.alloc "small"
// CHECK: scf.if
// CHECK-NEXT: nest.alloc "guarded"
nest.entry @stays(%n: index, %flag: i1, %v: f32) {
  %c0 = arith.constant 0 : index
  nest.for serial %y = %c0 to %n {
    %growing = nest.alloc "growing"(%y) : memref<?xf32>
    memref.store %v, %growing[%c0] : memref<?xf32>
    %small = nest.alloc "small"() : memref<8xf32>
    memref.store %v, %small[%c0] : memref<8xf32>
    scf.if %flag {
      %guarded = nest.alloc "guarded"(%n) : memref<?xf32>
      memref.store %v, %guarded[%c0] : memref<?xf32>
    }
  }
}
