// Compiled code gives the same result on dense and on padded tensors, and on
// those so large that their stores bypass the caches.
// RUN: weft-compile %s -o %t.so
// RUN: %python %S/Inputs/call_swap.py %t.so | FileCheck %s
// CHECK: dense: correct
// CHECK: padded: correct
// CHECK: large: correct

graph.def @swap {
  graph.placeholder @input : tensor<?x2xi32>
  graph.stage @swapped(%x, %c) -> i32 {
    %v = graph.at @input[%x, 1 - %c] : i32
    graph.yield %v : i32
  }
  graph.realize @out = @swapped[dim(@input, 0), 2] : tensor<?x2xi32>
  graph.entry @run fetches [@out]
}

schedule.def @fast for @swap {
  schedule.stage @swapped {
    schedule.split x into xo, x by 4096
    schedule.parallel xo
    schedule.vectorize x by 8
    schedule.unroll c
  }
}
