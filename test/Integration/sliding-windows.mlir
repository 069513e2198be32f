// A window that slides computes each point once, and keeps only a few.

graph.def @forwards {
  graph.placeholder @input : tensor<?x?xi32>
  graph.pad @edge(y, x) = @input edge
  graph.stage @f(%y, %x) -> i32 {
    %0 = graph.at @edge[%y, %x] : i32
    %1 = arith.constant 3 : i32
    %2 = arith.muli %0, %1 : i32
    graph.yield %2 : i32
  }
  graph.stage @g(%y, %x) -> i32 {
    %0 = graph.at @f[%y - 1, %x] : i32
    %1 = graph.at @f[%y + 1, %x] : i32
    %2 = arith.subi %0, %1 : i32
    graph.yield %2 : i32
  }
  graph.realize @out = @g[dim(@input, 0), dim(@input, 1)] : tensor<?x?xi32>
}

// DEFINE: %{run} = weft-run %s --graph forwards --threads 3 --check-memory \
// DEFINE:   --feed 'input=[[5, 15, 16], [8, 14, 11], [22, 1, 17], [1, 22, 11], [14, 8, 16], [15, 5, 9], [4, 13, 13]]' \
// DEFINE:   --fetch out
// FORWARDS{LITERAL}: out : tensor<7x3xi32> = [[-9, 3, 15], [-51, 42, -3], [21, -24, 0], [24, -21, 3], [-42, 51, 6], [30, -15, 9], [33, -24, -12]]

// RUN: %{run} --schedule none | FileCheck %s --check-prefix=FORWARDS

// 9 rows of 3, of which a window of 3 is kept in a fold of 4.
// RUN: %{run} --schedule rows --stats - | FileCheck %s \
// RUN:   --check-prefixes=FORWARDS,ROWS
// ROWS: "f": {
// ROWS-NEXT: "max_bytes": 48,
// ROWS-NEXT: "points": 27{{$}}
schedule.def @rows for @forwards {
  schedule.stage @f {
    schedule.store_root
    schedule.compute_at @g y
  }
}

// RUN: %{run} --schedule nested_splits --stats - | FileCheck %s \
// RUN:   --check-prefixes=FORWARDS,NESTED-SPLITS
// NESTED-SPLITS: "f": {
// NESTED-SPLITS-NEXT: "max_bytes": 48,
// NESTED-SPLITS-NEXT: "points": 27{{$}}
schedule.def @nested_splits for @forwards {
  schedule.stage @g {
    schedule.split y into yo, yi by 4 tail guard
    schedule.split yi into ym, yi by 2
  }
  schedule.stage @f {
    schedule.store_root
    schedule.compute_at @g yi
  }
}

// Strips of 4 and 3 rows each start afresh, and need 6 and 5.
// RUN: %{run} --schedule strips --stats - | FileCheck %s \
// RUN:   --check-prefixes=FORWARDS,STRIPS
// STRIPS: "f": {
// STRIPS-NEXT: "max_bytes": 48,
// STRIPS-NEXT: "points": 33{{$}}
schedule.def @strips for @forwards {
  schedule.stage @g {
    schedule.split y into yo, yi by 4 tail guard
    schedule.parallel yo
  }
  schedule.stage @f {
    schedule.store_at @g yo
    schedule.compute_at @g yi
  }
}

// RUN: %{run} --schedule vectors --stats - | FileCheck %s \
// RUN:   --check-prefixes=FORWARDS,VECTORS
// VECTORS: "f": {
// VECTORS-NEXT: "max_bytes": 48,
// VECTORS-NEXT: "points": 27{{$}}
schedule.def @vectors for @forwards {
  schedule.stage @g {
    schedule.vectorize x by 2 tail guard
  }
  schedule.stage @f {
    schedule.store_root
    schedule.compute_at @g y
    schedule.vectorize x by 2 tail guard
  }
}

// The last tile moves back over rows that have left the window.
// RUN: %{run} --schedule shifted | FileCheck %s --check-prefix=FORWARDS
schedule.def @shifted for @forwards {
  schedule.stage @g {
    schedule.split y into yo, yi by 5 tail shift
  }
  schedule.stage @f {
    schedule.store_root
    schedule.compute_at @g yi
  }
}

// RUN: %{run} --schedule exact_fold --stats - | FileCheck %s \
// RUN:   --check-prefixes=FORWARDS,EXACT-FOLD
// EXACT-FOLD: "f": {
// EXACT-FOLD-NEXT: "max_bytes": 36,
// EXACT-FOLD-NEXT: "points": 27{{$}}
schedule.def @exact_fold for @forwards {
  schedule.stage @f {
    schedule.store_root
    schedule.compute_at @g y
    schedule.fold_storage y by 3
  }
}

