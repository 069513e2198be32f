// DEFINE: %{run} = weft-run %s --feed 'links=[-1, 0, 1, 2, 0, 4, 3]'
// RUN: %{run} --schedule none --check-memory | FileCheck %s
// RUN: %{run} --schedule wide --check-memory | FileCheck %s
// RUN: %{run} --schedule auto --target gpu-sim | FileCheck %s
// RUN: not weft-run %s --schedule wide --feed 'links=[-1, 0, 9]' 2>&1 | FileCheck %s --check-prefix=OUTSIDE

// CHECK:      depths : tensor<7xi32> = [0, 1, 2, 3, 1, 2, 4]
// CHECK-NEXT: sums : tensor<7xi32> = [0, -1, -1, 0, 0, 0, 0]
// CHECK-NEXT: powers : tensor<7xi32> = [1, 1, 2, 4, 4, 8, 8]
// OUTSIDE: error: 'links' is read out of bounds: at [9]

graph.def @trees {
  graph.placeholder @links : tensor<?xi32>

  // A lane at the root holds -1, which it must not use as a subscript.
  graph.stage @depth(%x) -> i32 {
    %zero = arith.constant 0 : i32
    %one = arith.constant 1 : i32
    %parent = graph.at @links[%x] : i32
    %r:2 = scf.while (%node = %parent, %n = %zero) : (i32, i32) -> (i32, i32) {
      %more = arith.cmpi sge, %node, %zero : i32
      scf.condition(%more) %node, %n : i32, i32
    } do {
    ^bb0(%node: i32, %n: i32):
      %i = arith.index_cast %node : i32 to index
      %next = graph.at @links[%i] : i32
      %count = arith.addi %n, %one : i32
      scf.yield %next, %count : i32, i32
    }
    graph.yield %r#1 : i32
  }

  // Each lane has its own count.
  graph.stage @even_sum(%x) -> i32 {
    %c0 = arith.constant 0 : index
    %c2 = arith.constant 2 : index
    %zero = arith.constant 0 : i32
    %r = scf.for %k = %c0 to %x step %c2 iter_args(%sum = %zero) -> i32 {
      %v = graph.at @links[%k] : i32
      %more = arith.addi %sum, %v : i32
      scf.yield %more : i32
    }
    graph.yield %r : i32
  }

  // Only the loop's variable differs between the lanes.
  graph.stage @power(%x) -> i32 {
    %c1 = arith.constant 1 : index
    %r = scf.while (%p = %c1) : (index) -> index {
      %more = arith.cmpi slt, %p, %x : index
      scf.condition(%more) %p : index
    } do {
    ^bb0(%p: index):
      %twice = arith.addi %p, %p : index
      scf.yield %twice : index
    }
    %v = arith.index_cast %r : index to i32
    graph.yield %v : i32
  }

  graph.realize @depths = @depth[dim(@links, 0)] : tensor<?xi32>
  graph.realize @sums = @even_sum[dim(@links, 0)] : tensor<?xi32>
  graph.realize @powers = @power[dim(@links, 0)] : tensor<?xi32>
  graph.entry @run fetches [@depths, @sums, @powers]
}

schedule.def @wide for @trees {
  schedule.stage @depth { schedule.vectorize x by 4 }
  schedule.stage @even_sum { schedule.vectorize x by 4 }
  schedule.stage @power { schedule.vectorize x by 4 }
}
