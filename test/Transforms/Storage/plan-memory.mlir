// RUN: weft-opt %s --weft-plan-memory | FileCheck %s

// `c` takes the place of `a`. `d` is larger than the hole of `b`, which grows.
// CHECK-LABEL: nest.entry @chain
// CHECK: %arena = nest.alloc "arena"() : memref<327680xi8>
// CHECK: memref.view %arena[%c0]
// CHECK: memref.view %arena[%c131072]
// CHECK: memref.view %arena[%c0{{.*}}]
// CHECK: memref.view %arena[%c65536]
// CHECK: nest.alloc "small"
// CHECK: nest.alloc "dynamic"
// CHECK: nest.alloc "huge"
nest.entry @chain(%n: index) {
  %a = nest.alloc "a"() : memref<131072xi8>
  %b = nest.alloc "b"() : memref<65536xi8>
  %c = nest.alloc "c"() : memref<16384xf32>
  %d = nest.alloc "d"() : memref<262144xi8>
  %small = nest.alloc "small"() : memref<64xi8>
  %dynamic = nest.alloc "dynamic"(%n) : memref<?xi8>
  %huge = nest.alloc "huge"() : memref<99999999xi8>
  nest.call @k0 reads(%a : memref<131072xi8>) writes(%b : memref<65536xi8>)
  nest.call @k1 reads(%b : memref<65536xi8>) writes(%c : memref<16384xf32>)
  nest.call @k2 reads(%c : memref<16384xf32>) writes(%d : memref<262144xi8>)
  memref.copy %dynamic, %small : memref<?xi8> to memref<64xi8>
  memref.copy %dynamic, %huge : memref<?xi8> to memref<99999999xi8>
}

nest.kernel private @k0(%a: memref<131072xi8>, %b: memref<65536xi8> {nest.written}) {
}

nest.kernel private @k1(%a: memref<65536xi8>, %b: memref<16384xf32> {nest.written}) {
}

nest.kernel private @k2(%a: memref<16384xf32>, %b: memref<262144xi8> {nest.written}) {
}
