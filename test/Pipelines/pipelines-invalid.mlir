// RUN: weft-opt %s --weft-check-bounds --split-input-file \
// RUN:   --verify-diagnostics

graph.def @twice {
}

schedule.def @s for @twice {
}
func.func @f() {
  nest.pipeline @twice {}
  // expected-error @below {{a graph can have only one pipeline}}
  nest.pipeline @twice {}
  return
}

// -----

graph.def @unbound {
  graph.placeholder @t : tensor<4xi32>
}

schedule.def @s for @unbound {
}
func.func @f() {
  // expected-error @below {{the pipeline does not bind 't' as it is declared}}
  nest.pipeline @unbound {}
  return
}
