// RUN: weft-opt %s --weft-use-runtime | FileCheck %s

// CHECK-LABEL: func @pooled(
// CHECK-NEXT:    %[[MODE:.*]] = llvm.call @weftEnter()
// CHECK:         %[[BYTES:.*]] = arith.muli %{{.*}}, %c4_i64
// CHECK:         %[[BLOCK:.*]] = llvm.call @weftAllocate(%{{.*}}, %[[BYTES]])
// CHECK:         llvm.call @weftRelease(%{{.*}}, %[[BLOCK]], %[[BYTES]])
// CHECK-NEXT:    llvm.call @weftLeave(%[[MODE]])
// CHECK-NEXT:    return
func.func @pooled(%n: index) {
  %block = memref.alloc(%n) {alignment = 64} : memref<?xf32>
  memref.dealloc %block : memref<?xf32>
  return
}

// Its caller has set the mode, and will `free` the result.
// CHECK-LABEL: func private @escapes(
// CHECK-NEXT:    memref.alloc
// CHECK-NEXT:    return
func.func private @escapes(%n: index) -> memref<?xf32> {
  %block = memref.alloc(%n) : memref<?xf32>
  return %block : memref<?xf32>
}

// CHECK: llvm.func @weftAllocate(!llvm.ptr, i64) -> (!llvm.ptr {llvm.noalias})
