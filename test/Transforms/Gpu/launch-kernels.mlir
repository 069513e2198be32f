// RUN: weft-opt %s --weft-launch-kernels --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-LABEL: nest.entry @storage
// CHECK-NOT:   nest.
// CHECK:       gpu.launch blocks({{.*}}) in (%{{.*}} = %c2{{.*}}) threads({{.*}}) in (%{{.*}} = %c32
// CHECK-SAME:    workgroup(%{{.*}} : memref<32xf32, #gpu.address_space<workgroup>>)
// CHECK:         memref.alloca() {alignment = 16 : i64} : memref<32xf32>
// The smaller stage runs under a guard.
// CHECK:         arith.cmpi slt, %{{.*}}, %c2
// CHECK-NOT:   nest.
nest.entry @storage(%v: f32) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c32 = arith.constant 32 : index
  %tile = nest.alloc "tile"() {memory = 3 : i32} : memref<32xf32>
  %other = nest.alloc "other"() {memory = 3 : i32} : memref<32xf32>
  %own = nest.alloc "own"() {memory = 2 : i32} : memref<32xf32>
  nest.for gpu_blocks %b = %c0 to %c2 {
    nest.for gpu_threads %t = %c0 to %c2 {
      memref.store %v, %tile[%t] : memref<32xf32>
    } {id_count = 2 : i64, id_stride = 1 : i64}
    nest.for gpu_threads %t = %c0 to %c32 {
      memref.store %v, %own[%t] : memref<32xf32>
    } {id_count = 32 : i64, id_stride = 1 : i64}
  }
}

// -----

// The host cuts the grid into parts, of which an empty grid has none.
// CHECK:       {{ceil|floor}}div 65535
// CHECK-LABEL: nest.entry @any_grid
// CHECK:       nest.for serial
// CHECK:         nest.for serial
// CHECK:           gpu.launch
nest.entry @any_grid(%out: memref<?x?xf32>, %rows: index, %columns: index, %v: f32) {
  %c0 = arith.constant 0 : index
  nest.for gpu_blocks %y = %c0 to %rows {
    nest.for gpu_blocks %x = %c0 to %columns {
      memref.store %v, %out[%y, %x] : memref<?x?xf32>
    }
  } {axis = 1 : i64}
}
