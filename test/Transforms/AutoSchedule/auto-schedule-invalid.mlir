// RUN: weft-opt %s --weft-auto-schedule --split-input-file --verify-diagnostics

// expected-error @below {{the graph 'g' has 0 schedules; run 'weft-select-schedule' first}}
graph.def @g {
}

// -----

graph.def @g {
  graph.placeholder @in : tensor<4xf32>
  // expected-error @below {{expand this pad first}}
  graph.pad @edge(x) = @in edge
}
schedule.def @s for @g {
  schedule.auto
}

// -----

graph.def @g {
  // expected-remark @below {{'image' has no estimate, so it is scheduled as if each '?' were 1024}}
  graph.placeholder @image : tensor<?x?x3xf32>
  // expected-remark @below {{each '?' were 32}}
  graph.placeholder @batch : tensor<?x?x?x?xf32>
  graph.placeholder @known : tensor<?xf32> estimate [9]
  graph.placeholder @size : tensor<i32> estimate [9]
}
schedule.def @s for @g {
  schedule.auto
}
