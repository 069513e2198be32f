// A failure leaves the output file as it was.
// RUN: echo earlier > %t.dot
// RUN: weft-opt %s --weft-draw-graph=output=%t.dot --split-input-file \
// RUN:   --verify-diagnostics
// RUN: grep -x earlier %t.dot

// RUN: not weft-opt %root/examples/sharpen.mlir --weft-draw-graph=schedule=hnad \
// RUN:   2>&1 | FileCheck %s --check-prefix=SCHEDULE
// SCHEDULE: error: no schedule named 'hnad'

// RUN: not weft-opt %root/examples/sharpen.mlir \
// RUN:   --weft-draw-graph=output=%t.missing/a.dot 2>&1 | FileCheck %s
// CHECK: error: cannot write '{{.*}}.missing/a.dot'

// expected-error @below {{there is no graph to draw}}
module {}

// -----

graph.def @g {
  graph.stage @f(%x) -> i32 {
    %zero = arith.constant 0 : i32
    graph.yield %zero : i32
  }
  graph.realize @out = @f[4] : tensor<4xi32>
}
schedule.def @s for @g {
  schedule.stage @f {
    // expected-error @below {{'f' has no loop 'y'}}
    // expected-note @below {{x}}
    schedule.parallel y
  }
}