graph.def @backwards {
  graph.placeholder @input : tensor<?xi32>
  graph.pad @edge(x) = @input edge
  graph.stage @f(%x) -> i32 {
    %0 = graph.at @edge[%x] : i32
    %1 = arith.index_cast %x : index to i32
    %2 = arith.addi %0, %1 : i32
    graph.yield %2 : i32
  }
  graph.stage @g(%x) -> i32 {
    %0 = graph.at @f[10 - %x] : i32
    %1 = graph.at @f[8 - %x] : i32
    %2 = arith.subi %0, %1 : i32
    graph.yield %2 : i32
  }
  graph.realize @out = @g[dim(@input, 0)] : tensor<?xi32>
}

// REDEFINE: %{run} = weft-run %s --graph backwards --threads 3 --check-memory \
// REDEFINE:   --feed 'input=[5, 15, 16, 8, 14, 11, 22, 1, 17, 1, 22]' \
// REDEFINE:   --fetch out
// BACKWARDS: out : tensor<11xi32> = [7, 2, -3, -8, 10, 5, 0, -5, 13, 12, 2]

// RUN: %{run} --schedule none | FileCheck %s --check-prefix=BACKWARDS

// RUN: %{run} --schedule reversed --stats - | FileCheck %s \
// RUN:   --check-prefixes=BACKWARDS,REVERSED
// REVERSED: "f": {
// REVERSED-NEXT: "max_bytes": 16,
// REVERSED-NEXT: "points": 13{{$}}
schedule.def @reversed for @backwards {
  schedule.stage @f {
    schedule.store_root
    schedule.compute_at @g x
  }
}

graph.def @two_dimensions {
  graph.placeholder @input : tensor<?x?xi32>
  graph.pad @edge(y, x) = @input edge
  graph.stage @f(%y, %x) -> i32 {
    %0 = graph.at @edge[%y, %x] : i32
    %1 = arith.constant 3 : i32
    %2 = arith.muli %0, %1 : i32
    graph.yield %2 : i32
  }
  graph.stage @g(%y, %x) -> i32 {
    %0 = graph.at @f[%y - 1, %x - 1] : i32
    %1 = graph.at @f[%y + 1, %x + 1] : i32
    %2 = arith.subi %0, %1 : i32
    graph.yield %2 : i32
  }
  graph.realize @out = @g[dim(@input, 0), dim(@input, 1)] : tensor<?x?xi32>
}

// REDEFINE: %{run} = weft-run %s --graph two_dimensions --threads 3 \
// REDEFINE:   --check-memory \
// REDEFINE:   --feed 'input=[[5, 15, 16, 8], [14, 11, 22, 1], [17, 1, 22, 11], [14, 8, 16, 15], [5, 9, 4, 13]]' \
// REDEFINE:   --fetch out
// TWO-DIMENSIONS{LITERAL}: out : tensor<5x4xi32> = [[-18, -51, 42, 45], [12, -51, 12, 15], [18, -6, -12, 21], [24, 39, -36, 27], [15, 30, -15, 9]]

// RUN: %{run} --schedule none | FileCheck %s --check-prefix=TWO-DIMENSIONS

// 7 rows of 6, in a fold of 4 rows.
// RUN: %{run} --schedule both --stats - | FileCheck %s \
// RUN:   --check-prefixes=TWO-DIMENSIONS,BOTH
// BOTH: "f": {
// BOTH-NEXT: "max_bytes": 96,
// BOTH-NEXT: "points": 42{{$}}
schedule.def @both for @two_dimensions {
  schedule.stage @f {
    schedule.store_root
    schedule.compute_at @g x
  }
}

// 3 rows of 6 for each of the 5, in 3 rows that are folded to 4 columns.
// RUN: %{run} --schedule within_rows --stats - | FileCheck %s \
// RUN:   --check-prefixes=TWO-DIMENSIONS,WITHIN-ROWS
// WITHIN-ROWS: "f": {
// WITHIN-ROWS-NEXT: "max_bytes": 48,
// WITHIN-ROWS-NEXT: "points": 90{{$}}
schedule.def @within_rows for @two_dimensions {
  schedule.stage @f {
    schedule.store_at @g y
    schedule.compute_at @g x
  }
}

graph.def @half_rate {
  graph.placeholder @input : tensor<?xi32>
  graph.stage @f(%x) -> i32 {
    %0 = graph.at @input[%x] : i32
    %1 = arith.constant 3 : i32
    %2 = arith.muli %0, %1 : i32
    graph.yield %2 : i32
  }
  graph.stage @g(%x) -> i32 {
    %0 = graph.at @f[%x floordiv 2] : i32
    %1 = graph.at @f[%x floordiv 2 + 1] : i32
    %2 = arith.subi %0, %1 : i32
    graph.yield %2 : i32
  }
  graph.realize @out = @g[dim(@input, 0) * 2 - 2] : tensor<?xi32>
}

