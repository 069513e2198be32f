// RUN: weft-opt %s --weft-spill-distant-values="max-size=1 distance=13 max-values=0" \
// RUN:   | FileCheck %s
// RUN: weft-opt %s --weft-spill-distant-values="max-size=1 distance=13 max-values=1" \
// RUN:   | not grep alloca

// CHECK: %[[ARRAY:.*]] = memref.alloca() : memref<1xmemref<?xf32>>
// CHECK: %[[BUFFER:.*]] = memref.alloc
// CHECK: memref.store %[[BUFFER]], %[[ARRAY]]
// CHECK: memref.store %arg1, %[[BUFFER]]
// CHECK: scf.for
// CHECK: %[[INSIDE:.*]] = memref.load %[[ARRAY]]
// CHECK-NEXT: scf.for
// CHECK-NEXT: memref.store %arg1, %[[INSIDE]]
// CHECK: %[[AFTER:.*]] = memref.load %[[ARRAY]]
// CHECK-NEXT: memref.dealloc %[[AFTER]]
func.func @around_a_loop(%n: index, %v: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %buffer = memref.alloc(%n) : memref<?xf32>
  memref.store %v, %buffer[%c0] : memref<?xf32>
  scf.for %y = %c0 to %n step %c1 {
    scf.for %x = %c0 to %n step %c1 {
      memref.store %v, %buffer[%x] : memref<?xf32>
    }
  }
  memref.dealloc %buffer : memref<?xf32>
  return
}
