// Scans, scatters, predicated stores and reductions.

graph.def @scan {
  graph.placeholder @input : tensor<?x?xi32>
  graph.stage @f(%y, %x) -> i32 {
    %0 = graph.at @input[%y, %x] : i32
    graph.yield %0 : i32
  }
  graph.update @right of @f(%y) over (%k = 1 to dim(@input, 1)) {
    %0 = graph.at @f[%y, %k - 1] : i32
    %1 = graph.at @f[%y, %k] : i32
    %2 = arith.addi %0, %1 : i32
    graph.store %2 into [%y, %k] : i32
  }
  graph.update @double of @f(%y) {
    %0 = graph.at @f[%y, 0] : i32
    %1 = arith.constant 2 : i32
    %2 = arith.muli %0, %1 : i32
    graph.store %2 into [%y, 0] : i32
  }
  graph.realize @out = @f[dim(@input, 0), dim(@input, 1)] : tensor<?x?xi32>
}

// DEFINE: %{run} = weft-run %s --graph scan --threads 3 --check-memory \
// DEFINE:   --feed 'input=[[5], [15], [16]]' --fetch out \
// DEFINE:   --then --feed 'input=[[5, 15, 16, 8], [14, 11, 22, 1], [17, 1, 22, 11], [14, 8, 16, 15], [5, 9, 4, 13]]' \
// DEFINE:   --fetch out
// SCAN{LITERAL}: out : tensor<3x1xi32> = [[10], [30], [32]]
// SCAN{LITERAL}: out : tensor<5x4xi32> = [[10, 20, 36, 44], [28, 25, 47, 48], [34, 18, 40, 51], [28, 22, 38, 53], [10, 14, 18, 31]]

// RUN: %{run} --schedule none | FileCheck %s --check-prefix=SCAN

// RUN: %{run} --schedule across_rows | FileCheck %s --check-prefix=SCAN
schedule.def @across_rows for @scan {
  schedule.stage @right {
    schedule.reorder k, y
    schedule.vectorize y by 4
  }
  schedule.stage @double {
    schedule.parallel y
  }
}

// RUN: %{run} --schedule unrolled | FileCheck %s --check-prefix=SCAN
schedule.def @unrolled for @scan {
  schedule.stage @right {
    schedule.parallel y
    schedule.unroll k by 2
  }
}

graph.def @histogram {
  graph.placeholder @input : tensor<?xi32>
  graph.stage @bins(%b) -> i32 {
    %0 = arith.constant 0 : i32
    graph.yield %0 : i32
  }
  graph.update @count of @bins() over (%k = 0 to dim(@input, 0)) {
    %0 = graph.at @input[%k] : i32
    %1 = arith.constant 3 : i32
    %2 = arith.andi %0, %1 : i32
    %3 = arith.index_cast %2 : i32 to index
    %4 = graph.at @bins[%3] : i32
    %5 = arith.index_cast %k : index to i32
    %6 = arith.addi %4, %5 : i32
    %7 = arith.constant 5 : i32
    %8 = arith.cmpi sgt, %0, %7 : i32
    graph.store %6 into [%3] if %8 : i32
  }
  graph.realize @out = @bins[4] : tensor<4xi32>
}

// REDEFINE: %{run} = weft-run %s --graph histogram --threads 3 --check-memory \
// REDEFINE:   --feed 'input=[]' --fetch out \
// REDEFINE:   --then --feed 'input=[5, 15, 16, 8, 14, 11, 22, 1, 17, 1, 22, 11, 14, 8, 16, 15, 5, 9, 4]' \
// REDEFINE:   --fetch out
// HISTOGRAM: out : tensor<4xi32> = [0, 0, 0, 0]
// HISTOGRAM: out : tensor<4xi32> = [32, 25, 32, 32]

// RUN: %{run} --schedule none | FileCheck %s --check-prefix=HISTOGRAM

// RUN: %{run} --schedule atomic_threads | FileCheck %s \
// RUN:   --check-prefix=HISTOGRAM
schedule.def @atomic_threads for @histogram {
  schedule.stage @count {
    schedule.atomic
    schedule.parallel k by 2
  }
}

