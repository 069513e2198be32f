// A fetched stage that is also read beyond its window is cropped by a kernel,
// so only the feed and the two results cross.

// DEFINE: %{run} = weft-run %s --feed 'in=[[1, 2, 3], [4, 5, 6]]'
// RUN: %{run} --target gpu-sim --stats %t.json | FileCheck %s
// RUN: FileCheck %s --check-prefix=STATS < %t.json

// CHECK: doubled : tensor<2x3xi32> = {{\[}}[2, 4, 6], [8, 10, 12]]
// CHECK: sums : tensor<2x3xi32> = {{\[}}[6, 10, 12], [12, 16, 18]]

// STATS:      "copies": 3,
// STATS-NEXT: "kernels": 3,

graph.def @halo {
  graph.placeholder @in : tensor<?x?xi32>
  graph.pad @edge(y, x) = @in edge
  graph.stage @twice(%y, %x) -> i32 {
    %value = graph.at @edge[%y, %x] : i32
    %sum = arith.addi %value, %value : i32
    graph.yield %sum : i32
  }
  graph.stage @pairs(%y, %x) -> i32 {
    %above = graph.at @twice[%y - 1, %x] : i32
    %right = graph.at @twice[%y, %x + 1] : i32
    %sum = arith.addi %above, %right : i32
    graph.yield %sum : i32
  }
  graph.realize @doubled = @twice[dim(@in, 0), dim(@in, 1)] : tensor<?x?xi32>
  graph.realize @sums = @pairs[dim(@in, 0), dim(@in, 1)] : tensor<?x?xi32>
  graph.entry @run fetches [@doubled, @sums]
}
