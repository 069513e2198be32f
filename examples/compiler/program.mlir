// Sums the squares of three neighbours. `main` returns the last sum, which is
// 7 * 7 + 8 * 8 + 9 * 9 = 194.

graph.def @sums {
  graph.placeholder @input : tensor<?xi32>
  graph.stage @square(%x) -> i32 {
    %v = graph.at @input[%x] : i32
    %square = arith.muli %v, %v : i32
    graph.yield %square : i32
  }
  graph.stage @sum(%x) -> i32 {
    %a = graph.at @square[%x] : i32
    %b = graph.at @square[%x + 1] : i32
    %c = graph.at @square[%x + 2] : i32
    %ab = arith.addi %a, %b : i32
    %sum = arith.addi %ab, %c : i32
    graph.yield %sum : i32
  }
  graph.realize @out = @sum[dim(@input, 0) - 2] : tensor<?xi32>
  graph.entry @run fetches [@out]
}

// Each square is computed once, and only the last few are kept.
schedule.def @sliding for @sums {
  schedule.stage @square {
    schedule.store_root
    schedule.compute_at @sum x
  }
}

!view = memref<?xi32, strided<[?], offset: ?>>
memref.global constant @digits : memref<10xi32> = dense<[0, 1, 2, 3, 4, 5, 6, 7, 8, 9]>
func.func private @sums_run(!view, !view) -> i32

func.func @main() -> i32 {
  %digits = memref.get_global @digits : memref<10xi32>
  %sums = memref.alloca() : memref<8xi32>
  %input = memref.cast %digits : memref<10xi32> to !view
  %out = memref.cast %sums : memref<8xi32> to !view
  %status = call @sums_run(%input, %out) : (!view, !view) -> i32
  %last = arith.constant 7 : index
  %sum = memref.load %sums[%last] : memref<8xi32>
  return %sum : i32
}
