// RUN: weft-opt %s --weft-infer-bounds --mlir-print-local-scope | FileCheck \
// RUN:   %s

// One iteration reads p[x - 1] and p[x + 1]. The storage holds all eight
// windows, and no more.
// CHECK-LABEL: nest.entry @stencil
// CHECK: nest.storage "p" [%c-1{{(_[0-9]+)?}} to %c9{{(_[0-9]+)?}}]
// CHECK: nest.for serial %[[X:.*]] =
// CHECK-DAG: %[[LOWER:.*]] = affine.apply affine_map<(d0) -> (d0 - 1)>(%[[X]])
// CHECK-DAG: %[[UPPER:.*]] = affine.apply affine_map<(d0) -> (d0 + 2)>(%[[X]])
// CHECK: nest.region "p" of %p [%[[LOWER]] to %[[UPPER]]]
nest.entry @stencil(%v: f32, %out: memref<8xf32>) {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %low = arith.constant -100 : index
  %high = arith.constant 100 : index
  nest.for serial %y = %c0 to %c8 {
    %p = nest.storage "p" [%low to %high] if %c0 {dimensions = ["x"]} : <1, f32>
    nest.for serial %x = %c0 to %c8 {
      %needed, %bounds:2 = nest.region "p" of %p [%low to %high] if %c0
          within [%low to %high] if %c0 : <1, f32>
      nest.produce {
        nest.for serial %i = %bounds#0 to %bounds#1 {
          nest.store "p" %v into %p[%i] : <1, f32>
        }
      }
      %before = affine.apply affine_map<(x) -> (x - 1)>(%x)
      %after = affine.apply affine_map<(x) -> (x + 1)>(%x)
      %left = nest.load %p[%before] : <1, f32>
      %right = nest.load %p[%after] : <1, f32>
      %sum = arith.addf %left, %right : f32
      memref.store %sum, %out[%x] : memref<8xf32>
    }
  }
}

// A subscript that depends on data has its assumed range, within the limit. A
// fixed dimension keeps the limit.
// CHECK-LABEL: nest.entry @lookup
// CHECK: nest.region "p" of %p [%c3{{(_[0-9]+)?}} to %c8{{(_[0-9]+)?}}, %c0{{(_[0-9]+)?}} to %c8{{(_[0-9]+)?}}]
nest.entry @lookup(%keys: memref<index>) {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %c8 = arith.constant 8 : index
  %c20 = arith.constant 20 : index
  nest.for serial %i = %c0 to %c8 {
    %p = nest.storage "p" [%c0 to %c8, %c0 to %c8] if %c0
        {dimensions = ["y", "x"]} : <2, f32>
    %needed, %bounds:4 = nest.region "p" of %p [%c0 to %c8, %c0 to %c8] if %c0
        within [%c0 to %c8, %c0 to %c8] if %c0 {fixed = array<i32: 1>} : <2, f32>
    nest.produce {}
    %key = memref.load %keys[] : memref<index>
    %y = nest.assume %key in %c3 to %c20
    %value = nest.load %p[%y, %c3] : <2, f32>
  }
}

// CHECK-LABEL: nest.entry @prefetch
// CHECK: nest.for serial %[[X:.*]] =
// CHECK-DAG: %[[LOWER:.*]] = affine.{{.*}}d0 + 2{{.*}}(%[[X]])
// CHECK-DAG: %[[UPPER:.*]] = affine.{{.*}}d0 + 3{{.*}}(%[[X]])
// CHECK: nest.prefetch %{{.*}} [%[[LOWER]] to %[[UPPER]]] ahead 0
nest.entry @prefetch(%t: memref<64xf32>) {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %c64 = arith.constant 64 : index
  nest.for serial %x = %c0 to %c8 {
    nest.prefetch %t [%c0 to %c64] ahead 2 : memref<64xf32>
    %value = memref.load %t[%x] : memref<64xf32>
  }
}
