// RUN: weft-opt %s --weft-lower-checks | FileCheck %s \
// RUN:   --implicit-check-not=nest.check
// RUN: weft-opt %s --weft-lower-checks=report-failures | FileCheck %s \
// RUN:   --check-prefix=REPORT

// REPORT: module attributes {{.*}}#nest.failure<2, {{.*}}["outside"]>, #nest.failure<4,

// The store is skipped after a failure, and the storage is freed either way.
// CHECK-LABEL: nest.entry @fatal(
// CHECK-SAME: %[[OK:[^:]*]]: i1, %{{[^:]*}}: f32, %[[FLAG:[^:]*]]: memref<2xi64> {nest.role = #nest.role<failures>})
// CHECK: %[[FAILED:.*]] = arith.xori %[[OK]], %true
// CHECK-NEXT: scf.if %[[FAILED]] {
// CHECK: memref.store %c4_i64, %[[FLAG]]
// CHECK: %[[SEEN:.*]] = memref.load %[[FLAG]]
// CHECK: %[[HEALTHY:.*]] = arith.cmpi eq, %[[SEEN]], %c0_i64
// CHECK-NEXT: scf.if %[[HEALTHY]] {
// CHECK-NEXT: memref.store
// CHECK-NEXT: }
// CHECK-NEXT: memref.dealloc
// REPORT: nest.entry @fatal({{.*}}: f32, %{{.*}}: memref<64xi64>
nest.entry @fatal(%ok: i1, %v: f32) {
  %m = memref.alloc() : memref<f32>
  nest.check %ok else 4 ["no room"]()
  memref.store %v, %m[] : memref<f32>
  memref.dealloc %m : memref<f32>
}

// The loop finishes, but what follows it does not run.
// CHECK-LABEL: nest.kernel @deferred(
// CHECK: memref.atomic_rmw
// CHECK: memref.store %c2_i64
// CHECK-NEXT: }
// CHECK-NEXT: }
// CHECK-NEXT: memref.store
// CHECK-NEXT: }
// CHECK: scf.if
// CHECK-NEXT: memref.store
// REPORT: nest.kernel @deferred({{.*}}: index, %[[FIRST:.*]]: i64,
// REPORT: memref.store %[[FIRST]]
nest.kernel @deferred(%ok: i1, %v: f32, %n: index, %m: memref<f32> {nest.written}) {
  %c0 = arith.constant 0 : index
  nest.for serial %x = %c0 to %n {
    nest.check deferred %ok else 2 ["outside"]()
    memref.store %v, %m[] : memref<f32>
  }
  memref.store %v, %m[] : memref<f32>
}

// CHECK-LABEL: nest.kernel @unchanged(%{{[^,]*}}) {
nest.kernel @unchanged(%v: f32) {
}

// Only the kernel that may fail gets the record, and ends the run.
// CHECK-LABEL: nest.entry @caller(
// CHECK-SAME: %[[FLAG:[^:]*]]: memref<2xi64>
// CHECK-NEXT: nest.call @unchanged(%{{.*}} : f32){{$}}
// CHECK-NEXT: nest.call @deferred({{.*}}) writes(%{{.*}}, %[[FLAG]] :
// CHECK: scf.if
// CHECK-NEXT: nest.call @unchanged
nest.entry @caller(%ok: i1, %v: f32, %n: index, %m: memref<f32>) {
  nest.call @unchanged(%v : f32)
  nest.call @deferred(%ok, %v, %n : i1, f32, index) writes(%m : memref<f32>)
  nest.call @unchanged(%v : f32)
}
