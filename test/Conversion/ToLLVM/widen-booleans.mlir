// RUN: weft-opt %s --weft-widen-booleans | FileCheck %s

// CHECK-LABEL: func.func @copy
// CHECK:         %[[BYTES:.*]] = builtin.unrealized_conversion_cast %arg0 : memref<?xi1> to memref<?xi8>
// CHECK:         %[[WIDE:.*]] = vector.load %[[BYTES]]{{.*}} vector<8xi8>
// CHECK:         %[[FLAGS:.*]] = arith.trunci %[[WIDE]] : vector<8xi8> to vector<8xi1>
// CHECK:         %[[STORED:.*]] = arith.extui %[[FLAGS]]
// CHECK:         vector.maskedstore %{{.*}}, %[[FLAGS]], %[[STORED]] : memref<?xi8>
func.func @copy(%from: memref<?xi1>, %to: memref<?xi1>, %i: index) {
  %v = vector.load %from[%i] : memref<?xi1>, vector<8xi1>
  vector.maskedstore %to[%i], %v, %v : memref<?xi1>, vector<8xi1>, vector<8xi1>
  return
}
