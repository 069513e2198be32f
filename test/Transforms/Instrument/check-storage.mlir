// RUN: weft-opt %s --weft-check-storage | FileCheck %s

// Tensors are not intermediate storage, and get no check.
// CHECK-LABEL: nest.entry @accesses(
// CHECK-SAME: %[[T:[^:]*]]: memref<4xf32>
// CHECK: %[[P:.*]] = nest.alloc "p"() {memory = 1 : i32}
// CHECK-NOT: nest.check
// CHECK: memref.load %[[T]]
// CHECK: nest.check {{.*}}internal error: this lies outside the storage of 'p'
// CHECK: memref.store %{{.*}}, %[[P]]
nest.entry @accesses(%t: memref<4xf32>, %x: index) {
  %p = nest.alloc "p"() : memref<4xf32>
  %v = memref.load %t[%x] : memref<4xf32>
  memref.store %v, %p[%x] : memref<4xf32>
}

// A kernel cannot tell, and checks all.
// CHECK-LABEL: nest.kernel @arguments(
// CHECK: nest.check {{.*}}internal error: this lies outside its buffer
// CHECK-NEXT: memref.store
nest.kernel @arguments(%x: index, %v: f32, %p: memref<?xf32> {nest.written}) {
  memref.store %v, %p[%x] : memref<?xf32>
}
