// RUN: weft-opt %s --weft-scalarize-registers | FileCheck %s

// CHECK-LABEL: nest.kernel @overlapping
// CHECK-COUNT-2: memref.store {{.*}}, %own
// CHECK:       memref.load %own[%c1
// CHECK:       memref.load %own[%c2
// CHECK:       vector.from_elements
// CHECK:       vector.store {{.*}}, %tile
nest.kernel @overlapping(%v: vector<2xf32>) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %own = nest.alloc "own"() {memory = 2 : i32} : memref<4xf32>
  %tile = nest.alloc "tile"() {memory = 3 : i32} : memref<4xf32>
  vector.store %v, %own[%c2] : memref<4xf32>, vector<2xf32>
  %w = vector.load %own[%c1] : memref<4xf32>, vector<2xf32>
  vector.store %w, %tile[%c2] : memref<4xf32>, vector<2xf32>
}
