// RUN: weft-opt %s --weft-lower-checks | FileCheck %s \
// RUN:   --implicit-check-not=nest.check
// RUN: weft-opt %s --weft-lower-checks=report-failures | FileCheck %s \
// RUN:   --check-prefix=REPORT

// REPORT: module attributes {{.*}}#nest.failure<4, {{.*}}["no room"]>, #nest.failure<2,
// REPORT: func.func @fatal({{.*}}: f32, %{{.*}}: memref<{{[0-9]+}}xi64>)

// The store is skipped after a failure, and the storage is freed either way.
// CHECK-LABEL: func.func @fatal(
// CHECK-SAME: %[[OK:[^:]*]]: i1
// CHECK: %[[FLAG:.*]] = memref.alloca()
// CHECK: %[[FAILED:.*]] = arith.xori %[[OK]], %true
// CHECK-NEXT: scf.if %[[FAILED]] {
// CHECK: memref.atomic_rmw {{.*}} %c4_i64, %[[FLAG]]
// CHECK: %[[SEEN:.*]] = memref.load %[[FLAG]]
// CHECK: %[[HEALTHY:.*]] = arith.cmpi eq, %[[SEEN]], %c0_i64
// CHECK-NEXT: scf.if %[[HEALTHY]] {
// CHECK-NEXT: memref.store
// CHECK-NEXT: }
// CHECK-NEXT: memref.dealloc
// CHECK: %[[STATUS:.*]] = arith.trunci
// CHECK-NEXT: return %[[STATUS]]
func.func @fatal(%ok: i1, %v: f32) -> i32 {
  %m = memref.alloc() : memref<f32>
  nest.check %ok else 4 ["no room"]()
  memref.store %v, %m[] : memref<f32>
  memref.dealloc %m : memref<f32>
  %success = arith.constant 0 : i32
  return %success : i32
}

// The loop finishes, but what follows it does not run.
// CHECK-LABEL: func.func @deferred(
// CHECK: memref.atomic_rmw
// CHECK: memref.store %c2_i64
// CHECK-NEXT: }
// CHECK-NEXT: }
// CHECK-NEXT: memref.store
// CHECK-NEXT: }
// CHECK: scf.if
// CHECK-NEXT: memref.store
func.func @deferred(%ok: i1, %m: memref<f32>, %v: f32, %n: index) -> i32 {
  %c0 = arith.constant 0 : index
  nest.for serial %x = %c0 to %n {
    nest.check deferred %ok else 2 ["outside"]()
    memref.store %v, %m[] : memref<f32>
  }
  memref.store %v, %m[] : memref<f32>
  %success = arith.constant 0 : i32
  return %success : i32
}

// CHECK-LABEL: func.func @unchanged(
// CHECK-NEXT: return
func.func @unchanged() {
  return
}
