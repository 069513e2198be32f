// RUN: weft-opt %s --weft-to-llvm | FileCheck %s
// RUN: weft-compile %s -o %t.ll && FileCheck %s --check-prefix=OPTIMIZED < %t.ll

// CHECK: %[[LOADED:.*]] = llvm.intr.masked.load
// CHECK-NEXT: %[[FROZEN:.*]] = llvm.freeze %[[LOADED]]
// CHECK: llvm.select %{{.*}}, %[[FROZEN]]

// OPTIMIZED-LABEL: define {{.*}} @load_stays_before_store(
// OPTIMIZED: call <4 x i32> @llvm.masked.load
// OPTIMIZED: store <4 x i32>
func.func @load_stays_before_store(%buffer: memref<4xi32>, %mask: vector<4xi1>,
                                   %new: vector<4xi32>) -> vector<4xi32> {
  %c0 = arith.constant 0 : index
  %zeros = arith.constant dense<0> : vector<4xi32>
  %old = vector.maskedload %buffer[%c0], %mask, %zeros
      : memref<4xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32>
  vector.store %new, %buffer[%c0] : memref<4xi32>, vector<4xi32>
  %result = arith.select %mask, %old, %new : vector<4xi1>, vector<4xi32>
  return %result : vector<4xi32>
}
