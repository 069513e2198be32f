// RUN: weft-opt %s --weft-simplify-indices | FileCheck %s

// CHECK-LABEL: nest.kernel @decided_by_loop
// CHECK: nest.for serial %[[X:.*]] =
// CHECK-NEXT: memref.store %{{.*}}[%[[X]]]
// CHECK-NEXT: }
nest.kernel @decided_by_loop(%t: memref<?xf32>, %n: index, %v: f32) {
  %c0 = arith.constant 0 : index
  nest.for serial %x = %c0 to %n {
    %below = affine.min affine_map<(x, n) -> (x, n - 1)>(%x, %n)
    %clamped = affine.max affine_map<(x) -> (x, 0)>(%below)
    %left = affine.apply affine_map<(x, n) -> (n - x - 1)>(%x, %n)
    %inside = arith.cmpi sge, %left, %c0 : index
    scf.if %inside {
      memref.store %v, %t[%clamped] : memref<?xf32>
    }
  }
}

// CHECK-LABEL: nest.kernel @once_and_never
// CHECK-NOT: nest.for
// CHECK: memref.store %{{.*}}[%c3{{.*}}]
// CHECK-NOT: memref.store
nest.kernel @once_and_never(%t: memref<?xf32>, %v: f32) {
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  nest.for serial %x = %c3 to %c4 {
    memref.store %v, %t[%x] : memref<?xf32>
  }
  nest.for serial %x = %c4 to %c3 {
    memref.store %v, %t[%x] : memref<?xf32>
  }
}

// The first clamp leaves the loop. The second is needed where it is.
// CHECK-LABEL: nest.kernel @undecided
// CHECK: %[[ROW:.*]] = affine.max
// CHECK: nest.for serial %[[X:.*]] =
// CHECK-NEXT: %[[COLUMN:.*]] = affine.max #{{.*}}(%[[X]])
// CHECK-NEXT: memref.store %{{.*}}[%[[ROW]], %[[COLUMN]]]
nest.kernel @undecided(%t: memref<?x?xf32>, %y: index, %n: index, %v: f32) {
  %c0 = arith.constant 0 : index
  nest.for serial %x = %c0 to %n {
    %row = affine.max affine_map<(y) -> (y - 1, 0)>(%y)
    %column = affine.max affine_map<(x) -> (x - 1, 0)>(%x)
    memref.store %v, %t[%row, %column] : memref<?x?xf32>
  }
}

// The branch implies the bound, but the vectorizer does not look at branches.
// CHECK-LABEL: nest.kernel @bound_of_vector
// CHECK: %[[N:.*]] = arith.index_cast
// CHECK: nest.for vector %{{.*}} = %{{.*}} to %[[N]] {
// CHECK: } {max_extent = 8 : i64}
nest.kernel @bound_of_vector(%t: memref<?xf32>, %count: i32, %v: f32) {
  %n = arith.index_cast %count : i32 to index
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %isShort = arith.cmpi sle, %n, %c8 : index
  %end = affine.min affine_map<(n) -> (n, 8)>(%n)
  scf.if %isShort {
    nest.for vector %x = %c0 to %end {
      memref.store %v, %t[%x] : memref<?xf32>
    }
  }
}

// The loop's end holds the same maximum as the clamp, and the two cancel.
// CHECK-LABEL: nest.kernel @end_holds_clamp
// CHECK: nest.for serial
// CHECK-NEXT: affine.apply
// CHECK-NEXT: memref.store
nest.kernel @end_holds_clamp(%t: memref<?xf32>, %n: index, %v: f32) {
  %c0 = arith.constant 0 : index
  %last = affine.max affine_map<(n) -> (n - 15, 0)>(%n)
  %end = affine.min affine_map<(n, last) -> (n floordiv 16, last floordiv 32 + 1)>(%n, %last)
  nest.for serial %i = %c0 to %end {
    %x = affine.min affine_map<(i, last) -> (32 * i, last)>(%i, %last)
    memref.store %v, %t[%x] : memref<?xf32>
  }
}
