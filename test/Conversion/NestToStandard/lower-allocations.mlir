// RUN: weft-opt %s --weft-lower-allocations | FileCheck %s \
// RUN:   --implicit-check-not=nest.alloc

// CHECK-LABEL: nest.kernel @small
// CHECK: nest.for parallel
// CHECK-NEXT: %[[P:.*]] = memref.alloca() {{.*}} memref<4xf32>
// CHECK-NEXT: nest.for serial
// CHECK: memref.store %{{.*}}, %[[P]]
nest.kernel @small(%n: index, %v: f32) {
  %c0 = arith.constant 0 : index
  nest.for parallel %y = %c0 to %n {
    nest.for serial %x = %c0 to %n {
      %p = nest.alloc "p"() : memref<4xf32>
      memref.store %v, %p[%c0] : memref<4xf32>
    }
  }
}

// @p is freed before @q is allocated, and @unused never is.
// CHECK-LABEL: nest.kernel @lifetimes
// CHECK: %[[P:.*]] = memref.alloc({{.*}} {alignment = 64 : i64}
// CHECK: nest.check %{{.*}} else 4 ["cannot allocate 'p' with the shape [",
// CHECK: memref.store
// CHECK-NEXT: memref.dealloc %[[P]]
// CHECK: %[[Q:.*]] = memref.alloc(
// CHECK: memref.store
// CHECK-NEXT: memref.dealloc %[[Q]]
// CHECK-NEXT: }
nest.kernel @lifetimes(%n: index, %v: f32) {
  %c0 = arith.constant 0 : index
  %unused = nest.alloc "unused"(%n) : memref<?xf32>
  %p = nest.alloc "p"(%n) : memref<?xf32>
  %q = nest.alloc "q"() : memref<1000000xf32>
  memref.store %v, %p[%c0] : memref<?xf32>
  memref.store %v, %q[%c0] : memref<1000000xf32>
}

// CHECK-LABEL: nest.kernel @as_asked
// CHECK: memref.alloca() {{.*}} memref<100000xf32>
// CHECK: memref.alloc(
nest.kernel @as_asked(%x: index) {
  %stack = nest.alloc "stack"() {memory = 0 : i32} : memref<100000xf32>
  %heap = nest.alloc "heap"() {memory = 1 : i32} : memref<f32>
  %v = memref.load %stack[%x] : memref<100000xf32>
  memref.store %v, %heap[] : memref<f32>
}

// The smaller ones fill the stack. The largest is allocated once all the same.
// CHECK-LABEL: nest.kernel @crowded
// CHECK-COUNT-2: memref.alloca() {{.*}} memref<6000xf32>
// CHECK: %[[LARGE:.*]] = memref.alloc(
// CHECK: nest.for
// CHECK: }
// CHECK-NEXT: memref.dealloc %[[LARGE]]
nest.kernel @crowded(%n: index, %v: f32) {
  nest.for serial %x = %n to %n {
    %a = nest.alloc "a"() : memref<8000xf32>
    %b = nest.alloc "b"() : memref<6000xf32>
    %c = nest.alloc "c"() : memref<6000xf32>
    memref.store %v, %a[%x] : memref<8000xf32>
    memref.store %v, %b[%x] : memref<6000xf32>
    memref.store %v, %c[%x] : memref<6000xf32>
  }
}
