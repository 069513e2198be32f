// RUN: weft-opt %s --weft-unroll-loops --weft-simplify-indices | FileCheck %s

// CHECK-LABEL: nest.kernel @constant
// CHECK: nest.for serial %[[Y:.*]] =
// CHECK-NEXT: memref.store %{{.*}}[%[[Y]], %c3{{.*}}]
// CHECK-NEXT: memref.store %{{.*}}[%[[Y]], %c4{{.*}}]
// CHECK-NEXT: }
nest.kernel @constant(%t: memref<?x?xf32>, %n: index, %v: f32) {
  %c3 = arith.constant 3 : index
  %c5 = arith.constant 5 : index
  nest.for serial %y = %c3 to %n {
    nest.for unrolled %x = %c3 to %c5 {
      memref.store %v, %t[%y, %x] : memref<?x?xf32>
    }
  }
}

// The extent is at most 2, and each copy needs its guard.
// CHECK-LABEL: nest.kernel @bounded
// CHECK: scf.if
// CHECK-NEXT: memref.store %{{.*}}[%c0{{.*}}]
// CHECK: scf.if
// CHECK-NEXT: memref.store %{{.*}}[%c1{{.*}}]
// CHECK-NOT: memref.store
nest.kernel @bounded(%t: memref<?xf32>, %m: index, %n: index, %v: f32) {
  %c0 = arith.constant 0 : index
  %end = affine.min affine_map<(n) -> (n, 2)>(%n)
  nest.for serial %y = %c0 to %m {
    nest.for unrolled %x = %c0 to %end {
      memref.store %v, %t[%x] : memref<?xf32>
    }
  }
}