// RUN: %{run} --schedule atomic_lanes | FileCheck %s --check-prefix=HISTOGRAM
schedule.def @atomic_lanes for @histogram {
  schedule.stage @count {
    schedule.atomic
    schedule.vectorize k by 8
  }
}

// RUN: %{run} --schedule partial_bins | FileCheck %s --check-prefix=HISTOGRAM
schedule.def @partial_bins for @histogram {
  schedule.stage @count {
    schedule.split k into ko, ki by 4
    schedule.rfactor ko as @partial(u)
  }
  schedule.stage @partial_update {
    schedule.parallel u
  }
}

// RUN: %{run} --schedule lane_bins | FileCheck %s --check-prefix=HISTOGRAM
schedule.def @lane_bins for @histogram {
  schedule.stage @count {
    schedule.split k into ko, ki by 4
    schedule.rfactor ki as @partial(u)
  }
  schedule.stage @partial_update {
    schedule.reorder ko, u
    schedule.vectorize u
  }
}

// The last store to a point wins, and one outside the window is harmless.
graph.def @scatter {
  graph.placeholder @input : tensor<?xi32>
  graph.stage @f(%x) -> i32 {
    %0 = arith.constant -1 : i32
    graph.yield %0 : i32
  }
  graph.update @put of @f() over (%k = 0 to dim(@input, 0)) {
    %0 = arith.index_cast %k : index to i32
    %1 = graph.at @input[%k] : i32
    %2 = arith.constant -2 : i32
    %3 = arith.maxsi %1, %2 : i32
    %4 = arith.constant 6 : i32
    %5 = arith.minsi %3, %4 : i32
    %6 = arith.index_cast %5 : i32 to index
    graph.store %0 into [%6] : i32
  }
  graph.realize @out = @f[5] : tensor<5xi32>
}

// REDEFINE: %{run} = weft-run %s --graph scatter --threads 3 --check-memory \
// REDEFINE:   --feed 'input=[3, 0, 3, 100, -7, 1, 0]' --fetch out
// SCATTER: out : tensor<5xi32> = [6, 5, -1, 2, -1]

// RUN: %{run} --schedule none | FileCheck %s --check-prefix=SCATTER

// RUN: %{run} --schedule in_order --stats - | FileCheck %s \
// RUN:   --check-prefixes=SCATTER,IN-ORDER
// IN-ORDER: "put": {
// IN-ORDER-NEXT: "max_bytes"
// IN-ORDER-NEXT: "points": 7{{$}}
schedule.def @in_order for @scatter {
  schedule.stage @put {
    schedule.unroll k by 4
  }
}

graph.def @total {
  graph.placeholder @input : tensor<?x?xi32>
  graph.stage @sum() -> i32 {
    %0 = arith.constant 100 : i32
    graph.yield %0 : i32
  }
  graph.update @add of @sum() over (%i = 0 to dim(@input, 0), %j = 0 to dim(@input, 1)) {
    %0 = graph.at @sum[] : i32
    %1 = graph.at @input[%i, %j] : i32
    %2 = arith.subi %0, %1 : i32
    graph.store %2 into [] : i32
  }
  graph.realize @out = @sum[] : tensor<i32>
}

// REDEFINE: %{run} = weft-run %s --graph total --threads 3 --check-memory \
// REDEFINE:   --feed 'input=[[]]' --fetch out \
// REDEFINE:   --then --feed 'input=[[5, 15, 16, 8, 14, 11, 22], [1, 17, 1, 22, 11, 14, 8], [16, 15, 5, 9, 4, 13, 13]]' \
// REDEFINE:   --fetch out
// TOTAL: out : tensor<i32> = 100
// TOTAL: out : tensor<i32> = -140

// RUN: %{run} --schedule none | FileCheck %s --check-prefix=TOTAL

// RUN: %{run} --schedule swapped --stats - | FileCheck %s \
// RUN:   --check-prefixes=TOTAL,SWAPPED
// SWAPPED: "add": {
// SWAPPED-NEXT: "max_bytes"
// SWAPPED-NEXT: "points": 21{{$}}
schedule.def @swapped for @total {
  schedule.stage @add {
    schedule.reorder j, i
  }
}

