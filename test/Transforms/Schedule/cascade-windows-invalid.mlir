// RUN: weft-opt %s --split-input-file --verify-diagnostics --weft-cascade-windows

graph.def @g {
  graph.placeholder @in : tensor<?xf32>
  graph.pad @edge(x) = @in edge
  graph.stage @s(%x) -> f32 {
    %start = arith.constant 0.0 : f32
    graph.yield %start : f32
  }
  // expected-note @below {{it is declared here}}
  graph.update @u of @s(%x) over (%k = 0 to 9) {
    %old = graph.at @s[%x] : f32
    %term = graph.at @edge[%x + %k] : f32
    %new = arith.addf %old, %term : f32
    graph.store %new into [%x] : f32
  }
  graph.realize @out = @s[6] : tensor<6xf32>
}
schedule.def @h for @g {
  // expected-error @below {{it must be associative and commutative}}
  schedule.cascade @u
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
  graph.update @u of @s(%x) over (%k = 0 to 9) {
    %old = graph.at @s[%x] : i32
    %term = graph.at @edge[%x * 2 + %k] : i32
    %new = arith.addi %old, %term : i32
    graph.store %new into [%x] : i32
  }
  graph.realize @out = @s[6] : tensor<6xi32>
}
schedule.def @h for @g {
  // expected-error @below {{each reduction loop must occur only added to one pure loop}}
  schedule.cascade @u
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
  graph.update @u of @s(%x) over (%k = 0 to dim(@in, 0)) {
    %old = graph.at @s[%x] : i32
    %term = graph.at @edge[%x + %k] : i32
    %new = arith.addi %old, %term : i32
    graph.store %new into [%x] : i32
  }
  graph.realize @out = @s[6] : tensor<6xi32>
}
schedule.def @h for @g {
  // expected-error @below {{its reduction loops must be static}}
  schedule.cascade @u
}

// -----

graph.def @g {
  graph.placeholder @in : tensor<?xi32>
  graph.stage @s(%x) -> i32 {
    %start = arith.constant 0 : i32
    graph.yield %start : i32
  }
  // expected-note @below {{it is declared here}}
  graph.update @u of @s(%x) over (%k = 0 to 9) {
    %old = graph.at @s[%x] : i32
    %term = graph.at @in[%x + %k] : i32
    %unused = graph.at @in[%x + %k + 1] : i32
    %new = arith.addi %old, %term : i32
    graph.store %new into [%x] : i32
  }
  graph.realize @out = @s[6] : tensor<6xi32>
}
schedule.def @h for @g {
  // expected-error @below {{it has a read whose value it does not use}}
  schedule.cascade @u
}
