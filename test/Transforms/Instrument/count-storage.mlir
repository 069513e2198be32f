// RUN: weft-opt %s --weft-count-storage --canonicalize | FileCheck %s

// CHECK-LABEL: nest.entry @entry(
// CHECK-SAME: %[[N:[^:]*]]: index, %{{[^:]*}}: f32, %[[COUNTERS:[^:]*]]:
// CHECK: %[[ROW:.*]] = arith.muli %[[N]], %c12
// CHECK: %[[BYTES:.*]] = arith.index_cast %[[ROW]]
// CHECK: nest.accumulate atomic maxs %[[BYTES]] into %[[COUNTERS]][%c1, %c1]
// CHECK-NOT: nest.accumulate
nest.entry @entry(%n: index, %v: f32, %counters: memref<2x2xi64> {nest.role = #nest.role<counters>})
    attributes {nest.counters = ["unused", "f"]} {
  %f = nest.alloc "f"(%n) : memref<3x?xf32>
  %unused = nest.alloc "unused"() : memref<8xf32>
  memref.store %v, %f[%n, %n] : memref<3x?xf32>
}
