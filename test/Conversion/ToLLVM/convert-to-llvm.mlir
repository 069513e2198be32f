// RUN: weft-opt %s --weft-convert-to-llvm | FileCheck %s

// CHECK-LABEL: llvm.func @atomic_product
// CHECK:         %[[FIRST:.*]] = llvm.load %[[ADDRESS:.*]] atomic monotonic {{.*}} -> i32
// CHECK:         llvm.br ^[[RETRY:.*]](%[[FIRST]] : i32)
// CHECK:       ^[[RETRY]](%[[BITS:.*]]: i32):
// CHECK:         %[[OLD:.*]] = llvm.bitcast %[[BITS]] : i32 to f32
// CHECK:         %[[PRODUCT:.*]] = llvm.fmul %[[OLD]],
// CHECK:         %[[NEW:.*]] = llvm.bitcast %[[PRODUCT]] : f32 to i32
// CHECK:         llvm.cmpxchg %[[ADDRESS]], %[[BITS]], %[[NEW]]
// CHECK:         llvm.cond_br %{{.*}}, ^{{.*}}, ^[[RETRY]]
// CHECK:         llvm.return %[[OLD]]
func.func @atomic_product(%cell: memref<f32>, %x: f32) -> f32 {
  %old = memref.atomic_rmw mulf %x, %cell[] : (f32, memref<f32>) -> f32
  return %old : f32
}

// CHECK-LABEL: llvm.func @atomic_boolean
// CHECK:         llvm.trunc %{{.*}} : i8 to i1
// CHECK:         llvm.xor
// CHECK:         llvm.cmpxchg {{.*}} : !llvm.ptr, i8
func.func @atomic_boolean(%cell: memref<i1>, %x: i1) {
  %old = memref.generic_atomic_rmw %cell[] : memref<i1> {
  ^bb0(%current: i1):
    %next = arith.xori %current, %x : i1
    memref.atomic_yield %next : i1
  }
  return
}

// CHECK-LABEL: llvm.func @atomic_sum
// CHECK:         llvm.atomicrmw add
func.func @atomic_sum(%cell: memref<i32>, %x: i32) {
  %old = memref.atomic_rmw addi %x, %cell[] : (i32, memref<i32>) -> i32
  return
}
