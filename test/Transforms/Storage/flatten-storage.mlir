// RUN: weft-opt %s --weft-flatten-storage --mlir-print-local-scope \
// RUN:   | FileCheck %s \
// RUN:   --implicit-check-not='nest.{{storage|load|store|region|assume}}'

// Positions count from the lower end, and each value has its own memref.
// CHECK-LABEL: nest.entry @tuple(
// CHECK-SAME: %[[X:.*]]: index)
// CHECK: %[[FLOATS:.*]] = nest.alloc "p"() : memref<5xf32>
// CHECK: %[[BYTES:.*]] = nest.alloc "p"() : memref<5xi8>
// CHECK: %[[I:.*]] = affine.apply affine_map<(d0) -> (d0 - 2)>(%[[X]])
// CHECK: memref.load %[[FLOATS]][%[[I]]]
// CHECK: memref.load %[[BYTES]][%[[I]]]
nest.entry @tuple(%x: index) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c7 = arith.constant 7 : index
  %p = nest.storage "p" [%c2 to %c7] if %c0 {dimensions = ["x"]} : <1, f32, i8>
  %a, %b = nest.load %p[%x] : <1, f32, i8>
  vector.print %a : f32
  vector.print %b : i8
}

// CHECK-LABEL: nest.entry @layout(
// CHECK-SAME: %[[Y:[^:]*]]: index, %[[X:[^:]*]]: index
// CHECK: %[[P:.*]] = nest.alloc "p"() : memref<4x8xf32>
// CHECK: %[[FOLDED:.*]] = affine.apply affine_map<(d0) -> (d0 mod 4)>(%[[X]])
// CHECK: memref.store %{{.*}}, %[[P]][%[[FOLDED]], %[[Y]]] {nontemporal = true}
nest.entry @layout(%y: index, %x: index, %v: f32) {
  %c0 = arith.constant 0 : index
  %c7 = arith.constant 7 : index
  %p = nest.storage "p" [%c0 to %c7, %c0 to %c7] if %c0 {
    dimensions = ["y", "x"], order = array<i64: 1, 0>,
    alignments = array<i64: 4, 1>, folds = array<i64: 0, 4>
  } : <2, f32>
  nest.store "p" %v into %p[%y, %x] {stream} : <2, f32>
}

// Hoisted storage has room for the largest iteration.
// CHECK-LABEL: nest.entry @hoisted
// CHECK: nest.alloc "p"() : memref<6xf32>
// CHECK: nest.for serial
nest.entry @hoisted(%v: f32) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c7 = arith.constant 7 : index
  nest.for serial %x = %c2 to %c7 {
    %p = nest.storage "p" [%c0 to %x] if %c0
        {dimensions = ["x"], hoist = 1 : i32} : <1, f32>
    nest.store "p" %v into %p[%c0] : <1, f32>
  }
}

// CHECK-LABEL: nest.entry @per_lane
// CHECK: %[[P:.*]] = nest.alloc "p"() : memref<2x7xf32>
// CHECK: nest.for vector %[[LANE:.*]] =
// CHECK: memref.store %{{.*}}, %[[P]][%{{.*}}, %[[LANE]]]
nest.entry @per_lane(%v: f32) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c7 = arith.constant 7 : index
  nest.for vector %lane = %c0 to %c7 {
    %p = nest.storage "p" [%c0 to %c2] if %c0 {dimensions = ["x"]} : <1, f32>
    nest.store "p" %v into %p[%c0] : <1, f32>
  }
}

// CHECK-LABEL: nest.entry @in_tensor(
// CHECK-SAME: %[[OUT:[^:]*]]: memref<?xf32>, %[[X:[^:]*]]: index
// CHECK-NOT: nest.alloc
// CHECK: memref.store %{{.*}}, %[[OUT]][%[[X]]]
nest.entry @in_tensor(%out: memref<?xf32>, %x: index, %n: index, %v: f32) {
  %c0 = arith.constant 0 : index
  %p = nest.storage "p" [%c0 to %n] if %c0 in %out : memref<?xf32>
      {dimensions = ["x"]} : <1, f32>
  %needed, %bounds:2 = nest.region "p" of %p [%x to %n] if %c0
      within [%c0 to %n] if %c0 : <1, f32>
  nest.produce {
    %i = nest.assume %bounds#0 in %c0 to %n
    nest.store "p" %v into %p[%i] : <1, f32>
  }
}

// Rows under vectors fill whole cache lines, unless they are shorter than one.
// CHECK-LABEL: nest.entry @padded_rows
// CHECK: nest.alloc "long"() : memref<3x32xf32>
// CHECK: nest.alloc "short"() : memref<22x3xf32>
nest.entry @padded_rows(%v: f32) {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %c22 = arith.constant 22 : index
  %long = nest.storage "long" [%c0 to %c3, %c0 to %c22] if %c0 {dimensions = ["y", "x"]} : <2, f32>
  %short = nest.storage "short" [%c0 to %c22, %c0 to %c3] if %c0 {dimensions = ["y", "x"]} : <2, f32>
  nest.for vector %x = %c0 to %c3 {
    nest.store "long" %v into %long[%c0, %x] : <2, f32>
    nest.store "short" %v into %short[%c0, %x] : <2, f32>
  }
}
