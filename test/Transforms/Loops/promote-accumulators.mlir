// RUN: weft-opt %s --weft-promote-accumulators | FileCheck %s

// An empty sum touches nothing.
// CHECK-LABEL: nest.kernel @partial
// CHECK: scf.if
// CHECK: %[[TILE:.*]] = nest.alloc ""() : memref<4x8xf32>
// CHECK: memref.load %arg2
// CHECK: memref.store %{{.*}}, %[[TILE]]
// CHECK: nest.for serial
// CHECK-NOT: %arg2
// CHECK: memref.store %{{.*}}, %[[TILE]]
// CHECK: memref.load %[[TILE]]
// CHECK: memref.store %{{.*}}, %arg2
nest.kernel @partial(%n: index, %w: memref<512x64x8xf32>, %sums: memref<?x4096xf32> {nest.written}) {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %c14 = arith.constant 14 : index
  %c64 = arith.constant 64 : index
  %c512 = arith.constant 512 : index
  %tiles = affine.apply affine_map<(n) -> (n ceildiv 4)>(%n)
  nest.for serial %panel = %c0 to %c512 {
    nest.for serial %t = %c0 to %tiles {
      %rows = affine.min affine_map<(t, n) -> (4, n - t * 4)>(%t, %n)
      nest.for serial %k = %c0 to %n {
        nest.for unrolled %i = %c0 to %rows {
          nest.for vector %j = %c0 to %c8 {
            %y = affine.apply affine_map<(t, i) -> (t * 4 + i)>(%t, %i)
            %x = affine.apply affine_map<(p, j) -> (p * 8 + j)>(%panel, %j)
            %old = memref.load %sums[%y, %x] : memref<?x4096xf32>
            %term = memref.load %w[%panel, %k, %j] : memref<512x64x8xf32>
            %new = arith.addf %old, %term : f32
            memref.store %new, %sums[%y, %x] : memref<?x4096xf32>
          }
        }
      }
    }
  }
}

// CHECK-LABEL: nest.kernel @reads_elsewhere
// CHECK-NOT: nest.alloc
nest.kernel @reads_elsewhere(%n: index, %w: memref<512x64x8xf32>, %sums: memref<?x4096xf32> {nest.written}) {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %c14 = arith.constant 14 : index
  %c64 = arith.constant 64 : index
  %c512 = arith.constant 512 : index
  %tiles = affine.apply affine_map<(n) -> (n ceildiv 4)>(%n)
  nest.for serial %panel = %c0 to %c512 {
    nest.for serial %t = %c0 to %tiles {
      %rows = affine.min affine_map<(t, n) -> (4, n - t * 4)>(%t, %n)
      nest.for serial %k = %c0 to %c64 {
        nest.for unrolled %i = %c0 to %rows {
          nest.for vector %j = %c0 to %c8 {
            %y = affine.apply affine_map<(t, i) -> (t * 4 + i)>(%t, %i)
            %x = affine.apply affine_map<(p, j) -> (p * 8 + j)>(%panel, %j)
            %old = memref.load %sums[%i, %x] : memref<?x4096xf32>
            %term = memref.load %w[%panel, %k, %j] : memref<512x64x8xf32>
            %new = arith.addf %old, %term : f32
            memref.store %new, %sums[%y, %x] : memref<?x4096xf32>
          }
        }
      }
    }
  }
}
