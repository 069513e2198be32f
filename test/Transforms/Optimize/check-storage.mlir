// RUN: weft-opt %s --weft-check-storage | FileCheck %s

// Tensors are not intermediate storage, and get no check.
// CHECK-LABEL: func.func @accesses(
// CHECK-SAME: %[[T:[^:]*]]: memref<4xf32>
// CHECK: %[[P:.*]] = nest.alloc "p"() {memory = 1 : i32}
// CHECK-NOT: nest.check
// CHECK: memref.load %[[T]]
// CHECK: nest.check {{.*}}internal error: this lies outside the storage of 'p'
// CHECK: memref.store %{{.*}}, %[[P]]
func.func @accesses(%t: memref<4xf32>, %x: index) {
  %p = nest.alloc "p"() : memref<4xf32>
  %v = memref.load %t[%x] : memref<4xf32>
  memref.store %v, %p[%x] : memref<4xf32>
  return
}
