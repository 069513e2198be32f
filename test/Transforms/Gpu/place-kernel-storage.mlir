// RUN: weft-opt %s --weft-place-kernel-storage --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-LABEL: nest.entry @levels
// CHECK:       nest.alloc "tile"() {memory = 3 : i32}
// CHECK-NEXT:  nest.alloc "own"() {memory = 2 : i32}
// CHECK-NEXT:  nest.for gpu_blocks
nest.entry @levels() {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c32 = arith.constant 32 : index
  nest.for gpu_blocks %b = %c0 to %c2 {
    %tile = nest.alloc "tile"() : memref<12288xf32>
    nest.for gpu_threads %t = %c0 to %c32 {
      %own = nest.alloc "own"() : memref<4xf32>
    } {id_count = 32 : i64, id_stride = 1 : i64}
  }
}

// -----

nest.entry @too_large() {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c32 = arith.constant 32 : index
  // expected-error @below {{needs 49168 bytes of shared memory, but the limit is 49152}}
  nest.for gpu_blocks %b = %c0 to %c2 {
    // expected-note @below {{'tile' takes 49156}}
    %tile = nest.alloc "tile"() : memref<12289xf32>
  }
}

// -----

nest.entry @unbounded(%n: index) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c32 = arith.constant 32 : index
  nest.for gpu_blocks %b = %c0 to %c2 {
    // expected-error @below {{'tile' is stored inside a kernel, so its size needs a constant bound}}
    %tile = nest.alloc "tile"(%n) : memref<?xf32>
  }
}
