// RUN: weft-opt %s --weft-order-state --split-input-file --verify-diagnostics

// expected-error @below {{the graph 'g' is not pruned to one entry; run 'weft-prune-to-entries' first}}
graph.def @g {
  graph.entry @run fetches []
}

// -----

graph.def @ordered attributes {source_name = "g"} {
  // expected-error @below {{this entry already has 'commits'}}
  graph.entry @run fetches [] commits []
}

// -----

graph.def @unexpanded attributes {source_name = "g"} {
  // expected-error @below {{the variable 'v' has no place in the state}}
  graph.variable @v : tensor<2xf32>
  graph.entry @run fetches [@v]
}
