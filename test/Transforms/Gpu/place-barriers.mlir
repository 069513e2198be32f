// RUN: weft-opt %s --weft-place-barriers --split-input-file --verify-diagnostics | FileCheck %s

// One barrier serves both producers, and none stands between the consumers.
// CHECK-LABEL: nest.kernel @straight
// CHECK-NOT:   gpu.barrier
// CHECK:       memref.store %{{.*}}, %other
// CHECK-NEXT:  }
// CHECK-NEXT:  gpu.barrier
// CHECK-NOT:   gpu.barrier
nest.kernel @straight(%v: f32) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c32 = arith.constant 32 : index
  %tile = nest.alloc "tile"() {memory = 3 : i32} : memref<32xf32>
  %other = nest.alloc "other"() {memory = 3 : i32} : memref<32xf32>
  %own = nest.alloc "own"() {memory = 2 : i32} : memref<32xf32>
  nest.for gpu_blocks %b = %c0 to %c2 {
    nest.for gpu_threads %t = %c0 to %c32 {
      memref.store %v, %tile[%t] : memref<32xf32>
    } {id_count = 32 : i64, id_stride = 1 : i64}
    nest.for gpu_threads %t = %c0 to %c32 {
      memref.store %v, %other[%t] : memref<32xf32>
    } {id_count = 32 : i64, id_stride = 1 : i64}
    nest.for gpu_threads %t = %c0 to %c32 {
      %x = memref.load %tile[%c0] : memref<32xf32>
      memref.store %v, %own[%t] : memref<32xf32>
    } {id_count = 32 : i64, id_stride = 1 : i64}
    nest.for gpu_threads %t = %c0 to %c32 {
      %x = memref.load %other[%c0] : memref<32xf32>
      memref.store %v, %own[%t] : memref<32xf32>
    } {id_count = 32 : i64, id_stride = 1 : i64}
  }
}

// -----

// The next iteration must not overwrite what this one still reads.
// CHECK-LABEL: nest.kernel @repeated
// CHECK:       nest.for serial
// CHECK-NEXT:    gpu.barrier
// CHECK:         memref.store
// CHECK:         gpu.barrier
// CHECK:         memref.load
nest.kernel @repeated(%v: f32) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c32 = arith.constant 32 : index
  %tile = nest.alloc "tile"() {memory = 3 : i32} : memref<32xf32>
  %other = nest.alloc "other"() {memory = 3 : i32} : memref<32xf32>
  %own = nest.alloc "own"() {memory = 2 : i32} : memref<32xf32>
  nest.for gpu_blocks %b = %c0 to %c2 {
    nest.for serial %k = %c0 to %c32 {
      nest.for gpu_threads %t = %c0 to %c32 {
        memref.store %v, %tile[%t] : memref<32xf32>
      } {id_count = 32 : i64, id_stride = 1 : i64}
      nest.for gpu_threads %t = %c0 to %c32 {
        %x = memref.load %tile[%c0] : memref<32xf32>
      } {id_count = 32 : i64, id_stride = 1 : i64}
    }
  }
}

// -----

// A barrier in a branch that may be skipped settles nothing after it.
// CHECK-LABEL: nest.kernel @skipped
// CHECK:       scf.if
// CHECK-NEXT:    gpu.barrier
// CHECK:       gpu.barrier
// CHECK-NEXT:  nest.for gpu_threads
nest.kernel @skipped(%v: f32, %maybe: i1) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c32 = arith.constant 32 : index
  %tile = nest.alloc "tile"() {memory = 3 : i32} : memref<32xf32>
  %other = nest.alloc "other"() {memory = 3 : i32} : memref<32xf32>
  %own = nest.alloc "own"() {memory = 2 : i32} : memref<32xf32>
  nest.for gpu_blocks %b = %c0 to %c2 {
    nest.for gpu_threads %t = %c0 to %c32 {
      memref.store %v, %tile[%t] : memref<32xf32>
    } {id_count = 32 : i64, id_stride = 1 : i64}
    scf.if %maybe {
      nest.for gpu_threads %t = %c0 to %c32 {
        %x = memref.load %tile[%c0] : memref<32xf32>
      } {id_count = 32 : i64, id_stride = 1 : i64}
    }
    nest.for gpu_threads %t = %c0 to %c32 {
      %x = memref.load %tile[%c0] : memref<32xf32>
    } {id_count = 32 : i64, id_stride = 1 : i64}
  }
}

// -----

// Atomic updates may overlap only if they commute.
// CHECK-LABEL: nest.kernel @atomics
// CHECK:       atomic addi
// CHECK-NOT:   gpu.barrier
// CHECK:       atomic addi
// CHECK:       gpu.barrier
// CHECK:       atomic ori
nest.kernel @atomics(%a: memref<i32>, %v: i32) {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  nest.for gpu_blocks %b = %c0 to %c8 {
    nest.for gpu_threads %t = %c0 to %c8 {
      nest.accumulate atomic addi %v into %a[] : memref<i32> {
      ^bb0(%old: i32, %new: i32):
        %result = arith.addi %old, %new : i32
        nest.yield %result : i32
      }
    }
    nest.for gpu_threads %t = %c0 to %c8 {
      nest.accumulate atomic addi %v into %a[] : memref<i32> {
      ^bb0(%old: i32, %new: i32):
        %result = arith.addi %old, %new : i32
        nest.yield %result : i32
      }
    }
    nest.for gpu_threads %t = %c0 to %c8 {
      nest.accumulate atomic ori %v into %a[] : memref<i32> {
      ^bb0(%old: i32, %new: i32):
        %result = arith.ori %old, %new : i32
        nest.yield %result : i32
      }
    }
  }
}
