// Each level gives the same values, for its own amount of work and storage.

graph.def @blur {
  graph.placeholder @input : tensor<?x?xi32>
  graph.pad @edge(y, x) = @input edge
  graph.stage @rows(%y, %x) -> i32 {
    %0 = graph.at @edge[%y, %x - 1] : i32
    %1 = graph.at @edge[%y, %x + 1] : i32
    %2 = arith.addi %0, %1 : i32
    graph.yield %2 : i32
  }
  graph.stage @cols(%y, %x) -> i32 {
    %0 = graph.at @rows[%y - 1, %x] : i32
    %1 = graph.at @rows[%y + 1, %x] : i32
    %2 = arith.subi %0, %1 : i32
    graph.yield %2 : i32
  }
  graph.realize @out = @cols[dim(@input, 0), dim(@input, 1)] : tensor<?x?xi32>
}

// DEFINE: %{run} = weft-run %s --threads 3 --check-memory \
// DEFINE:   --feed 'input=[[5, 15, 16, 8, 14, 11], [22, 1, 17, 1, 22, 11], [14, 8, 16, 15, 5, 9], [4, 13, 13, 4, 9, 5]]' \
// DEFINE:   --fetch out
// CHECK{LITERAL}: out : tensor<4x6xi32> = [[-3, -18, 21, -9, 7, -8], [-2, -9, 0, 9, -5, 11], [6, 22, -15, 17, 3, 19], [5, 13, 6, -1, 15, 0]]

// RUN: %{run} --schedule none | FileCheck %s

// RUN: %{run} --schedule inlined --stats - | FileCheck %s \
// RUN:   --check-prefixes=CHECK,INLINED
// INLINED: "cols": {
// INLINED-NEXT: "max_bytes": 0,
// INLINED-NEXT: "points": 24{{$}}
// INLINED-NOT: "edge"
// INLINED-NOT: "rows"
schedule.def @inlined for @blur {
  schedule.stage @rows {
    schedule.compute_inline
  }
}

// 6 rows of 6.
// RUN: %{run} --schedule root --stats - | FileCheck %s \
// RUN:   --check-prefixes=CHECK,ROOT
// ROOT: "rows": {
// ROOT-NEXT: "max_bytes": 144,
// ROOT-NEXT: "points": 36{{$}}
schedule.def @root for @blur {
  schedule.stage @rows {
    schedule.compute_root
  }
}

// 3 rows for each of the 4.
// RUN: %{run} --schedule each_row --stats - | FileCheck %s \
// RUN:   --check-prefixes=CHECK,EACH-ROW
// EACH-ROW: "rows": {
// EACH-ROW-NEXT: "max_bytes": 72,
// EACH-ROW-NEXT: "points": 72{{$}}
schedule.def @each_row for @blur {
  schedule.stage @rows {
    schedule.compute_at @cols y
  }
}

// The box around the two points that are read has three.
// RUN: %{run} --schedule each_point --stats - | FileCheck %s \
// RUN:   --check-prefixes=CHECK,EACH-POINT
// EACH-POINT: "rows": {
// EACH-POINT-NEXT: "max_bytes": 12,
// EACH-POINT-NEXT: "points": 72{{$}}
schedule.def @each_point for @blur {
  schedule.stage @rows {
    schedule.compute_at @cols x
  }
}

// 4 tiles, each of which needs 4 rows of 3.
// RUN: %{run} --schedule each_tile --stats - | FileCheck %s \
// RUN:   --check-prefixes=CHECK,EACH-TILE
// EACH-TILE: "rows": {
// EACH-TILE-NEXT: "max_bytes": 48,
// EACH-TILE-NEXT: "points": 48{{$}}
schedule.def @each_tile for @blur {
  schedule.stage @cols {
    schedule.tile y, x into yo, xo, yi, xi by 2, 3
    schedule.fuse yo, xo into t
    schedule.parallel t
  }
  schedule.stage @rows {
    schedule.compute_at @cols t
  }
}

// For each of the 12 rows of @rows, 8 points of @edge.
// RUN: %{run} --schedule nested --stats - | FileCheck %s \
// RUN:   --check-prefixes=CHECK,NESTED
// NESTED: "edge": {
// NESTED-NEXT: "max_bytes": 32,
// NESTED-NEXT: "points": 96{{$}}
// NESTED: "rows": {
// NESTED-NEXT: "max_bytes": 72,
// NESTED-NEXT: "points": 72{{$}}
schedule.def @nested for @blur {
  schedule.stage @rows {
    schedule.compute_at @cols y
  }
  schedule.stage @edge {
    schedule.compute_at @rows y
  }
}

// Hoisting moves the allocation, and reuses no values.
// RUN: %{run} --schedule hoisted --stats - | FileCheck %s \
// RUN:   --check-prefixes=CHECK,HOISTED
// HOISTED: "rows": {
// HOISTED-NEXT: "max_bytes": 72,
// HOISTED-NEXT: "points": 72{{$}}
schedule.def @hoisted for @blur {
  schedule.stage @cols {
    schedule.split y into yo, yi by 2
  }
  schedule.stage @rows {
    schedule.compute_at @cols yi
    schedule.hoist_storage @cols yo
  }
}

// Each of the 2 lanes has storage of its own.
// RUN: %{run} --schedule inside_vector --stats - | FileCheck %s \
// RUN:   --check-prefixes=CHECK,INSIDE-VECTOR
// INSIDE-VECTOR: "rows": {
// INSIDE-VECTOR-NEXT: "max_bytes": 24,
// INSIDE-VECTOR-NEXT: "points": 72{{$}}
schedule.def @inside_vector for @blur {
  schedule.stage @cols {
    schedule.split x into xo, xi by 2
    schedule.vectorize xi
  }
  schedule.stage @rows {
    schedule.compute_at @cols xi
  }
}

// RUN: %{run} --schedule inside_unrolled --stats - | FileCheck %s \
// RUN:   --check-prefixes=CHECK,INSIDE-UNROLLED
// INSIDE-UNROLLED: "rows": {
// INSIDE-UNROLLED-NEXT: "max_bytes"
// INSIDE-UNROLLED-NEXT: "points": 72{{$}}
schedule.def @inside_unrolled for @blur {
  schedule.stage @cols {
    schedule.split y into yo, yi by 2
    schedule.unroll yi
  }
  schedule.stage @rows {
    schedule.compute_at @cols yi
    schedule.vectorize x by 4 tail guard
  }
}
