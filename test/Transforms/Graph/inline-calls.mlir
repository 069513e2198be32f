// RUN: weft-opt %s --weft-inline-calls | FileCheck %s --implicit-check-not=@step

graph.def @step {
  graph.placeholder @u : tensor<?xi32>
  graph.stage @twice(%x) -> i32 {
    %v = graph.at @u[%x] : i32
    %sum = arith.addi %v, %v : i32
    graph.yield %sum : i32
  }
  graph.realize @next = @twice[dim(@u, 0)] : tensor<?xi32>
}

schedule.def @wide for @step {
  schedule.stage @twice { schedule.vectorize x by 8 }
}

// CHECK-LABEL: graph.def @main
// CHECK:         graph.alias @"once/u" = @input
// CHECK:         graph.stage @"once/twice"
// CHECK:         graph.realize @"once/next" = @"once/twice"[dim(@"once/u", 0)]
// CHECK:         graph.alias @once = @"once/next"
// CHECK:         graph.carry @"last/u" = @once in @"last/(loop)"
// CHECK-NEXT:    graph.loop @"last/(loop)" steps 5
// CHECK-NEXT:    graph.repeat @"last/(repeat)" = @"last/(loop)" carry [@"last/u"] then [@"last/next"]
// CHECK-NEXT:    graph.final @"last/u(final)" = @"last/u" after @"last/(repeat)"
// CHECK:         graph.alias @last = @"last/u(final)"
// CHECK:       schedule.def @wide for @main
// CHECK-DAG:     schedule.stage @"once/twice"
// CHECK-DAG:     schedule.stage @"last/twice"
graph.def @main {
  graph.placeholder @input : tensor<?xi32>
  graph.call @once = @step(@u = @input) -> (@next : tensor<?xi32>)
  graph.iterate @last = @step() carry (@u = @once then @next : tensor<?xi32>) steps 5
  graph.entry @run fetches [@last]
}
