// RUN: weft-opt %s --weft-prefetch-panels --mlir-print-local-scope | FileCheck %s

// Four passes of 64 steps each cover the next 512 elements.
// CHECK-LABEL: nest.kernel @four_passes
// CHECK: %[[AT:.*]] = affine.apply affine_map<(d0, d1, d2) -> (d0 * 512 + d1 * 2 + d2 * 128 + 512)>
// CHECK: memref.prefetch %arg0[%{{c0.*}}, %{{c0.*}}, %[[AT]]], read, locality<2>, data
nest.kernel @four_passes(%w: memref<512x64x8xf32>, %sums: memref<?x4096xf32> {nest.written}) {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %c14 = arith.constant 14 : index
  %c64 = arith.constant 64 : index
  %c512 = arith.constant 512 : index
  %tiles = affine.apply affine_map<(n) -> (n ceildiv 4)>(%c14)
  nest.for serial %panel = %c0 to %c512 {
    nest.for serial %t = %c0 to %tiles {
      %rows = affine.min affine_map<(t, n) -> (4, n - t * 4)>(%t, %c14)
      nest.for serial %k = %c0 to %c64 {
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

// CHECK-LABEL: nest.kernel @no_panel
// CHECK-NOT: memref.prefetch
nest.kernel @no_panel(%w: memref<512x64x8xf32>, %sums: memref<?x4096xf32> {nest.written}) {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %c14 = arith.constant 14 : index
  %c64 = arith.constant 64 : index
  %c512 = arith.constant 512 : index
  %tiles = affine.apply affine_map<(n) -> (n ceildiv 4)>(%c14)
  nest.for serial %panel = %c0 to %c512 {
    nest.for serial %t = %c0 to %tiles {
      %rows = affine.min affine_map<(t, n) -> (4, n - t * 4)>(%t, %c14)
      nest.for serial %k = %c0 to %c64 {
        nest.for unrolled %i = %c0 to %rows {
          nest.for vector %j = %c0 to %c8 {
            %y = affine.apply affine_map<(t, i) -> (t * 4 + i)>(%t, %i)
            %x = affine.apply affine_map<(p, j) -> (p * 8 + j)>(%panel, %j)
            %old = memref.load %sums[%y, %x] : memref<?x4096xf32>
            %term = memref.load %w[%panel, %c0, %j] : memref<512x64x8xf32>
            %new = arith.addf %old, %term : f32
            memref.store %new, %sums[%y, %x] : memref<?x4096xf32>
          }
        }
      }
    }
  }
}
