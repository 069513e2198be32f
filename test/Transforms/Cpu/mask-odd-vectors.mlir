// RUN: weft-opt %s --weft-select-processor="triple=x86_64-linux-gnu cpu=x86-64-v4" \
// RUN:   --weft-mask-odd-vectors | FileCheck %s
// RUN: weft-opt %s --weft-select-processor="triple=x86_64-linux-gnu cpu=x86-64-v3" \
// RUN:   --weft-mask-odd-vectors | not grep masked

// CHECK-LABEL: func.func @copy
// CHECK: %[[MASK:.*]] = arith.constant dense<[true, true, true, false]>
// CHECK: vector.maskedload %{{.*}}], %[[MASK]], {{.*}} into vector<4xf32>
// CHECK: %[[MASK:.*]] = arith.constant dense<[true, true, true, false]>
// CHECK: vector.maskedstore %{{.*}}], %[[MASK]], {{.*}} vector<4xf32>
// CHECK-NEXT: memref.alloca
// CHECK-NEXT: vector.store
func.func @copy(%from: memref<?xf32>, %to: memref<?xf32>, %i: index) {
  %v = vector.load %from[%i] : memref<?xf32>, vector<3xf32>
  vector.store %v, %to[%i] : memref<?xf32>, vector<3xf32>
  %slot = memref.alloca() : memref<3xf32>
  vector.store %v, %slot[%i] : memref<3xf32>, vector<3xf32>
  return
}