// REDEFINE: %{run} = weft-run %s --graph half_rate --threads 3 --check-memory \
// REDEFINE:   --feed 'input=[5, 15, 16, 8, 14, 11, 22]' --fetch out
// HALF-RATE: out : tensor<12xi32> = [-30, -30, -3, -3, 24, 24, -18, -18, 9, 9, -33, -33]

// RUN: %{run} --schedule none | FileCheck %s --check-prefix=HALF-RATE

// RUN: %{run} --schedule upsample --stats - | FileCheck %s \
// RUN:   --check-prefixes=HALF-RATE,UPSAMPLE
// UPSAMPLE: "f": {
// UPSAMPLE-NEXT: "max_bytes": 8,
// UPSAMPLE-NEXT: "points": 7{{$}}
schedule.def @upsample for @half_rate {
  schedule.stage @f {
    schedule.store_root
    schedule.compute_at @g x
  }
}

graph.def @double_rate {
  graph.placeholder @input : tensor<?xi32>
  graph.pad @edge(x) = @input edge
  graph.stage @f(%x) -> i32 {
    %0 = graph.at @edge[%x * 3] : i32
    %1 = arith.index_cast %x : index to i32
    %2 = arith.addi %0, %1 : i32
    graph.yield %2 : i32
  }
  graph.stage @g(%x) -> i32 {
    %0 = graph.at @f[%x * 2] : i32
    %1 = graph.at @f[%x * 2 + 2] : i32
    %2 = arith.subi %0, %1 : i32
    graph.yield %2 : i32
  }
  graph.realize @out = @g[dim(@input, 0)] : tensor<?xi32>
}

// REDEFINE: %{run} = weft-run %s --graph double_rate --threads 3 \
// REDEFINE:   --check-memory --feed 'input=[5, 15, 16, 8, 14, 11, 22]' \
// REDEFINE:   --fetch out
// DOUBLE-RATE: out : tensor<7xi32> = [-19, -2, -2, -2, -2, -2, -2]

// RUN: %{run} --schedule none | FileCheck %s --check-prefix=DOUBLE-RATE

// RUN: %{run} --schedule downsample --stats - | FileCheck %s \
// RUN:   --check-prefixes=DOUBLE-RATE,DOWNSAMPLE
// DOWNSAMPLE: "f": {
// DOWNSAMPLE-NEXT: "max_bytes": 16,
// DOWNSAMPLE-NEXT: "points": 15{{$}}
schedule.def @downsample for @double_rate {
  schedule.stage @f {
    schedule.store_root
    schedule.compute_at @g x
  }
}

// RUN: %{run} --schedule along_vectors --stats - | FileCheck %s \
// RUN:   --check-prefixes=DOUBLE-RATE,ALONG-VECTORS
// ALONG-VECTORS: "f": {
// ALONG-VECTORS-NEXT: "max_bytes"
// ALONG-VECTORS-NEXT: "points": 15{{$}}
schedule.def @along_vectors for @double_rate {
  schedule.stage @g {
    schedule.split x into xo, xi by 4 tail guard
    schedule.vectorize xi
  }
  schedule.stage @f {
    schedule.store_root
    schedule.compute_at @g xo
    schedule.vectorize x by 4 tail guard
  }
}

graph.def @chain {
  graph.placeholder @input : tensor<?xi32>
  graph.pad @edge(x) = @input edge
  graph.stage @a(%x) -> i32 {
    %0 = graph.at @edge[%x] : i32
    %1 = arith.constant 3 : i32
    %2 = arith.muli %0, %1 : i32
    graph.yield %2 : i32
  }
  graph.stage @b(%x) -> i32 {
    %0 = graph.at @a[%x - 1] : i32
    %1 = graph.at @a[%x + 1] : i32
    %2 = arith.addi %0, %1 : i32
    graph.yield %2 : i32
  }
  graph.stage @c(%x) -> i32 {
    %0 = graph.at @b[%x - 1] : i32
    %1 = graph.at @b[%x + 1] : i32
    %2 = arith.subi %0, %1 : i32
    graph.yield %2 : i32
  }
  graph.realize @out = @c[dim(@input, 0)] : tensor<?xi32>
}

// REDEFINE: %{run} = weft-run %s --graph chain --threads 3 --check-memory \
// REDEFINE:   --feed 'input=[5, 15, 16, 8, 14, 11, 22, 1, 17, 1, 22]' \
// REDEFINE:   --fetch out
// CHAIN: out : tensor<11xi32> = [-33, -9, -27, 12, -18, 21, -9, 30, 0, -63, -15]

// RUN: %{run} --schedule none | FileCheck %s --check-prefix=CHAIN

// RUN: %{run} --schedule links --stats - | FileCheck %s \
// RUN:   --check-prefixes=CHAIN,LINKS
// LINKS: "a": {
// LINKS-NEXT: "max_bytes"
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

