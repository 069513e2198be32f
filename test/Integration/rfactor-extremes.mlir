// The range of a factored loop may have a minimum or a maximum in it.
// RUN: weft-run %s --feed 'a=[1, 2, 3, 4, 5]' --feed 'b=[1, 1, 1]' --fetch out \
// RUN:   | FileCheck %s
// CHECK: out : tensor<i32> = 6
graph.def @g {
  graph.placeholder @a : tensor<?xi32>
  graph.placeholder @b : tensor<?xi32>
  graph.stage @sum() -> i32 {
    %zero = arith.constant 0 : i32
    graph.yield %zero : i32
  }
  graph.update @add of @sum() over (%k = 0 to min(dim(@a, 0), dim(@b, 0))) {
    %old = graph.at @sum[] : i32
    %term = graph.at @a[%k] : i32
    %new = arith.addi %old, %term : i32
    graph.store %new into [] : i32
  }
  graph.realize @out = @sum[] : tensor<i32>
}

schedule.def @factored for @g {
  schedule.stage @add {
    schedule.split k into ko, ki by 2
    schedule.rfactor ko as @partial(u)
  }
}
