// Integer scalars decide extents and regions, whether fed or computed.

graph.def @fed {
  graph.placeholder @n : tensor<i32>
  graph.placeholder @shift : tensor<i32>
  graph.stage @square(%x) -> i32 {
    %0 = arith.index_cast %x : index to i32
    %1 = arith.muli %0, %0 : i32
    graph.yield %1 : i32
  }
  graph.stage @g(%x) -> i32 {
    %0 = graph.at @shift[] : i32
    %1 = arith.index_cast %0 : i32 to index
    %2 = graph.at @square[%x + %1] : i32
    graph.yield %2 : i32
  }
  graph.realize @out = @g[value(@n) * 2 - 1] : tensor<?xi32>
}

// DEFINE: %{run} = weft-run %s --graph fed --threads 3 --check-memory \
// DEFINE:   --feed n=3 --feed shift=-7 --fetch out \
// DEFINE:   --then --feed n=0 --feed shift=0 --fetch out \
// DEFINE:   --then --feed n=-4 --feed shift=1000 --fetch out
// FED: out : tensor<5xi32> = [49, 36, 25, 16, 9]
// FED: out : tensor<0xi32> = []
// FED: out : tensor<0xi32> = []

// RUN: %{run} --schedule none | FileCheck %s --check-prefix=FED

// RUN: %{run} --schedule exact --stats - | FileCheck %s \
// RUN:   --check-prefixes=FED,EXACT
// EXACT: "square": {
// EXACT-NEXT: "max_bytes": 20,
// EXACT-NEXT: "points": 5{{$}}
schedule.def @exact for @fed {
  schedule.stage @square {
    schedule.compute_root
  }
  schedule.stage @g {
    schedule.vectorize x by 4 tail guard
  }
}

graph.def @computed {
  graph.placeholder @input : tensor<?xi32>
  graph.stage @largest() -> i32 {
    %0 = arith.constant 0 : i32
    graph.yield %0 : i32
  }
  graph.update @search of @largest() over (%k = 0 to dim(@input, 0)) {
    %0 = graph.at @largest[] : i32
    %1 = graph.at @input[%k] : i32
    %2 = arith.maxsi %0, %1 : i32
    graph.store %2 into [] : i32
  }
  graph.realize @offset = @largest[] : tensor<i32>
  graph.stage @square(%x) -> i32 {
    %0 = arith.index_cast %x : index to i32
    %1 = arith.muli %0, %0 : i32
    graph.yield %1 : i32
  }
  graph.stage @g(%x) -> i32 {
    %0 = graph.at @offset[] : i32
    %1 = arith.index_cast %0 : i32 to index
    %2 = graph.at @square[%x + %1] : i32
    graph.yield %2 : i32
  }
  graph.realize @out = @g[3] : tensor<3xi32>
}

// RUN: weft-run %s --graph computed --schedule none --check-memory --stats - \
// RUN:   --feed 'input=[4, 100, 7]' --fetch out | FileCheck %s \
// RUN:   --check-prefix=COMPUTED
// COMPUTED: out : tensor<3xi32> = [10000, 10201, 10404]
// COMPUTED: "square": {
// COMPUTED-NEXT: "max_bytes": 12,
// COMPUTED-NEXT: "points": 3{{$}}
