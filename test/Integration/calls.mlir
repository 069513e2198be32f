// DEFINE: %{run} = weft-run %s --graph main --feed 'photo=[1, 2, 4, 8]'
// RUN: %{run} --schedule none --check-memory | FileCheck %s
// RUN: %{run} --schedule auto --check-memory | FileCheck %s
// RUN: %{run} --schedule fused --check-memory | FileCheck %s
// RUN: %{run} --schedule auto --target gpu-sim | FileCheck %s

// CHECK:      once : tensor<4xi32> = [3, 5, 10, 12]
// CHECK-NEXT: twice : tensor<4xi32> = [80, 130, 170, 220]
// CHECK-NEXT: first : tensor<i32> = 3

graph.def @neighbours {
  graph.constant @one = dense<1> : tensor<i32>
  graph.placeholder @input : tensor<?xi32>
  graph.placeholder @gain : tensor<i32> default @one
  graph.pad @edge(x) = @input edge
  graph.stage @sum(%x) -> i32 {
    %left = graph.at @edge[%x - 1] : i32
    %right = graph.at @edge[%x + 1] : i32
    %gain = graph.at @gain[] : i32
    %sum = arith.addi %left, %right : i32
    %scaled = arith.muli %sum, %gain : i32
    graph.yield %scaled : i32
  }
  graph.stage @start() -> i32 {
    %v = graph.at @input[0] : i32
    graph.yield %v : i32
  }
  graph.realize @out = @sum[dim(@input, 0)] : tensor<?xi32>
  graph.realize @head = @start[] : tensor<i32>
}

graph.def @main {
  graph.placeholder @photo : tensor<?xi32>
  graph.constant @ten = dense<10> : tensor<i32>
  graph.call @once = @neighbours(@input = @photo) -> (@out : tensor<?xi32>)
  graph.call @twice = @neighbours(@input = @once, @gain = @ten)
      -> (@out : tensor<?xi32>, @head : tensor<i32>)
  graph.result @first = @twice[1]
  graph.entry @run fetches [@once, @twice, @first]
}

schedule.def @fused for @main {
  schedule.stage @"twice/sum" { schedule.vectorize x by 4 }
}
