// A subscript of a tensor that depends on data is checked as it is read. A
// stage is computed wherever its subscript may point.

graph.def @lookups {
  graph.placeholder @keys : tensor<?xi32>
  graph.placeholder @table : tensor<?xi32>
  graph.stage @direct(%x) -> i32 {
    %0 = graph.at @keys[%x] : i32
    %1 = arith.index_cast %0 : i32 to index
    %2 = graph.at @table[%1] : i32
    graph.yield %2 : i32
  }
  graph.stage @square(%i) -> i32 {
    %0 = arith.index_cast %i : index to i32
    %1 = arith.muli %0, %0 : i32
    graph.yield %1 : i32
  }
  graph.stage @clamped(%x) -> i32 {
    %0 = graph.at @keys[%x] : i32
    %1 = arith.constant 1 : i32
    %2 = arith.maxsi %0, %1 : i32
    %3 = arith.constant 4 : i32
    %4 = arith.minsi %2, %3 : i32
    %5 = arith.index_cast %4 : i32 to index
    %6 = graph.at @square[%5] : i32
    graph.yield %6 : i32
  }
  graph.stage @sum() -> i32 {
    %0 = arith.constant 0 : i32
    graph.yield %0 : i32
  }
  graph.update @add of @sum() over (%k = 0 to dim(@keys, 0)) {
    %0 = graph.at @sum[] : i32
    %1 = graph.at @keys[%k] : i32
    %2 = arith.index_cast %1 : i32 to index
    %3 = graph.at @table[%2] : i32
    %4 = arith.addi %0, %3 : i32
    %5 = arith.constant 3 : i32
    %6 = arith.cmpi slt, %1, %5 : i32
    graph.store %4 into [] if %6 : i32
  }
  graph.realize @looked_up = @direct[dim(@keys, 0)] : tensor<?xi32>
  graph.realize @squares = @clamped[dim(@keys, 0)] : tensor<?xi32>
  graph.realize @total = @sum[] : tensor<i32>
  graph.placeholder @pair : tensor<2xi32>
  graph.stage @short(%x) -> i32 {
    %0 = graph.at @pair[%x] : i32
    %1 = arith.index_cast %0 : i32 to index
    %2 = graph.at @table[%1] : i32
    graph.yield %2 : i32
  }
  graph.realize @two = @short[2] : tensor<2xi32>
}

// DEFINE: %{run} = weft-run %s --threads 3 --check-memory \
// DEFINE:   --feed 'keys=[2, 0, 1, 1, 2]' --feed 'table=[10, 20, 30]' \
// DEFINE:   --fetch looked_up \
// DEFINE:   --then --feed 'keys=[]' --feed 'table=[]' --fetch looked_up \
// DEFINE:   --then --feed 'keys=[-9, 2, 3, 99, 4]' --fetch squares \
// DEFINE:   --then --feed 'keys=[2, 99, 0, 3, 1]' --feed 'table=[10, 20, 30]' \
// DEFINE:   --fetch total \
// DEFINE:   --then --feed 'pair=[2, 0]' --feed 'table=[10, 20, 30]' \
// DEFINE:   --fetch two
// CHECK: looked_up : tensor<5xi32> = [30, 10, 20, 20, 30]
// CHECK: looked_up : tensor<0xi32> = []
// CHECK: squares : tensor<5xi32> = [1, 4, 9, 16, 16]
// CHECK: total : tensor<i32> = 60
// CHECK: two : tensor<2xi32> = [30, 10]

// RUN: %{run} --schedule none | FileCheck %s

// RUN: %{run} --schedule vectors --stats - | FileCheck %s \
// RUN:   --check-prefixes=CHECK,VECTORS
// VECTORS: "square": {
// VECTORS-NEXT: "max_bytes": 16,
// VECTORS-NEXT: "points": 4{{$}}
schedule.def @vectors for @lookups {
  schedule.stage @direct {
    schedule.vectorize x by 4 tail round_up
    schedule.parallel x
  }
  schedule.stage @square {
    schedule.compute_root
  }
  schedule.stage @clamped {
    schedule.vectorize x by 4
  }
  schedule.stage @add {
    schedule.atomic
    schedule.vectorize k by 4
  }
  schedule.stage @short {
    schedule.vectorize x
  }
}

// DEFINE: %{fail} = not weft-run %s --check-memory \
// DEFINE:   --feed 'table=[10, 20, 30]'
// RUN: %{fail} --schedule none --feed 'keys=[0, 3]' --fetch looked_up 2>&1 \
// RUN:   | FileCheck %s --check-prefix=OUTSIDE -DKEY=3
// RUN: %{fail} --schedule vectors --feed 'keys=[0, 1, 2, 0, 1, -1]' \
// RUN:   --fetch looked_up 2>&1 | FileCheck %s --check-prefix=OUTSIDE \
// RUN:   -DKEY=-1
// RUN: %{fail} --schedule vectors --feed 'keys=[99, -5]' --fetch total 2>&1 \
// RUN:   | FileCheck %s --check-prefix=OUTSIDE -DKEY=-5
// RUN: %{fail} --schedule vectors --feed 'pair=[1, 7]' --fetch two 2>&1 \
// RUN:   | FileCheck %s --check-prefix=OUTSIDE -DKEY=7
// OUTSIDE: error: 'table' is read out of bounds: at {{\[}}[[KEY]]], but it has [0 to 3]
