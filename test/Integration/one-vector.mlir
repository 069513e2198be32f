// RUN: weft-run %s --feed 'input=[1, 2]' --then --feed 'input=[1, 2, 3]' | FileCheck %s

// The vector loop is the only one, and its subscript is a large expression.
// CHECK: [1, 2, 1, 2]
// CHECK: [1, 2, 3, 2]
graph.def @g {
  graph.placeholder @input : tensor<?xi32>
  graph.pad @mirrored(x) = @input reflect
  graph.stage @copy(%x) -> i32 {
    %v = graph.at @mirrored[%x] : i32
    graph.yield %v : i32
  }
  graph.realize @out = @copy[4] : tensor<4xi32>
  graph.entry @run fetches [@out]
}

schedule.def @s for @g {
  schedule.stage @copy {
    schedule.vectorize x by 4 tail guard
  }
}