// One partial sum is merged for each row: the empty one, and then 3.
// RUN: %{run} --schedule by_rows --stats - | FileCheck %s \
// RUN:   --check-prefixes=TOTAL,BY-ROWS
// BY-ROWS: "add": {
// BY-ROWS-NEXT: "max_bytes"
// BY-ROWS-NEXT: "points": 4{{$}}
// BY-ROWS: "partial_update": {
// BY-ROWS-NEXT: "max_bytes"
// BY-ROWS-NEXT: "points": 21{{$}}
schedule.def @by_rows for @total {
  schedule.stage @add {
    schedule.rfactor i as @partial(u)
  }
  schedule.stage @partial_update {
    schedule.parallel u
  }
}

// RUN: %{run} --schedule twice | FileCheck %s --check-prefix=TOTAL
schedule.def @twice for @total {
  schedule.stage @add {
    schedule.split j into jo, ji by 4
    schedule.rfactor ji as @lanes(v)
  }
  schedule.stage @lanes_update {
    schedule.rfactor i as @rows(u)
  }
  schedule.stage @rows_update {
    schedule.reorder u, jo, v
    schedule.vectorize v
    schedule.parallel u
  }
}

// RUN: %{run} --schedule atomic_sum | FileCheck %s --check-prefix=TOTAL
schedule.def @atomic_sum for @total {
  schedule.stage @add {
    schedule.atomic
    schedule.parallel i
    schedule.vectorize j by 4
  }
}

graph.def @matmul {
  graph.placeholder @a : tensor<?x?xi32>
  graph.placeholder @b : tensor<?x?xi32>
  graph.stage @c(%i, %j) -> i32 {
    %0 = arith.constant 0 : i32
    graph.yield %0 : i32
  }
  graph.update @mac of @c(%i, %j) over (%k = 0 to dim(@a, 1)) {
    %0 = graph.at @c[%i, %j] : i32
    %1 = graph.at @a[%i, %k] : i32
    %2 = graph.at @b[%k, %j] : i32
    %3 = arith.muli %1, %2 : i32
    %4 = arith.addi %0, %3 : i32
    graph.store %4 into [%i, %j] : i32
  }
  graph.stage @copy(%i, %j) -> i32 {
    %0 = graph.at @c[%i, %j] : i32
    graph.yield %0 : i32
  }
  graph.realize @out = @copy[dim(@a, 0), dim(@b, 1)] : tensor<?x?xi32>
}

// REDEFINE: %{run} = weft-run %s --graph matmul --threads 3 --check-memory \
// REDEFINE:   --feed 'a=[[5, 15], [16, 8], [14, 11]]' \
// REDEFINE:   --feed 'b=[[5, 15, 16, 8, 14], [11, 22, 1, 17, 1]]' --fetch out
// MATMUL{LITERAL}: out : tensor<3x5xi32> = [[190, 405, 95, 295, 85], [168, 416, 264, 264, 232], [191, 452, 235, 299, 207]]

// RUN: %{run} --schedule none | FileCheck %s --check-prefix=MATMUL

// RUN: %{run} --schedule register_tiles --stats - | FileCheck %s \
// RUN:   --check-prefixes=MATMUL,REGISTER-TILES
// REGISTER-TILES: "mac": {
// REGISTER-TILES-NEXT: "max_bytes"
// REGISTER-TILES-NEXT: "points": 30{{$}}
schedule.def @register_tiles for @matmul {
  schedule.stage @copy {
    schedule.tile i, j into io, jo, ii, ji by 2, 4 tail guard
    schedule.vectorize ji
  }
  schedule.stage @c {
    schedule.compute_at @copy jo
    schedule.vectorize j
  }
  schedule.stage @mac {
    schedule.cache @b(k, j) as @panel
    schedule.reorder k, i, j
    schedule.unroll i
    schedule.vectorize j
  }
  schedule.stage @panel {
    schedule.compute_at @copy jo
  }
}
