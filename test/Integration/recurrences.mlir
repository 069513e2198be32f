// DEFINE: %{run} = weft-run %s --check-memory \
// DEFINE:   --feed 'a=[1, 2, 3, 3, 4, 5]' --feed 'b=[6, 2, 3, 3, 2, 5, 7]' --fetch distance \
// DEFINE:   --then --feed 'a=[1]' --feed 'b=[2, 1, 3]' --fetch distance
// RUN: %{run} --schedule none | FileCheck %s
// RUN: %{run} --schedule front | FileCheck %s
// RUN: %{run} --schedule blocks --threads 2 | FileCheck %s

// From "kitten" to "sitting".
// CHECK:      distance : tensor<i32> = 3
// CHECK-NEXT: distance : tensor<i32> = 2

graph.def @edits {
  graph.placeholder @a : tensor<?xi8>
  graph.placeholder @b : tensor<?xi8>
  graph.stage @cost(%i, %j) -> i32 {
    %sum = arith.addi %i, %j : index
    %v = arith.index_cast %sum : index to i32
    graph.yield %v : i32
  }
  graph.update @align of @cost() over (%i = 1 to dim(@a, 0) + 1, %j = 1 to dim(@b, 0) + 1) {
    %one = arith.constant 1 : i32
    %p = graph.at @a[%i - 1] : i8
    %q = graph.at @b[%j - 1] : i8
    %up = graph.at @cost[%i - 1, %j] : i32
    %left = graph.at @cost[%i, %j - 1] : i32
    %both = graph.at @cost[%i - 1, %j - 1] : i32
    %differs = arith.cmpi ne, %p, %q : i8
    %change = arith.extui %differs : i1 to i32
    %replace = arith.addi %both, %change : i32
    %nearer = arith.minsi %up, %left : i32
    %gap = arith.addi %nearer, %one : i32
    %best = arith.minsi %replace, %gap : i32
    graph.store %best into [%i, %j] : i32
  }
  graph.stage @corner() -> i32 {
    %m = graph.dim @a[0]
    %n = graph.dim @b[0]
    %v = graph.at @cost[%m, %n] : i32
    graph.yield %v : i32
  }
  graph.realize @distance = @corner[] : tensor<i32>
  graph.entry @run fetches [@distance]
}

schedule.def @front for @edits {
  schedule.wavefront @align
  schedule.stage @align { schedule.vectorize lane by 4 }
}

schedule.def @blocks for @edits {
  schedule.wavefront @align tiles [2, 3]
  schedule.stage @align {
    schedule.parallel block
    schedule.vectorize lane
  }
}
