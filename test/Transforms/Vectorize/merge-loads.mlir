// RUN: weft-opt %s --weft-merge-loads | FileCheck %s

// CHECK-LABEL: nest.kernel @unrolled
// CHECK: %[[ROOT:.*]] = math.sqrt
// CHECK-NEXT: vector.load %arg1
// CHECK-NEXT: vector.store %[[ROOT]]
// CHECK-NEXT: vector.load %arg1
// CHECK-NEXT: vector.store %[[ROOT]]
nest.kernel @unrolled(%t: memref<?xf32>, %out: memref<?xf32>, %i: index, %j: index) {
  %0 = vector.load %t[%i] : memref<?xf32>, vector<4xf32>
  %1 = math.sqrt %0 : vector<4xf32>
  %before = vector.load %out[%i] : memref<?xf32>, vector<4xf32>
  vector.store %1, %out[%i] : memref<?xf32>, vector<4xf32>
  %2 = vector.load %t[%i] : memref<?xf32>, vector<4xf32>
  %3 = math.sqrt %2 : vector<4xf32>
  %after = vector.load %out[%i] : memref<?xf32>, vector<4xf32>
  vector.store %3, %out[%j] : memref<?xf32>, vector<4xf32>
  vector.print %before : vector<4xf32>
  vector.print %after : vector<4xf32>
}
