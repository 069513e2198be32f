// Once the loop starts early, each link keeps only its consumer's window of 3.

graph.def @chain {
  graph.placeholder @input : tensor<?xi32>
  graph.stage @a(%x) -> i32 {
    %0 = graph.at @input[%x] : i32
    %1 = arith.constant 3 : i32
    %2 = arith.muli %0, %1 : i32
    graph.yield %2 : i32
  }
  graph.stage @b(%x) -> i32 {
    %0 = graph.at @a[%x] : i32
    %1 = graph.at @a[%x + 2] : i32
    %2 = arith.addi %0, %1 : i32
    graph.yield %2 : i32
  }
  graph.stage @c(%x) -> i32 {
    %0 = graph.at @b[%x] : i32
    %1 = graph.at @b[%x + 2] : i32
    %2 = arith.subi %0, %1 : i32
    graph.yield %2 : i32
  }
  graph.realize @out = @c[dim(@input, 0) - 4] : tensor<?xi32>
}

// DEFINE: %{run} = weft-run %s --threads 3 --check-memory \
// DEFINE:   --feed 'input=[5, 15, 16, 8, 14, 11, 22, 1, 17, 1, 22, 11, 14, 8, 16]' \
// DEFINE:   --fetch out
// CHECK: out : tensor<11xi32> = [-27, 12, -18, 21, -9, 30, 0, -30, 9, -21, 18]

// RUN: %{run} --schedule none | FileCheck %s

// RUN: %{run} --schedule links --stats - | FileCheck %s \
// RUN:   --check-prefixes=CHECK,LINKS
// LINKS: "a": {
// LINKS-NEXT: "max_bytes": 16,
// LINKS-NEXT: "points": 15{{$}}
// LINKS: "b": {
// LINKS-NEXT: "max_bytes": 16,
// LINKS-NEXT: "points": 13{{$}}
schedule.def @links for @chain {
  schedule.stage @a {
    schedule.store_root
    schedule.compute_at @c x
  }
  schedule.stage @b {
    schedule.store_root
    schedule.compute_at @c x
  }
}
