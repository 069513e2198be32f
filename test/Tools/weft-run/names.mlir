// Names stay text on the command line, in symbols and in JSON.
// RUN: weft-run %s --schedule none --feed 'a=b/c=[1, 2]' --feed a=3 --fetch 'x=y' \
// RUN:   --stats %t.json | FileCheck %s
// RUN: %python -c 'import json, sys; print(json.load(sys.stdin)["stages"])' < %t.json \
// RUN:   | FileCheck %s --check-prefix=JSON

// CHECK: x=y : tensor<2xi32> = [4, 5]
// JSON:  {'"sum"\n\\': {'max_bytes': {{[0-9]+}}, 'points': 2}}

graph.def @"a graph" {
  graph.placeholder @a : tensor<i32>
  graph.placeholder @"a=b/c" : tensor<2xi32>
  graph.stage @"\"sum\"\n\\"(%i) -> i32 {
    %0 = graph.at @a[] : i32
    %1 = graph.at @"a=b/c"[%i] : i32
    %2 = arith.addi %0, %1 : i32
    graph.yield %2 : i32
  }
  graph.realize @"x=y" = @"\"sum\"\n\\"[2] : tensor<2xi32>
  // The session's own entry must not clash with a node.
  graph.constant @run = dense<0> : tensor<i32>
}
