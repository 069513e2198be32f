// RUN: weft-opt %s --weft-expand-reductions | FileCheck %s --implicit-check-not=graph.update
// RUN: weft-run %s --schedule h --fetch out --feed 'in=[1.0e8, 1.0, -1.0e8, 1.0]' | FileCheck %s --check-prefix=VALUES

// CHECK-LABEL: graph.stage @s
// CHECK: graph.at @edge[%x]
// CHECK: arith.addf
// CHECK: graph.at @edge[%x + 1]
// CHECK: arith.addf
// CHECK: graph.at @edge[%x + 2]
// CHECK: arith.addf

// The terms keep their order, which decides whether a 1 is lost.
// VALUES: [0.0, -1.0e+08, -1.0e+08, 3.0]
graph.def @g {
  graph.placeholder @in : tensor<?xf32>
  graph.pad @edge(x) = @in edge
  graph.stage @s(%x) -> f32 {
    %start = arith.constant 0.0 : f32
    graph.yield %start : f32
  }
  graph.update @u of @s(%x) over (%k = 0 to 3) {
    %old = graph.at @s[%x] : f32
    %term = graph.at @edge[%x + %k] : f32
    %new = arith.addf %old, %term : f32
    graph.store %new into [%x] : f32
  }
  graph.realize @out = @s[4] : tensor<4xf32>
}
schedule.def @h for @g {
  schedule.expand @u
}
