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

// CHECK-LABEL: nest.kernel @guarded
// CHECK: scf.if
// CHECK: nest.for vector
// CHECK-NOT: scf.if
// CHECK: else
// CHECK-NEXT: nest.for serial
// CHECK: scf.if
nest.kernel @guarded(%t: memref<?xi16>, %n: index, %v: i16) {
  %c0 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  nest.for vector %x = %c0 to %c16 {
    %even = affine.apply affine_map<(x) -> (x * 2)>(%x)
    %room = affine.apply affine_map<(x, n) -> (n - x * 2 - 1)>(%x, %n)
    %fits = arith.cmpi sge, %room, %c0 : index
    scf.if %fits {
      memref.store %v, %t[%even] : memref<?xi16>
    }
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
