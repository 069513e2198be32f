// RUN: weft-opt %s --weft-prune-to-entries --split-input-file --verify-diagnostics

graph.def @unfed {
  // expected-error @below {{the placeholder 't' is needed but not fed}}
  graph.placeholder @t : tensor<?xf32>
  graph.entry @run feeds [] fetches [@t]
}
schedule.def @s for @unfed {
}

// -----

graph.def @unexpanded {
  // expected-error @below {{run 'weft-expand-variables' first}}
  graph.initializer @init
  graph.entry @run fetches [@init]
}
schedule.def @s for @unexpanded {
}

// -----

graph.def @ordered {
  // expected-error @below {{cannot prune an entry that already has 'commits'}}
  graph.entry @run fetches [] commits []
}
schedule.def @s for @ordered {
}

// -----

// expected-error @below {{the graph 'g' has 2 schedules; run 'weft-select-schedule' first}}
graph.def @g {
}
schedule.def @a for @g {
}
schedule.def @b for @g {
}
