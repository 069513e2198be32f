// RUN: weft-opt %s --weft-convert-to-llvm --verify-diagnostics

// expected-error @below {{failed to legalize operation 'graph.def'}}
graph.def @not_lowered {
}
