// RUN: weft-opt %s --weft-divide-registers --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-LABEL: nest.entry @interleaved
// CHECK:       nest.alloc "sum"() {{.*}} : memref<4xf32>
// CHECK:       memref.store %{{.*}}[%c3{{.*}}] : memref<4xf32>
// CHECK:       memref.load %{{.*}}[%c0{{.*}}] : memref<4xf32>
nest.entry @interleaved(%v: f32) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c32 = arith.constant 32 : index
  nest.for gpu_blocks %b = %c0 to %c2 {
    %sum = nest.alloc "sum"() {memory = 2 : i32} : memref<128xf32>
    nest.for gpu_threads %t = %c0 to %c32 {
      %i = affine.apply affine_map<(t) -> (64 + 2 * t + 1)>(%t)
      memref.store %v, %sum[%i] : memref<128xf32>
    } {id_count = 32 : i64, id_stride = 1 : i64}
    nest.for gpu_threads %t = %c0 to %c32 {
      %i = affine.apply affine_map<(t) -> (2 * t)>(%t)
      %x = memref.load %sum[%i] : memref<128xf32>
      vector.print %x : f32
    } {id_count = 32 : i64, id_stride = 1 : i64}
  }
}

// -----

nest.entry @neighbour(%v: f32) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c32 = arith.constant 32 : index
  nest.for gpu_blocks %b = %c0 to %c2 {
    // expected-error @below {{'sum' cannot be in registers, since two threads may touch one point}}
    %sum = nest.alloc "sum"() {memory = 2 : i32} : memref<128xf32>
    nest.for gpu_threads %t = %c0 to %c32 {
      %i = affine.apply affine_map<(t) -> (t + 1)>(%t)
      // expected-note @below {{this access does not keep to points of the thread's own}}
      memref.store %v, %sum[%i] : memref<128xf32>
    } {id_count = 32 : i64, id_stride = 1 : i64}
  }
}

// -----

nest.entry @unlike(%v: f32) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c32 = arith.constant 32 : index
  nest.for gpu_blocks %b = %c0 to %c2 {
    // expected-error @below {{'sum' cannot be in registers}}
    %sum = nest.alloc "sum"() {memory = 2 : i32} : memref<128xf32>
    nest.for gpu_threads %t = %c0 to %c32 {
      memref.store %v, %sum[%t] : memref<128xf32>
    } {id_count = 32 : i64, id_stride = 1 : i64}
    nest.for gpu_threads %t = %c0 to %c32 {
      %i = affine.apply affine_map<(t) -> (2 * t)>(%t)
      // expected-note @below {{divides the points among the threads differently}}
      memref.store %v, %sum[%i] : memref<128xf32>
    } {id_count = 32 : i64, id_stride = 1 : i64}
  }
}
