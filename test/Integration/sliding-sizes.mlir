// Windows that fill before the first point read nothing outside an input that
// is just large enough, and nothing at all for an empty result.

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
    %2 = graph.at @a[%x + 1] : i32
    %3 = arith.muli %1, %2 : i32
    %4 = arith.subi %0, %3 : i32
    graph.yield %4 : i32
  }
  graph.realize @out = @c[dim(@input, 0) - 4] : tensor<?xi32>
}

// DEFINE: %{run} = weft-run %s --threads 3 --check-memory --feed 'input=[]' \
// DEFINE:   --fetch out \
// DEFINE:   --then --feed 'input=[5, 15, 16, 8]' --fetch out \
// DEFINE:   --then --feed 'input=[5, 15, 16, 8, 14]' --fetch out \
// DEFINE:   --then --feed 'input=[5, 15, 16, 8, 14, 11, 22, 1, 17, 1, 22]' \
// DEFINE:   --fetch out
// CHECK: out : tensor<0xi32> = []
// CHECK: out : tensor<0xi32> = []
// CHECK: out : tensor<1xi32> = [-3987]
// CHECK: out : tensor<7xi32> = [-3987, -2667, -2502, -1455, -3753, -360, -234]

// RUN: %{run} --schedule none | FileCheck %s

// The two results have 1 and 7 points.
// RUN: %{run} --schedule points --stats - | FileCheck %s \
// RUN:   --check-prefixes=CHECK,POINTS
// POINTS: "a": {
// POINTS-NEXT: "max_bytes"
// POINTS-NEXT: "points": 16{{$}}
// POINTS: "b": {
// POINTS-NEXT: "max_bytes"
// POINTS-NEXT: "points": 12{{$}}
// POINTS: "c": {
// POINTS-NEXT: "max_bytes"
// POINTS-NEXT: "points": 8{{$}}
schedule.def @points for @chain {
  schedule.stage @a {
    schedule.store_root
    schedule.compute_at @c x
  }
  schedule.stage @b {
    schedule.store_root
    schedule.compute_at @c x
  }
}

// RUN: %{run} --schedule strips | FileCheck %s
schedule.def @strips for @chain {
  schedule.stage @c {
    schedule.split x into xo, xi by 3 tail shift
    schedule.parallel xo
  }
  schedule.stage @a {
    schedule.store_at @c xo
    schedule.compute_at @c xi
  }
  schedule.stage @b {
    schedule.store_at @c xo
    schedule.compute_at @c xi
  }
}

// RUN: %{run} --schedule vectors --stats - | FileCheck %s \
// RUN:   --check-prefixes=CHECK,VECTORS
// VECTORS: "a": {
// VECTORS-NEXT: "max_bytes"
// VECTORS-NEXT: "points": 16{{$}}
// VECTORS: "b": {
// VECTORS-NEXT: "max_bytes"
// VECTORS-NEXT: "points": 12{{$}}
// VECTORS: "c": {
// VECTORS-NEXT: "max_bytes"
// VECTORS-NEXT: "points": 8{{$}}
schedule.def @vectors for @chain {
  schedule.stage @c {
    schedule.vectorize x by 4 tail guard
  }
  schedule.stage @a {
    schedule.store_root
    schedule.compute_at @c x
    schedule.vectorize x by 4 tail guard
  }
  schedule.stage @b {
    schedule.store_root
    schedule.compute_at @c x
    schedule.vectorize x by 4 tail guard
  }
}

// Only one link slides.
// RUN: %{run} --schedule mixed --stats - | FileCheck %s \
// RUN:   --check-prefixes=CHECK,MIXED
// MIXED: "a": {
// MIXED-NEXT: "max_bytes"
// MIXED-NEXT: "points": 16{{$}}
// MIXED: "b": {
// MIXED-NEXT: "max_bytes"
// MIXED-NEXT: "points": 24{{$}}
schedule.def @mixed for @chain {
  schedule.stage @a {
    schedule.store_root
    schedule.compute_at @c x
  }
  schedule.stage @b {
    schedule.compute_at @c x
  }
}

// RUN: %{run} --schedule inside_producer | FileCheck %s
schedule.def @inside_producer for @chain {
  schedule.stage @b {
    schedule.store_root
    schedule.compute_at @c x
  }
  schedule.stage @a {
    schedule.store_root
    schedule.compute_at @c x
    schedule.unroll x by 2
  }
  schedule.stage @c {
    schedule.unroll x by 2
  }
}
