// RUN: weft-opt %s --weft-reuse-allocations | FileCheck %s

// A chain needs two buffers. The last stage is of another size.
// CHECK-LABEL: nest.entry @chain
// CHECK: %[[A:.*]] = nest.alloc "a"
// CHECK: %[[B:.*]] = nest.alloc "b"
// CHECK-NOT: nest.alloc "c"
// CHECK: %[[D:.*]] = nest.alloc "d"
// CHECK: memref.copy %arg0, %[[A]]
// CHECK: memref.copy %[[A]], %[[B]]
// CHECK: memref.copy %[[B]], %[[A]]
// CHECK: memref.copy %[[A]], %[[D]]
nest.entry @chain(%input: memref<?xf32>, %n: index, %other: index) {
  %less = affine.apply affine_map<(n) -> (n - 2)>(%n)
  %a = nest.alloc "a"(%n) : memref<?xf32>
  %b = nest.alloc "b"(%n) : memref<?xf32>
  %c = nest.alloc "c"(%less) : memref<?xf32>
  %d = nest.alloc "d"(%other) : memref<?xf32>
  memref.copy %input, %a : memref<?xf32> to memref<?xf32>
  memref.copy %a, %b : memref<?xf32> to memref<?xf32>
  memref.copy %b, %c : memref<?xf32> to memref<?xf32>
  memref.copy %c, %d : memref<?xf32> to memref<?xf32>
}
