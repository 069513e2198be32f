// RUN: weft-run %s --explain 2>&1 | FileCheck %s

// CHECK: remark: the loops, with their extents:
// CHECK: store g in its tensor
// CHECK-NEXT: compute g
// CHECK-NEXT: parallel yo:
// CHECK-NEXT: store f [y: 4 folded, x: 64], 1024 bytes
// CHECK-NEXT: for yi: 8
// CHECK-NEXT: compute f
// CHECK: vector x.lanes: 4
// CHECK: remark: vectorizing 'x' of 'f' makes this a gather: its lanes lie in different rows

graph.def @transposed {
  graph.placeholder @input : tensor<64x34xi32>
  graph.stage @f(%y, %x) -> i32 {
    %0 = graph.at @input[%x, %y] : i32
    graph.yield %0 : i32
  }
  graph.stage @g(%y, %x) -> i32 {
    %0 = graph.at @f[%y, %x] : i32
    %1 = graph.at @f[%y + 2, %x] : i32
    %2 = arith.addi %0, %1 : i32
    graph.yield %2 : i32
  }
  graph.realize @out = @g[32, 64] : tensor<32x64xi32>
  graph.entry @run fetches [@out]
}

schedule.def @strips for @transposed {
  schedule.stage @g {
    schedule.split y into yo, yi by 8
    schedule.parallel yo
  }
  schedule.stage @f {
    schedule.store_at @g yo
    schedule.compute_at @g yi
    schedule.vectorize x by 4
  }
}
