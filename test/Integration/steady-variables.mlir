// Work on a variable that the run does not assign is kept until it changes, in
// whichever way, and for each state apart.

// RUN: weft-run %s --feed new=2 --fetch load --then --feed x=1 --fetch out \
// RUN:   --then --feed new=3 --fetch load --then --feed x=1 --fetch out | FileCheck %s
// CHECK: = [4, 4]
// CHECK: = [9, 9]

// RUN: weft-opt %s --weft-to-llvm | not grep weftStamp

// RUN: rm -rf %t && mkdir %t
// RUN: weft-compile %s -o %t/libg.so --header %t/libg.h
// RUN: weft-compile %s -o %t/g.ll && grep weftStamp %t/g.ll
// RUN: %cc -I %t %S/Inputs/steady-variables.c %t/libg.so -o %t/main
// RUN: %t/main | FileCheck %s --check-prefix=STATES
// STATES: 144 runs, 0 wrong

graph.def @g {
  graph.placeholder @new : tensor<2xi32>
  graph.placeholder @x : tensor<i32>
  graph.variable @w : tensor<2xi32>
  graph.assign @set(@w, @new)
  graph.group @load after [@set]
  graph.stage @squares(%i) -> i32 {
    %w = graph.at @w[%i] : i32
    %square = arith.muli %w, %w : i32
    graph.yield %square : i32
  }
  graph.stage @scaled(%i) -> i32 {
    %square = graph.at @squares[%i] : i32
    %x = graph.at @x[] : i32
    %product = arith.muli %square, %x : i32
    graph.yield %product : i32
  }
  graph.realize @out = @scaled[2] : tensor<2xi32>
  graph.entry @store fetches [@load]
  graph.entry @run fetches [@out]
}

schedule.def @stored for @g {
  schedule.stage @squares { schedule.compute_root }
}
