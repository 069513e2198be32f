// RUN: weft-opt %s --weft-reduce-in-warps --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-LABEL: nest.kernel @one_element
// CHECK:       %[[OWN:.*]] = nest.alloc "warp"
// CHECK:       nest.for gpu_threads
// CHECK-NEXT:    nest.accumulate addi %{{.*}} into %[[OWN]][]
// CHECK-COUNT-5: gpu.shuffle xor
// CHECK:       scf.if
// CHECK-NEXT:    nest.accumulate atomic addi
nest.kernel @one_element(%sums: memref<?xi32>, %v: i32) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c32 = arith.constant 32 : index
  nest.for gpu_blocks %b = %c0 to %c2 {
    nest.for gpu_threads %t = %c0 to %c32 {
      nest.accumulate atomic addi %v into %sums[%b] : memref<?xi32> {
      ^bb0(%x: i32, %y: i32):
        %z = arith.addi %x, %y : i32
        nest.yield %z : i32
      }
    } {id_count = 32 : i64, id_stride = 1 : i64}
  }
}

// -----

// CHECK-LABEL: nest.kernel @own_element
// CHECK-NOT:   gpu.shuffle
nest.kernel @own_element(%sums: memref<?xi32>, %v: i32) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c32 = arith.constant 32 : index
  nest.for gpu_blocks %b = %c0 to %c2 {
    nest.for gpu_threads %t = %c0 to %c32 {
      nest.accumulate atomic addi %v into %sums[%t] : memref<?xi32> {
      ^bb0(%x: i32, %y: i32):
        %z = arith.addi %x, %y : i32
        nest.yield %z : i32
      }
    } {id_count = 32 : i64, id_stride = 1 : i64}
  }
}
