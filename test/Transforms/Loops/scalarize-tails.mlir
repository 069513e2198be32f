// RUN: weft-opt %s --weft-select-processor="triple=x86_64-linux-gnu cpu=x86-64-v3" \
// RUN:   --weft-scalarize-tails | FileCheck %s
// RUN: weft-opt %s --weft-select-processor="triple=x86_64-linux-gnu cpu=x86-64-v4" \
// RUN:   --weft-scalarize-tails | not grep serial

// CHECK-LABEL: nest.kernel @maybe_full
// CHECK: scf.if
// CHECK-NEXT: nest.for vector %{{.*}} to %c16
// CHECK: else
// CHECK-NEXT: nest.for serial
nest.kernel @maybe_full(%t: memref<?xi16>, %n: index, %v: i16) {
  %c0 = arith.constant 0 : index
  %lanes = affine.min affine_map<(n) -> (n, 16)>(%n)
  nest.for vector %x = %c0 to %lanes {
    memref.store %v, %t[%x] : memref<?xi16>
  }
}

// CHECK-LABEL: nest.kernel @never_full
// CHECK-NOT: nest.for vector
// CHECK: nest.for serial
nest.kernel @never_full(%t: memref<?xi16>, %n: index, %v: i16) {
  %c0 = arith.constant 0 : index
  %lanes = affine.min affine_map<(n) -> (n, 15)>(%n)
  nest.for vector %x = %c0 to %lanes {
    memref.store %v, %t[%x] : memref<?xi16>
  }
}

// CHECK-LABEL: nest.kernel @maskable
// CHECK-NOT: nest.for serial
nest.kernel @maskable(%t: memref<?xf32>, %n: index, %v: f32) {
  %c0 = arith.constant 0 : index
  %lanes = affine.min affine_map<(n) -> (n, 8)>(%n)
  nest.for vector %x = %c0 to %lanes {
    memref.store %v, %t[%x] : memref<?xf32>
  }
}
