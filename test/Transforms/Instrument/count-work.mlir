// RUN: weft-opt %s --weft-count-work | FileCheck %s

// CHECK-LABEL: nest.entry @entry(
// CHECK-SAME: %[[COUNTERS:[^:]*]]: memref<2x2xi64> {nest.role = #nest.role<counters>}) attributes {{.*}} = ["f", "u"]
nest.entry @entry(%f: !nest.buffer<0, f32>, %v: f32) {
  // CHECK: nest.accumulate atomic addi %c1_i64 into %[[COUNTERS]][%c0{{.*}}, %c0
  // CHECK: nest.store "f"
  nest.store "f" %v into %f[] : <0, f32>
  // CHECK: nest.accumulate atomic addi %c1_i64{{.*}} into %[[COUNTERS]][%c1{{.*}}, %c0
  // CHECK: nest.store "u"
  nest.store "u" %v into %f[] : <0, f32>
}

// CHECK-LABEL: nest.entry @shapes(
// CHECK-NOT: nest.accumulate
nest.entry @shapes(%f: !nest.buffer<0, f32>, %v: f32, %extents: memref<0xi64> {nest.role = #nest.role<extents>}) {
  nest.store "f" %v into %f[] : <0, f32>
}
