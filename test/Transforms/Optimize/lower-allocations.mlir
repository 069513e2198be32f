// RUN: weft-opt %s --weft-lower-allocations | FileCheck %s \
// RUN:   --implicit-check-not=nest.alloc

// CHECK-LABEL: func.func @small
// CHECK: nest.for parallel
// CHECK-NEXT: %[[P:.*]] = memref.alloca() {{.*}} memref<4xf32>
// CHECK-NEXT: nest.for serial
// CHECK: memref.store %{{.*}}, %[[P]]
func.func @small(%n: index, %v: f32) {
  %c0 = arith.constant 0 : index
  nest.for parallel %y = %c0 to %n {
    nest.for serial %x = %c0 to %n {
      %p = nest.alloc "p"() : memref<4xf32>
      memref.store %v, %p[%c0] : memref<4xf32>
    }
  }
  return
}

// @p is freed before @q is allocated, and @unused never is.
// CHECK-LABEL: func.func @lifetimes
// CHECK: %[[P:.*]] = memref.alloc({{.*}} {alignment = 64 : i64}
// CHECK: nest.check %{{.*}} else 4 ["cannot allocate 'p' with the shape [",
// CHECK: memref.store
// CHECK-NEXT: memref.dealloc %[[P]]
// CHECK: %[[Q:.*]] = memref.alloc(
// CHECK: memref.store
// CHECK-NEXT: memref.dealloc %[[Q]]
// CHECK-NEXT: return
func.func @lifetimes(%n: index, %v: f32) {
  %c0 = arith.constant 0 : index
  %unused = nest.alloc "unused"(%n) : memref<?xf32>
  %p = nest.alloc "p"(%n) : memref<?xf32>
  %q = nest.alloc "q"() : memref<1000000xf32>
  memref.store %v, %p[%c0] : memref<?xf32>
  memref.store %v, %q[%c0] : memref<1000000xf32>
  return
}

// CHECK-LABEL: func.func @as_asked
// CHECK: memref.alloca() {{.*}} memref<100000xf32>
// CHECK: memref.alloc(
func.func @as_asked(%x: index) {
  %stack = nest.alloc "stack"() {memory = 0 : i32} : memref<100000xf32>
  %heap = nest.alloc "heap"() {memory = 1 : i32} : memref<f32>
  %v = memref.load %stack[%x] : memref<100000xf32>
  memref.store %v, %heap[] : memref<f32>
  return
}
