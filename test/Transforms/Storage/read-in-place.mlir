// RUN: weft-opt %s --weft-read-in-place | FileCheck %s

!view = memref<8xf32, strided<[1]>>

// CHECK-LABEL: nest.entry @same_point
// CHECK:         %[[OUT:.*]] = memref.reinterpret_cast
// CHECK-NEXT:    nest.for parallel
// CHECK:           memref.load %[[OUT]]
nest.entry @same_point(%feed: memref<8xf32>, %output: memref<8xf32>) {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %out = memref.reinterpret_cast %output to offset: [0], sizes: [8], strides: [1] : memref<8xf32> to !view
  %copy = nest.alloc "feed"() {nest.copy_of = 1 : i64} : memref<8xf32>
  nest.for serial %x = %c0 to %c8 {
    %v = memref.load %feed[%x] : memref<8xf32>
    memref.store %v, %copy[%x] : memref<8xf32>
  }
  nest.for parallel %x = %c0 to %c8 {
    %at = affine.apply affine_map<(x) -> (x)>(%x)
    %v = memref.load %copy[%at] : memref<8xf32>
    memref.store %v, %out[%x] : !view
  }
}

// CHECK-LABEL: nest.entry @reversed
// CHECK:         %[[COPY:.*]] = nest.alloc "feed"() : memref
// CHECK:         nest.for parallel
// CHECK:           memref.load %[[COPY]]
nest.entry @reversed(%feed: memref<8xf32>, %output: memref<8xf32>) {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %out = memref.reinterpret_cast %output to offset: [0], sizes: [8], strides: [1] : memref<8xf32> to !view
  %copy = nest.alloc "feed"() {nest.copy_of = 1 : i64} : memref<8xf32>
  nest.for serial %x = %c0 to %c8 {
    %v = memref.load %feed[%x] : memref<8xf32>
    memref.store %v, %copy[%x] : memref<8xf32>
  }
  nest.for parallel %x = %c0 to %c8 {
    %at = affine.apply affine_map<(x) -> (7 - x)>(%x)
    %v = memref.load %copy[%at] : memref<8xf32>
    memref.store %v, %out[%x] : !view
  }
}
