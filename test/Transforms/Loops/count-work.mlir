// RUN: weft-opt %s --weft-count-work | FileCheck %s

// CHECK-LABEL: func.func @entry(
// CHECK-SAME: %[[COUNTERS:[^:]*]]: memref<2x2xi64>) attributes {{.*}} = ["f", "u"]
func.func @entry(%f: !nest.buffer<0, f32>, %v: f32) attributes {nest.entry} {
  // CHECK: nest.accumulate atomic addi %c1_i64 into %[[COUNTERS]][%c0{{.*}}, %c0
  // CHECK: nest.store "f"
  nest.store "f" %v into %f[] : <0, f32>
  // CHECK: nest.accumulate atomic addi %c1_i64{{.*}} into %[[COUNTERS]][%c1{{.*}}, %c0
  // CHECK: nest.store "u"
  nest.store "u" %v into %f[] : <0, f32>
  return
}

// CHECK-LABEL: func.func @no_entry(
// CHECK-NOT: nest.accumulate
func.func @no_entry(%f: !nest.buffer<0, f32>, %v: f32) {
  nest.store "f" %v into %f[] : <0, f32>
  return
}
