// RUN: weft-opt %s --weft-skew-recurrences --split-input-file --verify-diagnostics=only-expected

graph.def @g {
  graph.stage @table(%i, %j) -> i32 {
    %one = arith.constant 1 : i32
    graph.yield %one : i32
  }
  graph.update @fill of @table() over (%i = 1 to 100, %j = 1 to 100) {
    %up = graph.at @table[%j, %i] : i32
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
  // expected-error @below {{a distance that is no constant up to 64}}
  schedule.wavefront @fill
}

// -----

graph.def @g {
  graph.stage @table(%i, %j) -> i32 {
    %one = arith.constant 1 : i32
    graph.yield %one : i32
  }
  graph.update @fill of @table() over (%i = 1 to 100, %j = 1 to 100) {
    %up = graph.at @table[%i - 1, %j] : i32
    %left = graph.at @table[%i, %j - 1] : i32
    %sum = arith.addi %up, %left : i32
    graph.store %sum into [%i, %j * 2] : i32
  }
  graph.stage @pick(%x) -> i32 {
    %v = graph.at @table[99, 99] : i32
    graph.yield %v : i32
  }
  graph.realize @out = @pick[100] : tensor<100xi32>
}
schedule.def @s for @g {
  // expected-error @below {{must be one subscript of the store}}
  schedule.wavefront @fill
}

// -----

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
  // expected-error @below {{a tile needs rows}}
  schedule.wavefront @fill tiles [4]
}
