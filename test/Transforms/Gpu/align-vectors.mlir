// RUN: weft-opt %s --weft-align-vectors --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-LABEL: nest.entry @rows
// CHECK:       memref.extract_aligned_pointer_as_index
// CHECK:       scf.if
// CHECK:         vector.load {{.*}} {alignment = 16 : i64}
// CHECK-NEXT:    vector.load {{.*}} {alignment = 8 : i64}
// CHECK-NEXT:    vector.load {{[^{]*}} : memref
// CHECK:       } else {
// CHECK-NOT:     alignment
nest.entry @rows(%m: memref<?x?xf32>) {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %x4 = affine.apply affine_map<(t) -> (4 * t + 4)>(%t)
    %x2 = affine.apply affine_map<(t) -> (4 * t + 2)>(%t)
    %x1 = affine.apply affine_map<(t) -> (4 * t + 1)>(%t)
    %v4 = vector.load %m[%by, %x4] : memref<?x?xf32>, vector<4xf32>
    %v2 = vector.load %m[%by, %x2] : memref<?x?xf32>, vector<4xf32>
    %v1 = vector.load %m[%by, %x1] : memref<?x?xf32>, vector<4xf32>
    gpu.terminator
  }
}

// -----

// Storage of the kernel's own needs no test, and its rows count.
// CHECK-LABEL: nest.entry @own
// CHECK-NOT:   scf.if
// CHECK:       vector.load {{.*}} {alignment = 8 : i64}
nest.entry @own() {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %m = memref.alloca() {alignment = 16 : i64} : memref<4x6xf32>
    %c0 = arith.constant 0 : index
    %v = vector.load %m[%t, %c0] : memref<4x6xf32>, vector<4xf32>
    gpu.terminator
  }
}
