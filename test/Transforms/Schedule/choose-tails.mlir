// DEFINE: %{cpu} = x86-64-v3
// DEFINE: %{choose} = weft-opt %s --weft-select-processor="triple=x86_64-linux-gnu cpu=%{cpu}" --weft-choose-tails
// RUN: %{choose} | FileCheck %s --match-full-lines
// REDEFINE: %{cpu} = x86-64-v4
// RUN: %{choose} | not grep shift

graph.def @narrow {
  graph.placeholder @in : tensor<?xi16>
  graph.stage @f(%x) -> i16 {
    %v = graph.at @in[%x] : i16
    graph.yield %v : i16
  }
  graph.update @u of @f(%x) {
    %v = graph.at @f[%x] : i16
    graph.store %v into [%x] : i16
  }
  graph.stage @g(%x) -> i16 {
    %v = graph.at @f[%x] : i16
    graph.yield %v : i16
  }
  graph.stage @h(%x) -> i16 {
    %v = graph.at @g[%x] : i16
    graph.yield %v : i16
  }
}

// AVX2 has no masks for 16 bits.
// CHECK-LABEL: schedule.def @s for @narrow {
schedule.def @s for @narrow {
  // CHECK: schedule.vectorize x by 16 tail shift
  schedule.stage @f { schedule.vectorize x by 16 }
  // CHECK: schedule.vectorize x by 8
  schedule.stage @u { schedule.vectorize x by 8 }
  // CHECK: schedule.vectorize x by 4 tail guard
  schedule.stage @g {
    schedule.compute_at @h x
    schedule.vectorize x by 4 tail guard
  }
  // CHECK: schedule.vectorize x by 32
  schedule.stage @h { schedule.vectorize x by 32 }
}

graph.def @wide {
  graph.placeholder @in : tensor<?xf32>
  graph.stage @f(%x) -> f32 {
    %v = graph.at @in[%x] : f32
    graph.yield %v : f32
  }
}

// CHECK-LABEL: schedule.def @s for @wide {
schedule.def @s for @wide {
  // CHECK: schedule.vectorize x by 8
  schedule.stage @f { schedule.vectorize x by 8 }
}
