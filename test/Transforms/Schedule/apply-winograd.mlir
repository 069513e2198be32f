// RUN: weft-opt %s --weft-apply-winograd | FileCheck %s --implicit-check-not='graph.update @u'

// CHECK: graph.stage @s(%y, %x)
// CHECK:   graph.at @s_blocks
// CHECK: graph.stage @s_filter(%a, %b)
// CHECK-COUNT-9: graph.at @w
// CHECK: graph.stage @s_rows(%ty, %a, %x)
// The second tile overhangs by two rows, which repeat the last.
// CHECK-COUNT-2: arith.minsi
// CHECK-NOT: arith.minsi
// CHECK: graph.stage @s_tiles(%a, %b, %ty, %tx)
// CHECK-NOT: arith.minsi
// CHECK: graph.update @s_sums_update of @s_sums(%a, %b, %ty, %tx)
// CHECK: graph.stage @s_products(%a, %b, %ty, %tx)
// CHECK: graph.stage @s_columns(%ty, %i_, %tx, %b)
// CHECK: graph.stage @s_blocks(%ty, %i_, %tx, %j_)
graph.def @g {
  graph.placeholder @in : tensor<?x?xf32>
  graph.placeholder @w : tensor<5x5xf32>
  graph.stage @s(%y, %x) -> f32 {
    %zero = arith.constant 0.0 : f32
    graph.yield %zero : f32
  }
  graph.update @u of @s(%y, %x) over (%i = 0 to 3, %j = 0 to 3) {
    %old = graph.at @s[%y, %x] : f32
    %a = graph.at @in[%y + %i, %x + %j] : f32
    %b = graph.at @w[%i, %j] : f32
    %product = arith.mulf %a, %b : f32
    %new = arith.addf %old, %product fastmath<reassoc> : f32
    graph.store %new into [%y, %x] : f32
  }
  graph.realize @out = @s[6, 8] : tensor<6x8xf32>
}

schedule.def @s for @g {
  schedule.winograd @u by 4
}
