// RUN: weft-opt %s --weft-narrow-subscripts | FileCheck %s
// RUN: weft-run %s --feed 'p=[-1e30, -3e9, -0.5, 1.9, 3e9, 1e30, nan]' \
// RUN:   | FileCheck %s --check-prefix=VALUES

// VALUES: = [10, 11, 12, 14, 17, 18, 16]
graph.def @g {
  graph.placeholder @p : tensor<?xf32>
  graph.stage @ramp(%i) -> i64 {
    %v = arith.index_cast %i : index to i64
    graph.yield %v : i64
  }

  // CHECK-LABEL: graph.stage @clamped
  // CHECK:         arith.fptosi {{.*}} : f32 to i32
  // CHECK-NOT:     : i64 to index
  // CHECK:         arith.addi {{.*}}, %x : index
  graph.stage @clamped(%x) -> i64 {
    %p = graph.at @p[%x] : f32
    %whole = arith.fptosi %p : f32 to i64
    %c0 = arith.constant 0 : i64
    %c3 = arith.constant 3 : i64
    %above = arith.maxsi %whole, %c0 : i64
    %inside = arith.minsi %above, %c3 : i64
    %step = arith.index_cast %x : index to i64
    %sum = arith.addi %inside, %step : i64
    %at = arith.index_cast %sum : i64 to index
    %v = graph.at @ramp[%at + 10] : i64
    graph.yield %v : i64
  }

  // This sum may wrap.
  // CHECK-LABEL: graph.stage @wrapping
  // CHECK:         arith.fptosi {{.*}} : f32 to i64
  // CHECK:         arith.addi {{.*}} : i64
  graph.stage @wrapping(%x) -> f32 {
    %p = graph.at @p[%x] : f32
    %whole = arith.fptosi %p : f32 to i64
    %sum = arith.addi %whole, %whole : i64
    %at = arith.index_cast %sum : i64 to index
    %v = graph.at @p[%at] : f32
    graph.yield %v : f32
  }

  graph.realize @out = @clamped[dim(@p, 0)] : tensor<?xi64>
  graph.entry @run fetches [@out]
}
