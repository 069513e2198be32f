// Ops that cut tensors into tiles or repeat them, and `tosa` ops on which
// upstream's patterns alone would crash or go wrong.

// DEFINE: %{run} = weft-run %s --check-memory --graph
// RUN: %{run} pack --feed 'arg0=[[1, 2, 3], [4, 5, 6]]' --feed arg1=2 > %t
// RUN: %{run} repeat --feed 'arg0=[[1, 2]]' >> %t
// RUN: %{run} bytes --feed 'arg0=[1, 200, 3]' --feed 'arg1=[true]' >> %t
// RUN: %{run} winograd --feed 'arg0=[[[[1], [2], [3], [4], [5], [7]]]]' >> %t
// RUN: FileCheck %s < %t

// CHECK{LITERAL}:      [[[1, 2], [4, 5]], [[3, 0], [6, 0]]]
// CHECK-NEXT{LITERAL}: [[1, 2, 3], [4, 5, 6]]
func.func @pack(%m: tensor<2x3xi32>, %tile: index) -> (tensor<?x2x?xi32>, tensor<2x3xi32>) {
  %zero = arith.constant 0 : i32
  %width = arith.constant 3 : index
  %count = arith.ceildivsi %width, %tile : index
  %empty = tensor.empty(%count, %tile) : tensor<?x2x?xi32>
  %packed = linalg.pack %m padding_value(%zero : i32) outer_dims_perm = [1, 0] inner_dims_pos = [1]
      inner_tiles = [%tile] into %empty : tensor<2x3xi32> -> tensor<?x2x?xi32>
  %plain = tensor.empty() : tensor<2x3xi32>
  %back = linalg.unpack %packed outer_dims_perm = [1, 0] inner_dims_pos = [1]
      inner_tiles = [%tile] into %plain : tensor<?x2x?xi32> -> tensor<2x3xi32>
  return %packed, %back : tensor<?x2x?xi32>, tensor<2x3xi32>
}

// CHECK-NEXT{LITERAL}: [[1, 2, 1, 2, 1, 2], [1, 2, 1, 2, 1, 2]]
func.func @repeat(%m: tensor<?x?xi32>) -> tensor<?x?xi32> {
  %counts = tosa.const_shape {values = dense<[2, 3]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %r = tosa.tile %m, %counts : (tensor<?x?xi32>, !tosa.shape<2>) -> tensor<?x?xi32>
  return %r : tensor<?x?xi32>
}

// CHECK-NEXT: [200, 3, 1, 200, 3]
func.func @bytes(%v: tensor<3xui8>, %keep: tensor<1xi1>) -> tensor<5xi32> {
  %start = tosa.const_shape {values = dense<1> : tensor<1xindex>} : () -> !tosa.shape<1>
  %size = tosa.const_shape {values = dense<2> : tensor<1xindex>} : () -> !tosa.shape<1>
  %tail = tosa.slice %v, %start, %size : (tensor<3xui8>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<2xui8>
  %joined = tosa.concat %tail, %v {axis = 0 : i32} : (tensor<2xui8>, tensor<3xui8>) -> tensor<5xui8>
  %wide = tosa.cast %joined : (tensor<5xui8>) -> tensor<5xi32>
  %r = tosa.cond_if %keep : tensor<1xi1> -> tensor<5xi32> {
    tosa.yield %wide : tensor<5xi32>
  } else {
    %flipped = tosa.bitwise_not %wide : (tensor<5xi32>) -> tensor<5xi32>
    tosa.yield %flipped : tensor<5xi32>
  }
  return %r : tensor<5xi32>
}

// The three transforms and a product make a convolution, here with [3, 6, 12].
// CHECK-NEXT{LITERAL}: [[[[51.0], [72.0], [93.0], [126.0]]]]
func.func @winograd(%row: tensor<1x1x6x1xf64>) -> tensor<1x1x4x1xf32> {
  %taps = arith.constant dense<[[[[3.0], [6.0], [12.0]]]]> : tensor<1x1x3x1xf64>
  %empty0 = tensor.empty() : tensor<1x6x1x1xf64>
  %filter = linalg.winograd_filter_transform fmr(F_4_3) ins(%taps : tensor<1x1x3x1xf64>)
      outs(%empty0 : tensor<1x6x1x1xf64>) -> tensor<1x6x1x1xf64>
  %empty1 = tensor.empty() : tensor<1x6x1x1x1x1xf64>
  %tiles = linalg.winograd_input_transform fmr(F_4_3) ins(%row : tensor<1x1x6x1xf64>)
      outs(%empty1 : tensor<1x6x1x1x1x1xf64>) -> tensor<1x6x1x1x1x1xf64>
  %weights = tensor.expand_shape %filter [[0], [1], [2], [3, 4, 5]] output_shape [1, 6, 1, 1, 1, 1]
      : tensor<1x6x1x1xf64> into tensor<1x6x1x1x1x1xf64>
  %products = arith.mulf %tiles, %weights : tensor<1x6x1x1x1x1xf64>
  %zeros = arith.constant dense<0.0> : tensor<1x1x4x1xf64>
  %sums = linalg.winograd_output_transform fmr(F_4_3) ins(%products : tensor<1x6x1x1x1x1xf64>)
      outs(%zeros : tensor<1x1x4x1xf64>) -> tensor<1x1x4x1xf64>
  %r = arith.truncf %sums : tensor<1x1x4x1xf64> to tensor<1x1x4x1xf32>
  return %r : tensor<1x1x4x1xf32>
}
