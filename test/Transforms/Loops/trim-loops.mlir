// RUN: weft-opt %s --weft-trim-loops | FileCheck %s

// CHECK:       #[[END:.*]] = affine_map<(d0) -> (d0 + 1)>
// CHECK-LABEL: nest.kernel @triangle
// CHECK:         nest.for serial %[[Y:.*]] = %c0{{.*}} to
// CHECK:           %[[UPPER:.*]] = affine.apply #[[END]](%[[Y]])
// CHECK:           nest.for serial %{{.*}} = %c0{{.*}} to %[[UPPER]]
nest.kernel @triangle(%t: memref<?x?xf32>, %n: index {nest.range = array<i64: 0, 4096>}, %v: f32) {
  %c0 = arith.constant 0 : index
  nest.for serial %y = %c0 to %n {
    nest.for serial %x = %c0 to %n {
      %below = arith.cmpi sle, %x, %y : index
      scf.if %below {
        memref.store %v, %t[%y, %x] : memref<?x?xf32>
      }
    }
  }
}

// CHECK-LABEL: nest.kernel @other_work
// CHECK-SAME:    %[[N:[a-z0-9]+]]: index
// CHECK:         nest.for serial %{{.*}} = %c0 to %[[N]]
nest.kernel @other_work(%t: memref<?xf32>, %n: index {nest.range = array<i64: 0, 4096>}, %v: f32) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  nest.for serial %x = %c0 to %n {
    %early = arith.cmpi slt, %x, %c4 : index
    scf.if %early {
      memref.store %v, %t[%c0] : memref<?xf32>
    }
    memref.store %v, %t[%x] : memref<?xf32>
  }
}
