// RUN: weft-opt %s --weft-skew-recurrences --split-input-file \
// RUN:   | FileCheck %s

// Only the last point is needed.
// CHECK: graph.stage @table_start(%i, %j)
// CHECK: graph.stage @table_front(%diagonal, %lane)
// CHECK: graph.update @fill of @table_front() over (%diagonal = 2 to 199, %lane = 1 to 100)
// CHECK: graph.store %{{.*}} into [%diagonal mod 2, %lane] if
graph.def @g {
  graph.stage @table(%i, %j) -> i32 {
    %one = arith.constant 1 : i32
    graph.yield %one : i32
  }
  graph.update @fill of @table() over (%i = 1 to 100, %j = 1 to 100) {
    %up = graph.at @table[%i - 1, %j] : i32
    %left = graph.at @table[%i, %j - 1] : i32
    %sum = arith.addi %up, %left : i32
    graph.store %sum into [%i, %j] : i32
  }
  graph.stage @pick(%x) -> i32 {
    %v = graph.at @table[99, 99] : i32
    graph.yield %v : i32
  }
  graph.realize @out = @pick[100] : tensor<100xi32>
}
schedule.def @s for @g {
  schedule.wavefront @fill
}

// -----

// CHECK-NOT: @table_front
// CHECK:     graph.update @fill of @table() over (%diagonal = {{.*}}, %lane = {{.*}}) attributes {graph.independent = ["block", "lane"]}
graph.def @g {
  graph.stage @table(%i, %j) -> i32 {
    %one = arith.constant 1 : i32
    graph.yield %one : i32
  }
  graph.update @fill of @table() over (%i = 1 to 100, %j = 1 to 100) {
    %up = graph.at @table[%i - 1, %j] : i32
    %left = graph.at @table[%i, %j - 1] : i32
    %sum = arith.addi %up, %left : i32
    graph.store %sum into [%i, %j] : i32
  }
  graph.stage @pick(%x) -> i32 {
    %v = graph.at @table[%x, %x] : i32
    graph.yield %v : i32
  }
  graph.realize @out = @pick[100] : tensor<100xi32>
}
schedule.def @s for @g {
  schedule.wavefront @fill
}

// -----

// CHECK: graph.update @fill of @table() over (%wave = {{.*}}, %block = 0 to 25, %diagonal = 0 to 16, %lane = 0 to 4)
graph.def @g {
  graph.stage @table(%i, %j) -> i32 {
    %one = arith.constant 1 : i32
    graph.yield %one : i32
  }
  graph.update @fill of @table() over (%i = 1 to 100, %j = 1 to 100) {
    %up = graph.at @table[%i - 1, %j] : i32
    %left = graph.at @table[%i, %j - 1] : i32
    %sum = arith.addi %up, %left : i32
    graph.store %sum into [%i, %j] : i32
  }
  graph.stage @pick(%x) -> i32 {
    %v = graph.at @table[99, 99] : i32
    graph.yield %v : i32
  }
  graph.realize @out = @pick[100] : tensor<100xi32>
}
schedule.def @s for @g {
  schedule.wavefront @fill tiles [4, 16]
}
