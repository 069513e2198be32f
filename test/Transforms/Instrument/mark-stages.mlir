// RUN: weft-opt %s --weft-mark-stages | FileCheck %s

// CHECK-LABEL: nest.entry @entry
// CHECK-SAME: nest.profile = ["f"]
// CHECK: %[[ADDRESS:.*]] = llvm.call @weft.profile()
// CHECK: %[[MAIN:.*]] = llvm.inttoptr %[[ADDRESS]]
nest.entry @entry(%n: index, %v: f32) {
  %c0 = arith.constant 0 : index
  // The bytes, the points, and the points at root.
  // CHECK: llvm.getelementptr %[[MAIN]][3]
  // CHECK: arith.maxsi
  %f = nest.storage "f" [%c0 to %n] if %c0 {dimensions = ["x"]} : <1, f32>
  // CHECK: llvm.getelementptr %[[MAIN]][1]
  // CHECK: arith.addi
  // CHECK: llvm.getelementptr %[[MAIN]][2]
  %needed, %bounds:2 = nest.region "f" of %f [%c0 to %n] if %c0
      within [%c0 to %n] if %c0 : <1, f32>
  // CHECK: nest.produce
  // CHECK: llvm.store volatile %c0_i64{{.*}}, %[[MAIN]]
  nest.produce {
    // The waiting thread is in no stage, and each worker has its own record.
    // CHECK: llvm.store volatile %c-1_i64{{.*}}, %[[MAIN]]
    // CHECK: nest.for parallel
    // CHECK: %[[OWN:.*]] = llvm.inttoptr
    // CHECK: llvm.store volatile %c0_i64{{.*}}, %[[OWN]]
    // CHECK: nest.store
    // CHECK: llvm.store volatile %c-1_i64{{.*}}, %[[OWN]]
    nest.for parallel %x = %c0 to %n {
      nest.store "f" %v into %f[%x] : <1, f32>
    }
  }
}

// CHECK: llvm.func @weft.profile() -> i64
