// RUN: weft-opt %s --weft-specialize-strides | FileCheck %s
// RUN: weft-opt %s --weft-specialize-strides=assume-dense \
// RUN:   | FileCheck %s --check-prefix=DENSE --implicit-check-not=scf.if
// RUN: weft-opt %s --weft-specialize-strides=max-ops=1 | not grep scf.if

!pixels = memref<?x?x3xi8, strided<[?, ?, 1], offset: ?>>

// CHECK-LABEL: nest.entry @channels(
// CHECK-SAME: %[[STRIDE:[^:]*]]: index
// CHECK: %[[IS_DENSE:.*]] = arith.cmpi eq, %[[STRIDE]], %c3
nest.entry @channels(%stride: index, %base: memref<i8>, %n: index, %v: i8) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %t = memref.reinterpret_cast %base to offset: [%n], sizes: [%n, %n, 3],
      strides: [%n, %stride, 1] : memref<i8> to !pixels
  // CHECK: scf.if %[[IS_DENSE]]
  // CHECK: memref.store {{.*}} strided<[?, 3, 1]
  // CHECK: else
  // CHECK: memref.store {{.*}} strided<[?, ?, 1]
  // DENSE: memref.store {{.*}} strided<[?, 3, 1]
  nest.for vector %x = %c0 to %c4 {
    memref.store %v, %t[%c0, %x, %c0] : !pixels
  }
  // Scalar code gains too little.
  // CHECK-NOT: scf.if
  // CHECK: nest.for serial
  nest.for serial %x = %c0 to %c4 {
    memref.store %v, %t[%c0, %x, %c0] : !pixels
  }
}
