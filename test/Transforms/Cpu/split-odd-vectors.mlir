// RUN: weft-opt %s --weft-split-odd-vectors | FileCheck %s

// CHECK-LABEL: func @pixels
// CHECK-NOT:     vector<24xf32>
// CHECK-COUNT-3: arith.mulf {{.*}} : vector<8xf32>
// CHECK-COUNT-3: vector.store {{.*}} vector<8xf32>
func.func @pixels(%row: memref<?xf32>, %x: index, %weight: f32) {
  %weights = vector.broadcast %weight : f32 to vector<24xf32>
  %values = vector.load %row[%x] : memref<?xf32>, vector<24xf32>
  %scaled = arith.mulf %values, %weights : vector<24xf32>
  vector.store %scaled, %row[%x] : memref<?xf32>, vector<24xf32>
  return
}

// CHECK-LABEL: func @interleaving
// CHECK:         vector.load {{.*}} vector<12xi8>
// CHECK:         vector.store {{.*}} vector<12xi8>
func.func @interleaving(%row: memref<?xi8>, %x: index) {
  %planes = vector.load %row[%x] : memref<?xi8>, vector<12xi8>
  %pixels = vector.shuffle %planes, %planes [0, 4, 8, 1, 5, 9, 2, 6, 10, 3, 7, 11]
    : vector<12xi8>, vector<12xi8>
  vector.store %pixels, %row[%x] : memref<?xi8>, vector<12xi8>
  return
}
