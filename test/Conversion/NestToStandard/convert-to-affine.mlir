// RUN: weft-opt %s --weft-convert-to-affine | FileCheck %s \
// RUN:   --implicit-check-not=nest.for

// CHECK-LABEL: nest.kernel @affine
// CHECK: affine.parallel (%[[Y:.*]]) = (0) to
// CHECK: affine.for %[[X:.*]] = 0 to
// CHECK: %[[VALUE:.*]] = affine.load %{{.*}}[%[[Y]], %[[X]] + 1]
// CHECK: affine.store %[[VALUE]], %{{.*}}[%[[Y]], %[[X]]]
nest.kernel @affine(%t: memref<?x?xf32>, %n: index) {
  %c0 = arith.constant 0 : index
  nest.for parallel %y = %c0 to %n {
    nest.for serial %x = %c0 to %n {
      %next = affine.apply affine_map<(x) -> (x + 1)>(%x)
      %v = memref.load %t[%y, %next] : memref<?x?xf32>
      memref.store %v, %t[%y, %x] : memref<?x?xf32>
    }
  }
}

// A value that is loaded in a loop is no affine symbol.
// CHECK-LABEL: nest.kernel @loaded_bound
// CHECK: affine.for
// CHECK: %[[END:.*]] = affine.load
// CHECK: scf.parallel (%{{.*}}) = (%{{.*}}) to (%[[END]])
// CHECK: scf.for %[[X:.*]] = %{{.*}} to %[[END]]
// CHECK: memref.store %{{.*}}[%{{.*}}, %[[X]]]
nest.kernel @loaded_bound(%ends: memref<?xindex>, %t: memref<?x?xf32>, %n: index, %v: f32) {
  %c0 = arith.constant 0 : index
  nest.for serial %i = %c0 to %n {
    %end = memref.load %ends[%i] : memref<?xindex>
    nest.for parallel %y = %c0 to %end {
      nest.for serial %x = %c0 to %end {
        memref.store %v, %t[%y, %x] : memref<?x?xf32>
      }
    }
  }
}
