// RUN: weft-opt %s --split-input-file --verify-diagnostics --weft-pack-dot-products

graph.def @g {
  graph.placeholder @a : tensor<8x6xi16>
  graph.placeholder @b : tensor<6x8xi8>
  graph.stage @s(%i, %j) -> i32 {
    %zero = arith.constant 0 : i32
    graph.yield %zero : i32
  }
  // expected-note @below {{it is declared here}}
  graph.update @u of @s(%i, %j) over (%k = 0 to 6) {
    %old = graph.at @s[%i, %j] : i32
    %a = graph.at @a[%i, %k] : i16
    %b = graph.at @b[%k, %j] : i8
    %left = arith.extsi %a : i16 to i32
    %right = arith.extsi %b : i8 to i32
    %product = arith.muli %left, %right : i32
    %new = arith.addi %old, %product : i32
    graph.store %new into [%i, %j] : i32
  }
  graph.realize @out = @s[8, 8] : tensor<8x8xi32>
}
schedule.def @s for @g {
  // expected-error @below {{a factor has more values than its type here}}
  schedule.dot @u as i8, i8
}

// -----

graph.def @g {
  graph.placeholder @a : tensor<8x6xi8>
  graph.placeholder @b : tensor<6x8xi8>
  graph.stage @s(%i, %j) -> i32 {
    %zero = arith.constant 0 : i32
    graph.yield %zero : i32
  }
  // expected-note @below {{it is declared here}}
  graph.update @u of @s(%i, %j) over (%k = 1 to 6) {
    %old = graph.at @s[%i, %j] : i32
    %a = graph.at @a[%i, %k] : i8
    %b = graph.at @b[%k, %j] : i8
    %left = arith.extsi %a : i8 to i32
    %right = arith.extsi %b : i8 to i32
    %product = arith.muli %left, %right : i32
    %new = arith.addi %old, %product : i32
    graph.store %new into [%i, %j] : i32
  }
  graph.realize @out = @s[8, 8] : tensor<8x8xi32>
}
schedule.def @s for @g {
  // expected-error @below {{its reduction loops must be static, start at 0}}
  schedule.dot @u as i8, i8
}

// -----

graph.def @g {
  graph.placeholder @a : tensor<8x6xi8>
  graph.placeholder @b : tensor<6x8xi8>
  graph.stage @s(%i, %j) -> i32 {
    %zero = arith.constant 0 : i32
    graph.yield %zero : i32
  }
  // expected-note @below {{it is declared here}}
  graph.update @u of @s(%i, %j) over (%k = 0 to 6) {
    %old = graph.at @s[%i, %j] : i32
    %a = graph.at @a[%i, %k] : i8
    %b = graph.at @b[5 - %k, %j] : i8
    %left = arith.extsi %a : i8 to i32
    %right = arith.extsi %b : i8 to i32
    %product = arith.muli %left, %right : i32
    %new = arith.addi %old, %product : i32
    graph.store %new into [%i, %j] : i32
  }
  graph.realize @out = @s[8, 8] : tensor<8x8xi32>
}
schedule.def @s for @g {
  // expected-error @below {{some reduction loop must be a whole subscript of both}}
  schedule.dot @u as i8, i8
}

// -----

schedule.def @s for @g {
  // expected-error @below {{the factors must both be 'i16', or each 'i8' or 'ui8'}}
  schedule.dot @u as i16, i8
}

// -----

graph.def @g {
  graph.placeholder @a : tensor<6xi8>
  graph.placeholder @b : tensor<?xi8>
  graph.stage @s() -> i32 {
    %zero = arith.constant 0 : i32
    graph.yield %zero : i32
  }
  // expected-note @below {{it is declared here}}
  graph.update @u of @s() over (%k = 0 to 6) {
    %old = graph.at @s[] : i32
    %a = graph.at @a[%k] : i8
    %unused = graph.at @b[%k] : i8
    %wide = arith.extsi %a : i8 to i32
    %product = arith.muli %wide, %wide : i32
    %new = arith.addi %old, %product : i32
    graph.store %new into [] : i32
  }
  graph.realize @out = @s[] : tensor<i32>
}
schedule.def @s for @g {
  // expected-error @below {{it has a read whose value it does not use}}
  schedule.dot @u as i8, i8
}
