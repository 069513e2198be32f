// RUN: weft-opt %s --weft-report-kernel-checks --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-LABEL: nest.entry @checked
// CHECK:       %[[SLOTS:.*]] = nest.alloc "kernel.failure"() {offload.uncounted} : memref<3xi64>
// CHECK:       nest.for gpu_threads
// CHECK-NOT:     nest.check
// CHECK:         offload.claim %[[SLOTS]]
// CHECK-COUNT-2: memref.store {{.*}}, %[[SLOTS]]
// CHECK-COUNT-2: memref.load %[[SLOTS]]
// CHECK:       nest.check %{{.*}} else 2 ["at ", ""](%{{.*}})
nest.entry @checked(%fits: i1) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c32 = arith.constant 32 : index
  nest.for gpu_blocks %b = %c0 to %c2 {
    nest.for gpu_threads %t = %c0 to %c32 {
      nest.check deferred %fits else 2 ["at ", ""](%t)
    } {id_count = 32 : i64, id_stride = 1 : i64}
  }
}
