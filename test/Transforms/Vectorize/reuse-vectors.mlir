// RUN: weft-opt %s --weft-select-processor=triple=aarch64-linux-gnu \
// RUN:   --weft-reuse-vectors | FileCheck %s

!row = memref<?xf32>
!lanes = vector<4xf32>

// CHECK-LABEL: nest.kernel @carried
// CHECK: %[[SLOT:.*]] = memref.alloca() : memref<4xf32>
// CHECK: scf.if
// CHECK: %[[START:.*]] = math.sqrt
// CHECK: %[[MOVED:.*]] = vector.shuffle %[[START]], %{{.*}} [4, 4, 0, 1]
// CHECK: vector.store %[[MOVED]], %[[SLOT]]
// CHECK: nest.for
// CHECK: %[[LAST:.*]] = vector.load %[[SLOT]]
// CHECK: %[[NEXT:.*]] = math.sqrt
// CHECK-NOT: math.sqrt
// CHECK: vector.shuffle %[[LAST]], %[[NEXT]] [2, 3, 4, 5]
// CHECK: vector.shuffle %[[LAST]], %[[NEXT]] [3, 4, 5, 6]
// CHECK-NOT: math.sqrt
// CHECK: vector.store %[[NEXT]], %[[SLOT]]
nest.kernel @carried(%t: !row, %out: !row, %n: index) {
  %c0 = arith.constant 0 : index
  nest.for serial %x = %c0 to %n {
    %i0 = affine.apply affine_map<(x) -> (4 * x)>(%x)
    %i1 = affine.apply affine_map<(x) -> (4 * x + 1)>(%x)
    %i2 = affine.apply affine_map<(x) -> (4 * x + 2)>(%x)
    %t0 = vector.load %t[%i0] : !row, !lanes
    %r0 = math.sqrt %t0 : !lanes
    %t1 = vector.load %t[%i1] : !row, !lanes
    %r1 = math.sqrt %t1 : !lanes
    %t2 = vector.load %t[%i2] : !row, !lanes
    %r2 = math.sqrt %t2 : !lanes
    %sum = math.fma %r0, %r1, %r2 : !lanes
    vector.store %sum, %out[%i0] : !row, !lanes
  }
}

// A slot on the host's stack would be shared by all threads.
// CHECK-LABEL: nest.kernel @in_kernel
// CHECK-NOT: memref.alloca
// CHECK-COUNT-2: math.sqrt
nest.kernel @in_kernel(%t: !row, %out: !row, %n: index) {
  %c0 = arith.constant 0 : index
  nest.for gpu_blocks %block = %c0 to %n {
    nest.for serial %x = %c0 to %n {
      %i0 = affine.apply affine_map<(x) -> (4 * x)>(%x)
      %i1 = affine.apply affine_map<(x) -> (4 * x + 1)>(%x)
      %t0 = vector.load %t[%i0] : !row, !lanes
      %r0 = math.sqrt %t0 : !lanes
      %t1 = vector.load %t[%i1] : !row, !lanes
      %r1 = math.sqrt %t1 : !lanes
      %sum = arith.addf %r0, %r1 : !lanes
      vector.store %sum, %out[%i0] : !row, !lanes
    }
  }
}

// Without such a loop, the two ends cover what lies between.
// CHECK-LABEL: nest.kernel @ends
// CHECK: %[[FIRST:.*]] = math.sqrt
// CHECK: %[[LAST:.*]] = math.sqrt
// CHECK: %[[MIDDLE:.*]] = vector.shuffle %[[FIRST]], %[[LAST]] [1, 4, 5, 6]
// CHECK-NEXT: math.fma %[[FIRST]], %[[MIDDLE]], %[[LAST]]
nest.kernel @ends(%t: !row) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %t0 = vector.load %t[%c0] : !row, !lanes
  %r0 = math.sqrt %t0 : !lanes
  %t1 = vector.load %t[%c1] : !row, !lanes
  %r1 = math.sqrt %t1 : !lanes
  %t2 = vector.load %t[%c2] : !row, !lanes
  %r2 = math.sqrt %t2 : !lanes
  %sum = math.fma %r0, %r1, %r2 : !lanes
  vector.print %sum : !lanes
}

// A store may change what the next iteration reads, also through a view.
// CHECK-LABEL: nest.kernel @overwritten
// CHECK-NOT: vector.shuffle
nest.kernel @overwritten(%t: !row, %n: index) {
  %c0 = arith.constant 0 : index
  %view = memref.cast %t : !row to memref<64xf32>
  nest.for serial %x = %c0 to %n {
    %i0 = affine.apply affine_map<(x) -> (4 * x)>(%x)
    %i1 = affine.apply affine_map<(x) -> (4 * x + 1)>(%x)
    %t0 = vector.load %t[%i0] : !row, !lanes
    %r0 = math.sqrt %t0 : !lanes
    %t1 = vector.load %t[%i1] : !row, !lanes
    %r1 = math.sqrt %t1 : !lanes
    %sum = arith.addf %r0, %r1 : !lanes
    vector.store %sum, %view[%i1] : memref<64xf32>, !lanes
  }
}
