// A dense layer: a product, a bias and a ReLU.

!x = tensor<512x1024xf32>
!w = tensor<1024x1024xf32>
#point = affine_map<(i, j) -> (i, j)>
#column = affine_map<(i, j) -> (j)>

func.func @f(%x: tensor<512x1024xf32>, %w: tensor<1024x1024xf32>, %bias: tensor<1024xf32>)
    -> tensor<512x1024xf32> {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : !x
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : !x) -> !x
  %sums = linalg.matmul ins(%x, %w : !x, !w) outs(%zeros : !x) -> !x
  %y = linalg.generic {indexing_maps = [#point, #column, #point],
      iterator_types = ["parallel", "parallel"]}
      ins(%sums, %bias : !x, tensor<1024xf32>) outs(%empty : !x) {
  ^bb0(%v: f32, %b: f32, %unused: f32):
    %sum = arith.addf %v, %b : f32
    %positive = arith.maxnumf %sum, %zero : f32
    linalg.yield %positive : f32
  } -> !x
  return %y : !x
}
