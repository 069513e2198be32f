// Graphviz shows each name as it is, whatever it holds.

// REQUIRES: dot
// RUN: weft-opt %s --weft-draw-graph -o /dev/null | dot -Tsvg 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=Warning --implicit-check-not=Error
// RUN: weft-opt %root/examples/sharpen.mlir --weft-draw-graph -o /dev/null \
// RUN:   | dot -Tsvg | FileCheck %s --check-prefix=SHARPEN
// RUN: %python -c "print('graph.def @g { graph.placeholder @' + 'x' * 20000 + ' : tensor<f32> }')" \
// RUN:   | weft-opt --weft-draw-graph -o /dev/null | dot -Tsvg \
// RUN:   | FileCheck %s --check-prefix=LONG

// SHARPEN: >parallel strip</text>
// LONG: xxx...</text>

// CHECK: >} digraph {</text>
graph.def @"} digraph {" {
  // CHECK: >a&quot;]; b [label=&quot;c</text>
  graph.placeholder @"a\"]; b [label=\"c" : tensor<f32>
  // CHECK: >\N\l\</text>
  graph.placeholder @"\\N\\l\\" : tensor<f32>
  // CHECK: >&lt;b&gt;&amp;lt;</text>
  graph.placeholder @"<b>&lt;" : tensor<f32>
  // CHECK: >two\0Alines\00</text>
  graph.placeholder @"two\0Alines\00" : tensor<f32>
  // CHECK: >größe�</text>
  graph.placeholder @"größe\FF" : tensor<f32>
}
