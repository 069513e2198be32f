// A tail of a 5-lane loop runs as a vector of 8. Its three further lanes must not
// touch the points that the next iteration updates.

// RUN: weft-run %s --feed 'n=1' --feed 'width=7' --fetch out | FileCheck %s
// CHECK: [1, 3, 3, 3, 3, 3, 3]

graph.def @round_up {
  graph.placeholder @n : tensor<i32>
  graph.placeholder @width : tensor<i32>
  graph.stage @f(%x) -> i8 {
    %one = arith.constant 1 : i8
    graph.yield %one : i8
  }
  graph.update @triple of @f(%x) {
    %old = graph.at @f[%x] : i8
    %three = arith.constant 3 : i8
    %new = arith.muli %old, %three : i8
    graph.store %new into [%x] : i8
  }
  graph.update @reset of @f() over (%r = 0 to value(@n)) {
    %one = arith.constant 1 : i8
    graph.store %one into [%r] : i8
  }
  graph.stage @g(%x) -> i8 {
    %value = graph.at @f[%x] : i8
    graph.yield %value : i8
  }
  graph.realize @out = @g[value(@width)] : tensor<?xi8>
}

schedule.def @lanes for @round_up {
  schedule.stage @f {
    schedule.compute_at @g x
  }
  schedule.stage @triple {
    schedule.vectorize x by 5 tail round_up
  }
}
