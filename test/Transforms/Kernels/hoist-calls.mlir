// RUN: weft-opt %s --weft-hoist-calls | FileCheck %s

nest.kernel private @copy(%from: memref<4xf32>, %to: memref<4xf32> {nest.written}) {
  memref.copy %from, %to : memref<4xf32> to memref<4xf32>
}

nest.kernel private @checked(%ok: i1, %to: memref<4xf32> {nest.written}) {
  nest.check %ok else 2 ["outside"]()
}

// CHECK-LABEL: nest.entry @run
// CHECK:         %[[PACKED:.*]] = nest.alloc
// CHECK-NEXT:    nest.call @copy{{.*}}writes(%[[PACKED]]
// CHECK-NEXT:    %[[RISKY:.*]] = nest.alloc
// CHECK-NEXT:    scf.while
// CHECK:         ^bb0(%[[STEP:.*]]: index):
// CHECK-NEXT:      %[[FIRST:.*]] = arith.cmpi eq, %[[STEP]], %c0
// CHECK-NEXT:      scf.if %[[FIRST]] {
// CHECK-NEXT:        nest.call @checked{{.*}}writes(%[[RISKY]]
// CHECK-NEXT:      }
// CHECK-NEXT:      nest.call @copy{{.*}}reads(%[[PACKED]]
nest.entry @run(%n: index, %ok: i1, %weights: memref<4xf32>, %state: memref<4xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %last = scf.while (%step = %c0) : (index) -> index {
    %more = arith.cmpi slt, %step, %n : index
    scf.condition(%more) %step : index
  } do {
  ^bb0(%step: index):
    %packed = nest.alloc "t"() : memref<4xf32>
    nest.call @copy reads(%weights : memref<4xf32>) writes(%packed : memref<4xf32>)
    %risky = nest.alloc "t"() : memref<4xf32>
    nest.call @checked(%ok : i1) writes(%risky : memref<4xf32>)
    nest.call @copy reads(%packed : memref<4xf32>) writes(%state : memref<4xf32>)
    %next = arith.addi %step, %c1 : index
    scf.yield %next : index
  }
}
