// A chain of 3x3 stencils in `linalg`, as a front end would write it: smooth an
// image, take the squared length of its gradient, and smooth that. The function
// has nothing of Weft's. The schedule finds its ops by their locations' names.
//
//   weft-run examples/stencil.mlir --feed arg0=0.5 --fetch result0=out.npy --bench

#point = affine_map<(y, x) -> (y, x)>

func.func @edges(%image: tensor<2048x2048xf32>) -> tensor<2048x2048xf32> {
  %zero = arith.constant 0.0 : f32
  %binomial = arith.constant dense<[[0.0625, 0.125, 0.0625],
                                    [0.125, 0.25, 0.125],
                                    [0.0625, 0.125, 0.0625]]> : tensor<3x3xf32>
  %across = arith.constant dense<[[-1.0, 0.0, 1.0],
                                  [-2.0, 0.0, 2.0],
                                  [-1.0, 0.0, 1.0]]> : tensor<3x3xf32>
  %down = arith.constant dense<[[-1.0, -2.0, -1.0],
                                [0.0, 0.0, 0.0],
                                [1.0, 2.0, 1.0]]> : tensor<3x3xf32>

  %padded = tensor.pad %image low[3, 3] high[3, 3] {
  ^bb0(%y: index, %x: index):
    tensor.yield %zero : f32
  } : tensor<2048x2048xf32> to tensor<2054x2054xf32> loc("padded")

  %empty0 = tensor.empty() : tensor<2052x2052xf32>
  %zeros0 = linalg.fill ins(%zero : f32) outs(%empty0 : tensor<2052x2052xf32>) -> tensor<2052x2052xf32>
  %smooth = linalg.conv_2d ins(%padded, %binomial : tensor<2054x2054xf32>, tensor<3x3xf32>)
      outs(%zeros0 : tensor<2052x2052xf32>) -> tensor<2052x2052xf32> loc("smooth")

  %empty1 = tensor.empty() : tensor<2050x2050xf32>
  %zeros1 = linalg.fill ins(%zero : f32) outs(%empty1 : tensor<2050x2050xf32>) -> tensor<2050x2050xf32>
  %dx = linalg.conv_2d ins(%smooth, %across : tensor<2052x2052xf32>, tensor<3x3xf32>)
      outs(%zeros1 : tensor<2050x2050xf32>) -> tensor<2050x2050xf32> loc("dx")
  %dy = linalg.conv_2d ins(%smooth, %down : tensor<2052x2052xf32>, tensor<3x3xf32>)
      outs(%zeros1 : tensor<2050x2050xf32>) -> tensor<2050x2050xf32> loc("dy")
  %energy = linalg.generic {indexing_maps = [#point, #point, #point],
                            iterator_types = ["parallel", "parallel"]}
      ins(%dx, %dy : tensor<2050x2050xf32>, tensor<2050x2050xf32>)
      outs(%empty1 : tensor<2050x2050xf32>) {
  ^bb0(%a: f32, %b: f32, %unused: f32):
    %aa = arith.mulf %a, %a : f32
    %bb = arith.mulf %b, %b : f32
    %sum = arith.addf %aa, %bb : f32
    linalg.yield %sum : f32
  } -> tensor<2050x2050xf32> loc("energy")

  %empty2 = tensor.empty() : tensor<2048x2048xf32>
  %zeros2 = linalg.fill ins(%zero : f32) outs(%empty2 : tensor<2048x2048xf32>) -> tensor<2048x2048xf32>
  %edges = linalg.conv_2d ins(%energy, %binomial : tensor<2050x2050xf32>, tensor<3x3xf32>)
      outs(%zeros2 : tensor<2048x2048xf32>) -> tensor<2048x2048xf32> loc("edges")
  return %edges : tensor<2048x2048xf32>
}

// Threads take strips of 128 rows. Going down its strip, each computes one new
// row of @smooth and of @energy for one row of the result, and keeps only the
// last few. The other ops have no placement, so they are inlined.
schedule.def @sliding for @edges {
  schedule.stage @edges {
    schedule.split d0 into strip, row by 128
    schedule.parallel strip
    schedule.vectorize d1 by native
  }
  schedule.stage @energy {
    schedule.store_at @edges strip
    schedule.compute_at @edges row
    schedule.vectorize d1 by native
  }
  schedule.stage @smooth {
    schedule.store_at @edges strip
    schedule.compute_at @edges row
    schedule.vectorize d1 by native
  }
}
