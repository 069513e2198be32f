// The modes are those of numpy.pad, also several periods away from the tensor.

graph.def @pads {
  graph.placeholder @input : tensor<?xi32>
  graph.pad @by_edge(x) = @input edge
  graph.pad @by_reflect(x) = @input reflect
  graph.pad @by_symmetric(x) = @input symmetric
  graph.pad @by_wrap(x) = @input wrap
  graph.pad @by_constant(x) = @input constant 9 : i32
  graph.stage @e(%x) -> i32 {
    %0 = graph.at @by_edge[%x - 7] : i32
    graph.yield %0 : i32
  }
  graph.stage @r(%x) -> i32 {
    %0 = graph.at @by_reflect[%x - 7] : i32
    graph.yield %0 : i32
  }
  graph.stage @s(%x) -> i32 {
    %0 = graph.at @by_symmetric[%x - 7] : i32
    graph.yield %0 : i32
  }
  graph.stage @w(%x) -> i32 {
    %0 = graph.at @by_wrap[%x - 7] : i32
    graph.yield %0 : i32
  }
  graph.stage @c(%x) -> i32 {
    %0 = graph.at @by_constant[%x - 7] : i32
    graph.yield %0 : i32
  }
  graph.realize @edge = @e[17] : tensor<17xi32>
  graph.realize @reflect = @r[17] : tensor<17xi32>
  graph.realize @symmetric = @s[17] : tensor<17xi32>
  graph.realize @wrap = @w[17] : tensor<17xi32>
  graph.realize @constant = @c[17] : tensor<17xi32>
}

// DEFINE: %{run} = weft-run %s --threads 3 --check-memory \
// DEFINE:   --feed 'input=[1, 2, 3]' --fetch edge --fetch reflect \
// DEFINE:   --fetch symmetric --fetch wrap --fetch constant \
// DEFINE:   --then --feed 'input=[1]' --fetch edge --fetch reflect \
// DEFINE:   --fetch symmetric --fetch wrap --fetch constant \
// DEFINE:   --then --feed 'input=[]' --fetch constant
// CHECK: edge : tensor<17xi32> = [1, 1, 1, 1, 1, 1, 1, 1, 2, 3, 3, 3, 3, 3, 3, 3, 3]
// CHECK: reflect : tensor<17xi32> = [2, 3, 2, 1, 2, 3, 2, 1, 2, 3, 2, 1, 2, 3, 2, 1, 2]
// CHECK: symmetric : tensor<17xi32> = [1, 1, 2, 3, 3, 2, 1, 1, 2, 3, 3, 2, 1, 1, 2, 3, 3]
// CHECK: wrap : tensor<17xi32> = [3, 1, 2, 3, 1, 2, 3, 1, 2, 3, 1, 2, 3, 1, 2, 3, 1]
// CHECK: constant : tensor<17xi32> = [9, 9, 9, 9, 9, 9, 9, 1, 2, 3, 9, 9, 9, 9, 9, 9, 9]
// CHECK: edge : tensor<17xi32> = [1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1]
// CHECK: reflect : tensor<17xi32> = [1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1]
// CHECK: symmetric : tensor<17xi32> = [1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1]
// CHECK: wrap : tensor<17xi32> = [1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1]
// CHECK: constant : tensor<17xi32> = [9, 9, 9, 9, 9, 9, 9, 1, 9, 9, 9, 9, 9, 9, 9, 9, 9]
// CHECK: constant : tensor<17xi32> = [9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9]

// RUN: %{run} --schedule none | FileCheck %s

// RUN: not weft-run %s --feed 'input=[]' --fetch wrap 2>&1 | FileCheck %s \
// RUN:   --check-prefix=EMPTY
// EMPTY: error: 'input' is read out of bounds

// RUN: %{run} --schedule vectors | FileCheck %s
schedule.def @vectors for @pads {
  schedule.stage @e {
    schedule.vectorize x by 4
  }
  schedule.stage @r {
    schedule.vectorize x by 4
  }
  schedule.stage @s {
    schedule.vectorize x by 4
  }
  schedule.stage @w {
    schedule.vectorize x by 4
  }
  schedule.stage @c {
    schedule.vectorize x by 4
  }
}
