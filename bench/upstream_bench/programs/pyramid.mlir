// A level of a Laplacian pyramid: a picture less its blurred, halved and
// enlarged self.

!x = tensor<2048x2048xf32>
!padded = tensor<2051x2051xf32>
!small = tensor<1024x1024xf32>
#point = affine_map<(y, x) -> (y, x)>
#half = affine_map<(y, x) -> (y floordiv 2, x floordiv 2)>
#window = affine_map<(y, x, i, j) -> (2 * y + i, 2 * x + j)>
#tap = affine_map<(y, x, i, j) -> (i, j)>
#result = affine_map<(y, x, i, j) -> (y, x)>

func.func @f(%x: tensor<2048x2048xf32>) -> tensor<2048x2048xf32> {
  %zero = arith.constant 0.0 : f32
  %taps = arith.constant dense<[[1.0, 4.0, 6.0, 4.0, 1.0], [4.0, 16.0, 24.0, 16.0, 4.0],
                                [6.0, 24.0, 36.0, 24.0, 6.0], [4.0, 16.0, 24.0, 16.0, 4.0],
                                [1.0, 4.0, 6.0, 4.0, 1.0]]> : tensor<5x5xf32>
  %scale = arith.constant 0.00390625 : f32
  %padded = tensor.pad %x low[2, 2] high[1, 1] {
  ^bb0(%i: index, %j: index):
    tensor.yield %zero : f32
  } : !x to !padded
  %room = tensor.empty() : !small
  %zeros = linalg.fill ins(%zero : f32) outs(%room : !small) -> !small
  %small = linalg.generic {indexing_maps = [#window, #tap, #result],
      iterator_types = ["parallel", "parallel", "reduction", "reduction"]}
      ins(%padded, %taps : !padded, tensor<5x5xf32>) outs(%zeros : !small) {
  ^bb0(%v: f32, %tap: f32, %old: f32):
    %term = arith.mulf %v, %tap : f32
    %new = arith.addf %old, %term : f32
    linalg.yield %new : f32
  } -> !small
  %empty = tensor.empty() : !x
  %y = linalg.generic {indexing_maps = [#point, #half, #point],
      iterator_types = ["parallel", "parallel"]}
      ins(%x, %small : !x, !small) outs(%empty : !x) {
  ^bb0(%v: f32, %sum: f32, %unused: f32):
    %mean = arith.mulf %sum, %scale : f32
    %detail = arith.subf %v, %mean : f32
    linalg.yield %detail : f32
  } -> !x
  return %y : !x
}
