// RUN: weft-opt %s --verify-roundtrip | FileCheck %s
// RUN: weft-opt %s --mlir-print-op-generic | weft-opt | FileCheck %s

// CHECK-LABEL: func.func @entries
func.func @entries(%arg0: memref<?xf32>, %arg1: memref<i32>, %arg2: index, %arg3: i1) {
  // CHECK: nest.check %arg3 else 1 ["has ", " rows"](%arg2)
  nest.check %arg3 else 1 ["has ", " rows"](%arg2)
  // CHECK: nest.check deferred %arg3 else 2 ["outside"]() {note = #{{.*}}}
  nest.check deferred %arg3 else 2 ["outside"]() {note = loc("clamp it")}
  // CHECK: nest.pipeline @"blur/run" {
  nest.pipeline @"blur/run" {
    // CHECK-NEXT: nest.tensor @input = %arg0[%arg2] : memref<?xf32>
    nest.tensor @input = %arg0[%arg2] : memref<?xf32>
    // CHECK-NEXT: nest.tensor @n = %arg1[] holds %arg2 : memref<i32>
    nest.tensor @n = %arg1[] holds %arg2 : memref<i32>
    // CHECK-NEXT: nest.limit @rows [%arg2 to %arg2] if %arg2
    nest.limit @rows [%arg2 to %arg2] if %arg2
  }
  return
}

// CHECK-LABEL: func.func @loops
func.func @loops(%arg0: index, %arg1: index) {
  // CHECK: nest.for parallel %yo = %arg0 to %arg1 {
  nest.for parallel %i = %arg0 to %arg1 {
    // CHECK-NEXT: nest.for serial %{{.*}} = %yo to %arg1 {
    nest.for serial %j = %i to %arg1 {
      // CHECK-NEXT: nest.for unrolled
      nest.for unrolled %k = %arg0 to %arg1 {
        // CHECK-NEXT: nest.assume %yo in %arg0 to %arg1
        %0 = nest.assume %i in %arg0 to %arg1
      }
    }
    // CHECK: nest.for vector
    // CHECK-NEXT: } {round_up, warm_up = 2 : i64}
    nest.for vector %j = %arg0 to %arg1 {
    } {round_up, warm_up = 2}
    // CHECK-NEXT: } {loop_name = "yo", owner = "cols"}
  } {loop_name = "yo", owner = "cols"}
  return
}

// CHECK-LABEL: func.func @storage
func.func @storage(%arg0: index, %arg1: index, %arg2: memref<?xf32>) {
  // CHECK: %pair = nest.storage "pair" [%arg0 to %arg1] if %arg0 {alignments = array<i64: 8>, dimensions = ["x"], folds = array<i64: 4>, hoist = 1 : i32, memory = 1 : i32, order = array<i64: 0>} : <1, f32, i32>
  %0 = nest.storage "pair" [%arg0 to %arg1] if %arg0 {
    alignments = array<i64: 8>, dimensions = ["x"], folds = array<i64: 4>,
    hoist = 1 : i32, memory = 1 : i32, order = array<i64: 0>
  } : <1, f32, i32>
  // CHECK: %out = nest.storage "out" [%arg0 to %arg1] if %arg0 in %arg2 : memref<?xf32>
  %1 = nest.storage "out" [%arg0 to %arg1] if %arg0 in %arg2 : memref<?xf32>
      {dimensions = ["x"]} : <1, f32>
  // CHECK: %needed, %bounds:2 = nest.region "out" of %out [%arg0 to %arg1] if %arg0 within [%arg1 to %arg0] if %arg1 {fixed = array<i32: 0>, impure = array<i32: 0>} : <1, f32>
  %2:3 = nest.region "out" of %1 [%arg0 to %arg1] if %arg0
      within [%arg1 to %arg0] if %arg1
      {fixed = array<i32: 0>, impure = array<i32: 0>} : <1, f32>
  // CHECK-NEXT: nest.produce {
  nest.produce {
    nest.for serial %x = %2#1 to %2#2 {
      // CHECK: nest.prefetch %pair [%arg0 to %arg1] ahead 2 : !nest.buffer<1, f32, i32>
      nest.prefetch %0 [%arg0 to %arg1] ahead 2 : !nest.buffer<1, f32, i32>
      // CHECK-NEXT: %[[PAIR:.*]]:2 = nest.load %pair[%arg0] : <1, f32, i32>
      %3:2 = nest.load %0[%arg0] : <1, f32, i32>
      // CHECK-NEXT: nest.store "out" %[[PAIR]]#0 into %out[%arg0] {stream} : <1, f32>
      nest.store "out" %3#0 into %1[%arg0] {stream} : <1, f32>
    }
  }
  return
}

// CHECK-LABEL: func.func @flat_storage
func.func @flat_storage(%arg0: index, %arg1: i32) {
  // CHECK: %bins = nest.alloc "bins"(%arg0) : memref<?xi32>
  %0 = nest.alloc "bins"(%arg0) : memref<?xi32>
  // CHECK-NEXT: nest.accumulate atomic addi %arg1 into %bins[%arg0] : memref<?xi32> {
  nest.accumulate atomic addi %arg1 into %0[%arg0] : memref<?xi32> {
  ^bb0(%old: i32, %new: i32):
    %sum = arith.addi %old, %new : i32
    // CHECK: nest.yield %{{.*}} : i32
    nest.yield %sum : i32
  }
  return
}

// CHECK-LABEL: func.func private @failure
// CHECK-SAME: #nest.failure<2, {{.*}}, ["at ", ""]>
func.func private @failure() attributes {
  test.failure = #nest.failure<2, loc("a.mlir":1:2), ["at ", ""]>
}
