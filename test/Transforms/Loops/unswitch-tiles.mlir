// RUN: weft-opt %s --weft-unroll-loops --weft-simplify-indices --weft-unswitch-tiles \
// RUN:   | FileCheck %s

// Tiles have four rows or two, and no guarded loop remains.
// CHECK-LABEL: nest.kernel @static
// CHECK: scf.if
// CHECK-NEXT: nest.for serial
// CHECK-NOT: scf.if
// CHECK-COUNT-4: memref.store
// CHECK-NOT: memref.store
// CHECK: } else {
// CHECK-NOT: scf.if
// CHECK-COUNT-2: memref.store
// CHECK-NOT: {{memref.store|scf.if}}
nest.kernel @static(%w: memref<512x64x8xf32>, %sums: memref<?x4096xf32> {nest.written}) {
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

// 4 + 3 + 2 + 1 rows, and the guarded loop.
// CHECK-LABEL: nest.kernel @dynamic
// CHECK-COUNT-14: memref.store
// CHECK-NOT: memref.store
nest.kernel @dynamic(%n: index, %w: memref<512x64x8xf32>, %sums: memref<?x4096xf32> {nest.written}) {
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
