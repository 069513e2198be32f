// A 3x3 convolution with channels last, a bias and a ReLU.

!x = tensor<1x58x58x128xf32>
!w = tensor<3x3x128x128xf32>
!y = tensor<1x56x56x128xf32>
#point = affine_map<(n, y, x, c) -> (n, y, x, c)>
#channel = affine_map<(n, y, x, c) -> (c)>

func.func @f(%x: tensor<1x58x58x128xf32>, %w: tensor<3x3x128x128xf32>, %bias: tensor<128xf32>)
    -> tensor<1x56x56x128xf32> {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : !y
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : !y) -> !y
  %sums = linalg.conv_2d_nhwc_hwcf ins(%x, %w : !x, !w) outs(%zeros : !y) -> !y
  %y = linalg.generic {indexing_maps = [#point, #channel, #point],
      iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
      ins(%sums, %bias : !y, tensor<128xf32>) outs(%empty : !y) {
  ^bb0(%v: f32, %b: f32, %unused: f32):
    %sum = arith.addf %v, %b : f32
    %positive = arith.maxnumf %sum, %zero : f32
    linalg.yield %positive : f32
  } -> !y
  return %y : !y
}
