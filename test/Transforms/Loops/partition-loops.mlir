// RUN: weft-opt %s --weft-partition-loops --weft-simplify-indices | FileCheck \
// RUN:   %s

// The steady state has full vectors, and neither end of the clamp.
// CHECK-LABEL: nest.kernel @clamped
// CHECK: nest.for vector %{{.*}} = %c0{{.*}} to %c8{{(_[0-9]+)?}} {
// CHECK-NOT: affine.{{min|max}}
// CHECK: memref.store
// CHECK: nest.for vector
nest.kernel @clamped(%t: memref<?xf32>, %out: memref<?xf32>, %n: index) {
  %c0 = arith.constant 0 : index
  %tiles = affine.apply affine_map<(n) -> (n ceildiv 8)>(%n)
  nest.for serial %i = %c0 to %tiles {
    %lanes = affine.min affine_map<(i, n) -> (8, n - i * 8)>(%i, %n)
    nest.for vector %j = %c0 to %lanes {
      %x = affine.apply affine_map<(i, j) -> (i * 8 + j)>(%i, %j)
      %before = affine.max affine_map<(x) -> (x - 1, 0)>(%x)
      %after = affine.min affine_map<(x, n) -> (x + 1, n - 1)>(%x, %n)
      %left = memref.load %t[%before] : memref<?xf32>
      %right = memref.load %t[%after] : memref<?xf32>
      %sum = arith.addf %left, %right : f32
      memref.store %sum, %out[%x] : memref<?xf32>
    }
  }
}

// CHECK-LABEL: nest.kernel @parallel
// CHECK: nest.for parallel
// CHECK: scf.if
// CHECK: nest.for vector %{{.*}} = %c0{{.*}} to %c8{{(_[0-9]+)?}} {
// CHECK: } else {
// CHECK: nest.for vector
// CHECK-NOT: nest.for
nest.kernel @parallel(%out: memref<?xf32>, %n: index, %v: f32) {
  %c0 = arith.constant 0 : index
  %tiles = affine.apply affine_map<(n) -> (n ceildiv 8)>(%n)
  nest.for parallel %i = %c0 to %tiles {
    %lanes = affine.min affine_map<(i, n) -> (8, n - i * 8)>(%i, %n)
    nest.for vector %j = %c0 to %lanes {
      %x = affine.apply affine_map<(i, j) -> (i * 8 + j)>(%i, %j)
      memref.store %v, %out[%x] : memref<?xf32>
    }
  }
}

// CHECK-LABEL: nest.kernel @already_steady
// CHECK: nest.for serial
// CHECK: nest.for vector
// CHECK-NOT: nest.for
nest.kernel @already_steady(%out: memref<?xf32>, %n: index, %v: f32) {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  nest.for serial %i = %c0 to %n {
    nest.for vector %j = %c0 to %c8 {
      %x = affine.apply affine_map<(i, j) -> (i * 8 + j)>(%i, %j)
      memref.store %v, %out[%x] : memref<?xf32>
    }
  }
}

// A tile's two vectors have no steady state of their own, but most tiles do.
// CHECK-LABEL: nest.kernel @short_inner_loop
// CHECK: affine.max
// CHECK: memref.store
// CHECK: nest.for serial %{{.*}} = %c1{{.*}} to
// CHECK-NOT: affine.max
// CHECK: memref.store
// CHECK-NOT: memref.store
nest.kernel @short_inner_loop(%t: memref<?xf32>, %out: memref<?xf32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c8 = arith.constant 8 : index
  nest.for serial %tile = %c0 to %n {
    nest.for serial %i = %c0 to %c2 {
      nest.for vector %j = %c0 to %c8 {
        %x = affine.max affine_map<(t, i, j) -> (16 * t + 8 * i + j - 1, 0)>(%tile, %i, %j)
        %v = memref.load %t[%x] : memref<?xf32>
        memref.store %v, %out[%j] : memref<?xf32>
      }
    }
  }
}

// In the steady state a shifted tail is not shifted, and the clamp goes too.
// CHECK-LABEL: nest.kernel @shifted_and_clamped
// CHECK: nest.for vector
// CHECK-NOT: affine.min
// CHECK: memref.store
// CHECK: nest.for vector
// CHECK: affine.min
nest.kernel @shifted_and_clamped(%t: memref<?xf32>, %out: memref<?xf32>, %n: index,
                               %last: index, %tiles: index) {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  nest.for serial %i = %c0 to %tiles {
    %start = affine.min affine_map<(i, last) -> (8 * i, last)>(%i, %last)
    nest.for vector %j = %c0 to %c8 {
      %x = affine.min affine_map<(s, j, n) -> (s + j + 1, n)>(%start, %j, %n)
      %v = memref.load %t[%x] : memref<?xf32>
      memref.store %v, %out[%j] : memref<?xf32>
    }
  }
}
