// RUN: weft-opt %s --split-input-file --verify-diagnostics --weft-expand-reductions

graph.def @g {
  graph.placeholder @in : tensor<?xi32>
  graph.pad @edge(x) = @in edge
  graph.stage @s(%x) -> i32 {
    %start = arith.constant 0 : i32
    graph.yield %start : i32
  }
  // expected-note @below {{it is declared here}}
  graph.update @u of @s(%x) over (%k = 0 to 1000000) {
    %old = graph.at @s[%x] : i32
    %term = graph.at @edge[%x + %k] : i32
    %new = arith.addi %old, %term : i32
    graph.store %new into [%x] : i32
  }
  graph.realize @out = @s[6] : tensor<6xi32>
}
schedule.def @h for @g {
  // expected-error @below {{its iterations have over 50,000 ops}}
  schedule.expand @u
}

// -----

graph.def @g {
  graph.placeholder @in : tensor<?xi32>
  graph.pad @edge(x) = @in edge
  graph.stage @s(%x) -> i32 {
    %start = arith.constant 0 : i32
    graph.yield %start : i32
  }
  // expected-note @below {{it is declared here}}
  graph.update @u of @s(%x) over (%k = 3 to 3) {
    %old = graph.at @s[%x] : i32
    %term = graph.at @edge[%x + %k] : i32
    %new = arith.addi %old, %term : i32
    graph.store %new into [%x] : i32
  }
  graph.realize @out = @s[6] : tensor<6xi32>
}
schedule.def @h for @g {
  // expected-error @below {{must be static, and not be empty}}
  schedule.expand @u
}
