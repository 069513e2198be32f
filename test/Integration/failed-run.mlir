// A run that fails changes no variable. weft-run stops at a failure, so this
// calls the compiled entries.

// RUN: weft-compile %s -o %t.so
// RUN: %python %S/Inputs/call_after_failure.py %t.so | FileCheck %s

// CHECK: start: status 0
// CHECK-NEXT: key 1: status 0, count 1
// CHECK-NEXT: key 9: status 2
// CHECK-NEXT: key 0: status 0, count 2

graph.def @counter {
  graph.constant @zero = dense<0> : tensor<i32>
  graph.constant @one = dense<1> : tensor<i32>
  graph.constant @table = dense<[10, 20]> : tensor<2xi32>
  graph.variable @count : tensor<i32> = @zero
  graph.initializer @init
  graph.assign_add @bump(@count, @one)
  graph.placeholder @keys : tensor<1xi32>
  // The lookup needs the assign's value, so it fails only after that is known.
  graph.stage @lookup(%x) -> i32 {
    %0 = graph.at @keys[%x] : i32
    %1 = arith.index_cast %0 : i32 to index
    %2 = graph.at @table[%1] : i32
    %3 = graph.at @bump[] : i32
    %4 = arith.addi %2, %3 : i32
    graph.yield %4 : i32
  }
  graph.realize @found = @lookup[1] : tensor<1xi32>
  graph.entry @start fetches [@init]
  graph.entry @step fetches [@bump, @found]
}
