// RUN: weft-opt %s --weft-use-native-atomics --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-LABEL: nest.entry @single
// CHECK:       arith.cmpf uge
// CHECK:         memref.atomic_rmw addf
// CHECK:       } else {
// CHECK:         memref.generic_atomic_rmw
nest.entry @single(%m: memref<f32>, %v: f32) {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %old = memref.generic_atomic_rmw %m[] : memref<f32> {
    ^bb0(%x: f32):
      %y = arith.addf %x, %v : f32
      memref.atomic_yield %y : f32
    }
    gpu.terminator
  }
}

// -----

// CHECK-LABEL: nest.entry @double
// CHECK:       memref.atomic_rmw addf
// CHECK-NOT:   generic
nest.entry @double(%m: memref<f64>, %v: f64) {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %old = memref.generic_atomic_rmw %m[] : memref<f64> {
    ^bb0(%x: f64):
      %y = arith.addf %x, %v : f64
      memref.atomic_yield %y : f64
    }
    gpu.terminator
  }
}

// -----

// CHECK-LABEL: nest.entry @product
// CHECK:       memref.generic_atomic_rmw
nest.entry @product(%m: memref<f64>, %v: f64) {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %old = memref.generic_atomic_rmw %m[] : memref<f64> {
    ^bb0(%x: f64):
      %y = arith.mulf %x, %v : f64
      memref.atomic_yield %y : f64
    }
    gpu.terminator
  }
}