graph.def @fused {
  graph.placeholder @input : tensor<?x?xi32>
  graph.pad @edge(y, x) = @input edge
  graph.stage @p(%y, %x) -> i32 {
    %0 = graph.at @edge[%y, %x] : i32
    %1 = arith.constant 3 : i32
    %2 = arith.muli %0, %1 : i32
    graph.yield %2 : i32
  }
  graph.stage @q(%y, %x) -> i32 {
    %0 = graph.at @edge[%y, %x] : i32
    %1 = arith.index_cast %y : index to i32
    %2 = arith.addi %0, %1 : i32
    graph.yield %2 : i32
  }
  graph.stage @g(%y, %x) -> i32 {
    %0 = graph.at @p[%y - 1, %x] : i32
    %1 = graph.at @p[%y + 1, %x] : i32
    %2 = arith.addi %0, %1 : i32
    %3 = graph.at @q[%y, %x] : i32
    %4 = graph.at @q[%y + 1, %x] : i32
    %5 = arith.muli %3, %4 : i32
    %6 = arith.subi %2, %5 : i32
    graph.yield %6 : i32
  }
  graph.realize @out = @g[dim(@input, 0), dim(@input, 1)] : tensor<?x?xi32>
}

// REDEFINE: %{run} = weft-run %s --graph fused --threads 3 --check-memory \
// REDEFINE:   --feed 'input=[[5, 15], [16, 8], [14, 11], [22, 1], [17, 1], [22, 11], [14, 8]]' \
// REDEFINE:   --fetch out
// FUSED{LITERAL}: out : tensor<7x2xi32> = [[-22, -66], [-215, -39], [-286, -25], [-432, 16], [-435, -44], [-447, -197], [-312, -153]]

// RUN: %{run} --schedule none | FileCheck %s --check-prefix=FUSED

// Each member keeps its own window: 3 rows of @p and 2 of @q.
// RUN: %{run} --schedule members --stats - | FileCheck %s \
// RUN:   --check-prefixes=FUSED,MEMBERS
// MEMBERS: "p": {
// MEMBERS-NEXT: "max_bytes": 32,
// MEMBERS-NEXT: "points": 18{{$}}
// MEMBERS: "q": {
// MEMBERS-NEXT: "max_bytes": 16,
// MEMBERS-NEXT: "points": 16{{$}}
schedule.def @members for @fused {
  schedule.stage @p {
    schedule.store_root
    schedule.compute_at @g y
  }
  schedule.stage @q {
    schedule.store_root
    schedule.compute_at @g y
    schedule.compute_with @p y
  }
}

graph.def @reduction {
  graph.placeholder @input : tensor<?xi32>
  graph.pad @edge(x) = @input edge
  graph.stage @sum(%x) -> i32 {
    %0 = arith.constant 0 : i32
    graph.yield %0 : i32
  }
  graph.update @add of @sum(%x) over (%k = 0 to 3) {
    %0 = graph.at @sum[%x] : i32
    %1 = graph.at @edge[%x + %k] : i32
    %2 = arith.addi %0, %1 : i32
    graph.store %2 into [%x] : i32
  }
  graph.stage @g(%x) -> i32 {
    %0 = graph.at @sum[%x] : i32
    %1 = graph.at @sum[%x + 1] : i32
    %2 = arith.subi %0, %1 : i32
    graph.yield %2 : i32
  }
  graph.realize @out = @g[dim(@input, 0)] : tensor<?xi32>
}

// REDEFINE: %{run} = weft-run %s --graph reduction --threads 3 --check-memory \
// REDEFINE:   --feed 'input=[5, 15, 16, 8, 14, 11, 22]' --fetch out
// REDUCTION: out : tensor<7xi32> = [-3, 1, 5, -14, -8, -11, 0]

// RUN: %{run} --schedule none | FileCheck %s --check-prefix=REDUCTION

// RUN: %{run} --schedule with_update --stats - | FileCheck %s \
// RUN:   --check-prefixes=REDUCTION,WITH-UPDATE
// WITH-UPDATE: "add": {
// WITH-UPDATE-NEXT: "max_bytes"
// WITH-UPDATE-NEXT: "points": 24{{$}}
// WITH-UPDATE: "sum": {
// WITH-UPDATE-NEXT: "max_bytes": 8,
// WITH-UPDATE-NEXT: "points": 8{{$}}
schedule.def @with_update for @reduction {
  schedule.stage @sum {
    schedule.store_root
    schedule.compute_at @g x
  }
}

// The window jumps back each time that the reduction starts over.
// RUN: %{run} --schedule under_update | FileCheck %s --check-prefix=REDUCTION
schedule.def @under_update for @reduction {
  schedule.stage @edge {
    schedule.store_root
    schedule.compute_at @add k
  }
}
