// DEFINE: %{run} = weft-run %s --feed n=11 --fetch out --then --feed n=0 --fetch out --schedule
// RUN: %{run} none > %t
// RUN: %{run} blocks | diff %t -
// RUN: %{run} blocks --check-memory | diff %t -
// RUN: %{run} askew --check-memory | diff %t -

// Vectors that stay in a block are dense, though three share one.
// RUN: %{run} blocks --explain 2>&1 | FileCheck %s --implicit-check-not=gather
// CHECK: store f [x: {{.*}} in blocks of 12, y: 4]
graph.def @g {
  graph.placeholder @n : tensor<i32>
  graph.stage @f(%y, %x) -> i32 {
    %row = arith.index_cast %y : index to i32
    %column = arith.index_cast %x : index to i32
    %scale = arith.constant 100 : i32
    %high = arith.muli %row, %scale : i32
    %value = arith.addi %high, %column : i32
    graph.yield %value : i32
  }
  graph.stage @g(%y, %x) -> i32 {
    %above = graph.at @f[%y - 1, %x - 3] : i32
    %here = graph.at @f[%y, %x - 3] : i32
    %value = arith.muli %above, %here : i32
    graph.yield %value : i32
  }
  graph.realize @out = @g[3, 3 * value(@n)] : tensor<3x?xi32>
}

schedule.def @blocks for @g {
  schedule.stage @f {
    schedule.compute_root
    schedule.reorder_storage x, y
    schedule.split_storage x by 12
  }
  schedule.stage @g {
    schedule.vectorize x by 4 tail round_up
  }
}

schedule.def @askew for @g {
  schedule.stage @f {
    schedule.store_root
    schedule.compute_at @g y
    schedule.split_storage x by 5
    schedule.split_storage y by 3
    schedule.align_storage x by 7
    schedule.vectorize x by 8 tail round_up
  }
  schedule.stage @g {
    schedule.vectorize x by 4 tail round_up
  }
}
