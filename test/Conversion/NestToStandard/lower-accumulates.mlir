// RUN: weft-opt %s --weft-lower-accumulates | FileCheck %s \
// RUN:   --implicit-check-not='nest.{{accumulate|yield}}'

// CHECK-LABEL: nest.kernel @plain(
// CHECK-SAME: %[[M:.*]]: memref<i32>, %[[V:.*]]: i32)
// CHECK-NEXT: %[[OLD:.*]] = memref.load %[[M]][]
// CHECK-NEXT: %[[SUM:.*]] = arith.addi %[[OLD]], %[[V]]
// CHECK-NEXT: memref.store %[[SUM]], %[[M]][]
nest.kernel @plain(%m: memref<i32>, %v: i32) {
  nest.accumulate addi %v into %m[] : memref<i32> {
  ^bb0(%old: i32, %new: i32):
    %sum = arith.addi %old, %new : i32
    nest.yield %sum : i32
  }
}

// CHECK-LABEL: nest.kernel @atomic_integer
// CHECK-NEXT: memref.atomic_rmw addi
// CHECK-NEXT: }
nest.kernel @atomic_integer(%m: memref<i32>, %v: i32) {
  nest.accumulate atomic addi %v into %m[] : memref<i32> {
  ^bb0(%old: i32, %new: i32):
    %sum = arith.addi %old, %new : i32
    nest.yield %sum : i32
  }
}

// CHECK-LABEL: nest.kernel @atomic_float
// CHECK-NEXT: memref.generic_atomic_rmw
// CHECK-NEXT: ^bb0(%[[OLD:.*]]: f32):
// CHECK-NEXT: %[[SUM:.*]] = arith.addf %[[OLD]],
// CHECK-NEXT: memref.atomic_yield %[[SUM]]
nest.kernel @atomic_float(%m: memref<f32>, %v: f32) {
  nest.accumulate atomic addf %v into %m[] : memref<f32> {
  ^bb0(%old: f32, %new: f32):
    %sum = arith.addf %old, %new : f32
    nest.yield %sum : f32
  }
}
