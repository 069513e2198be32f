// RUN: weft-opt %s --weft-auto-schedule --split-input-file --verify-diagnostics

// expected-error @below {{the graph 'g' has 0 schedules; run 'weft-select-schedule' first}}
graph.def @g {
}
