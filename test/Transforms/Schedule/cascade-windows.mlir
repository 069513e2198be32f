// RUN: split-file %s %t
// RUN: weft-opt %t/sum.mlir --weft-cascade-windows | FileCheck %s --implicit-check-not=graph.update
// RUN: weft-opt %t/most.mlir --weft-cascade-windows | FileCheck %s --check-prefix=OVERLAP
// DEFINE: %{run} = weft-run --schedule h --fetch out --check-memory --feed 'in=[1, 20, 300, 4000, 7, 2]'
// RUN: %{run} %t/sum.mlir | FileCheck %s --check-prefix=SUM
// RUN: %{run} %t/most.mlir | FileCheck %s --check-prefix=MOST

// A width of 13 is three windows of 4, and one term.
// CHECK-LABEL: graph.stage @s_1
// CHECK-COUNT-4: graph.at @s_0
// CHECK-LABEL: graph.stage @s_2
// CHECK: graph.at @s_1[%x - 9]
// CHECK: graph.at @s_1[%x - 5]
// CHECK: graph.at @s_1[%x - 1]
// CHECK: graph.at @s_0[%x + 3]
// SUM: [4430, 4436, 4437, 4438, 4439, 4440]

// The last window of a maximum moves back.
// OVERLAP-LABEL: graph.stage @s_2
// OVERLAP: graph.at @s_1[%x - 4]
// OVERLAP: graph.at @s_1[%x - 3]
// MOST: [5, 20, 300, 4000, 4000, 4000]

//--- sum.mlir
graph.def @g {
  graph.placeholder @in : tensor<?xi32>
  graph.pad @edge(x) = @in edge
  graph.stage @s(%x) -> i32 {
    %start = arith.constant 100 : i32
    graph.yield %start : i32
  }
  graph.update @u of @s(%x) over (%k = -9 to 4) {
    %old = graph.at @s[%x] : i32
    %term = graph.at @edge[%x + %k] : i32
    %new = arith.addi %old, %term : i32
    graph.store %new into [%x] : i32
  }
  graph.realize @out = @s[6] : tensor<6xi32>
}
schedule.def @h for @g {
  schedule.cascade @u
}
//--- most.mlir
graph.def @g {
  graph.placeholder @in : tensor<?xi32>
  graph.pad @edge(x) = @in edge
  graph.stage @s(%x) -> i32 {
    %start = arith.constant 5 : i32
    graph.yield %start : i32
  }
  graph.update @u of @s(%x) over (%k = -12 to 1) {
    %old = graph.at @s[%x] : i32
    %term = graph.at @edge[%x + %k] : i32
    %new = arith.maxsi %old, %term : i32
    graph.store %new into [%x] : i32
  }
  graph.realize @out = @s[6] : tensor<6xi32>
}
schedule.def @h for @g {
  schedule.cascade @u
}
