// RUN: weft-opt %s --weft-prepare-constants | FileCheck %s

memref.global "private" constant @w : memref<65536xf32> = dense<1.0>
nest.kernel private @map(%a: memref<65536xf32>, %b: memref<65536xf32> {nest.written}) {
}
nest.kernel private @scale(%n: index, %a: memref<65536xf32>, %b: memref<65536xf32> {nest.written}) {
}
nest.kernel private @spread(%a: memref<65536xf32>, %b: memref<99999999xf32> {nest.written}) {
}
nest.kernel private @shrink(%a: memref<99999999xf32>, %b: memref<65536xf32> {nest.written}) {
}

// Only the end of a chain is kept.
// CHECK-LABEL: nest.entry @chain
// CHECK: %[[W:.*]] = memref.get_global
// CHECK: %[[BLOCK:.*]] = nest.alloc "prepared constants"() {memory = 4 : i32} : memref<262208xi8>
// CHECK: %[[KEPT:.*]] = memref.view %[[BLOCK]][%c64]
// CHECK: memref.load %[[BLOCK]][%c0]
// CHECK: scf.if
// CHECK-NEXT: %first = nest.alloc
// CHECK-NEXT: nest.call @map reads(%[[W]] {{.*}} writes(%first
// CHECK: llvm.call @weftEvict
// CHECK-NEXT: nest.call @map reads(%first {{.*}} writes(%[[KEPT]]
// CHECK: memref.store %c1_i8, %[[BLOCK]][%c0]
// CHECK-NEXT: }
// CHECK: nest.call @map reads(%arg0
// CHECK: nest.call @map reads(%[[KEPT]]
nest.entry @chain(%in: memref<65536xf32>, %out: memref<65536xf32>) {
  nest.call @map reads(%in : memref<65536xf32>) writes(%out : memref<65536xf32>)
  %w = memref.get_global @w : memref<65536xf32>
  %first = nest.alloc "first"() : memref<65536xf32>
  %second = nest.alloc "second"() : memref<65536xf32>
  nest.call @map reads(%w : memref<65536xf32>) writes(%first : memref<65536xf32>)
  nest.call @map reads(%first : memref<65536xf32>) writes(%second : memref<65536xf32>)
  nest.call @map reads(%second : memref<65536xf32>) writes(%out : memref<65536xf32>)
}

// CHECK-LABEL: nest.entry @not_kept
// CHECK-NOT: scf.if
nest.entry @not_kept(%n: index, %in: memref<65536xf32>, %out: memref<65536xf32>) {
  %w = memref.get_global @w : memref<65536xf32>
  %sums = nest.alloc "revised by the run"() : memref<65536xf32>
  nest.call @map reads(%w : memref<65536xf32>) writes(%sums : memref<65536xf32>)
  nest.call @map reads(%in : memref<65536xf32>) writes(%sums : memref<65536xf32>)
  nest.call @map reads(%sums : memref<65536xf32>) writes(%out : memref<65536xf32>)

  %scaled = nest.alloc "depends on a scalar"() : memref<65536xf32>
  nest.call @scale(%n : index) reads(%w : memref<65536xf32>) writes(%scaled : memref<65536xf32>)
  nest.call @map reads(%scaled : memref<65536xf32>) writes(%out : memref<65536xf32>)

  %large = nest.alloc "too large"() : memref<99999999xf32>
  nest.call @spread reads(%w : memref<65536xf32>) writes(%large : memref<99999999xf32>)
  nest.call @shrink reads(%large : memref<99999999xf32>) writes(%out : memref<65536xf32>)
}
