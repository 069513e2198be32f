// RUN: weft-opt %s --weft-pack-dot-products | FileCheck %s --implicit-check-not=left_sums

// The left factor is shifted by 128, which takes the sums of the right one.
// CHECK-LABEL: graph.stage @s(%i, %j)
// CHECK:   graph.at @s_right_sums[%j]
// CHECK: graph.stage @s_left(%d0, %d1) -> i32
// CHECK-COUNT-4: graph.at @a
// CHECK: graph.update @s_right_sums_update of @s_right_sums(%j) over (%k = 0 to 2)
// CHECK: graph.update @u of @s(%i, %j) over (%k = 0 to 2)
// CHECK:   graph.at @s_left[%i, %k]
// CHECK:   graph.at @s_right[%k, %j]
graph.def @g {
  graph.placeholder @a : tensor<8x6xi8>
  graph.placeholder @b : tensor<6x8xi8>
  graph.stage @s(%i, %j) -> i32 {
    %zero = arith.constant 0 : i32
    graph.yield %zero : i32
  }
  graph.update @u of @s(%i, %j) over (%k = 0 to 6) {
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
  schedule.dot @u as ui8, i8
}
