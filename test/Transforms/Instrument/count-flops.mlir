// RUN: weft-opt %s --weft-phase-graph --weft-phase-entries --weft-count-flops | FileCheck %s

// Two ops of f64 for each of 10 points and 7 terms.
// CHECK-NOT: nest.flops
// CHECK: %[[COUNT:.*]] = arith.constant 280 : index
// CHECK: nest.flops "terms" %[[COUNT]]
// CHECK-NOT: nest.flops
graph.def @g {
  graph.placeholder @in : tensor<10x7xf64>
  graph.stage @sums(%i) -> f64 {
    %zero = arith.constant 0.0 : f64
    graph.yield %zero : f64
  }
  graph.update @terms of @sums(%i) over (%k = 0 to 7) {
    %old = graph.at @sums[%i] : f64
    %value = graph.at @in[%i, %k] : f64
    %square = arith.mulf %value, %value : f64
    %new = arith.addf %old, %square : f64
    graph.store %new into [%i] : f64
  }
  graph.realize @out = @sums[10] : tensor<10xf64>
  graph.entry @run fetches [@out]
}
