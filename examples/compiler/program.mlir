// Sums the squares of three neighbours. `main` returns the greatest sum, which is
// 7 * 7 + 8 * 8 + 9 * 9 = 194.

func.func @sums(%input: tensor<10xi32>) -> tensor<8xi32> {
  %empty = tensor.empty() : tensor<10xi32>
  %squares = linalg.mul {graph.name = "square"}
      ins(%input, %input : tensor<10xi32>, tensor<10xi32>)
      outs(%empty : tensor<10xi32>) -> tensor<10xi32>

  %ones = arith.constant dense<1> : tensor<3xi32>
  %zeros = arith.constant dense<0> : tensor<8xi32>
  %sums = linalg.conv_1d {graph.name = "sum", graph.loops = ["x", "k"]}
      ins(%squares, %ones : tensor<10xi32>, tensor<3xi32>)
      outs(%zeros : tensor<8xi32>) -> tensor<8xi32>
  return %sums : tensor<8xi32>
}

// A sliding window: each square is computed once, and only the last few are
// kept.
schedule.def @sliding for @sums {
  schedule.stage @square {
    schedule.store_root
    schedule.compute_at @sum x
  }
}

// Weft leaves these ops to upstream's passes.
func.func @main() -> i32 {
  %digits = arith.constant dense<[0, 1, 2, 3, 4, 5, 6, 7, 8, 9]> : tensor<10xi32>
  %sums = call @sums(%digits) : (tensor<10xi32>) -> tensor<8xi32>
  %first = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %vector = vector.transfer_read %sums[%first], %zero {in_bounds = [true]}
      : tensor<8xi32>, vector<8xi32>
  %sum = vector.reduction <maxsi>, %vector : vector<8xi32> into i32
  return %sum : i32
}
