// A read that the update overwrites is checked all the same.
// RUN: not weft-run %s --fetch out --feed 'in=[1]' 2>&1 | FileCheck %s --check-prefix=SHORT
// RUN: weft-run %s --fetch out --feed 'in=[1, 2, 3]' | FileCheck %s

// SHORT: error: 'in' is read out of bounds
// CHECK: out : tensor<i32> = 1
graph.def @g {
  graph.placeholder @in : tensor<?xi32>
  graph.stage @s() -> i32 {
    %third = graph.at @in[2] : i32
    graph.yield %third : i32
  }
  graph.update @u of @s() over (%r = 0 to 2) {
    %first = graph.at @in[0] : i32
    graph.store %first into [] : i32
  }
  graph.realize @out = @s[] : tensor<i32>
}

schedule.def @h for @g {
  schedule.expand @u
}
