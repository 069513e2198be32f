// Where upstream's patterns differ from TOSA 1.0.

// RUN: weft-run %s --graph extremes \
// RUN:   --feed 'arg0=[[-inf, -inf], [inf, inf], [nan, -inf], [nan, nan]]' | FileCheck %s --check-prefix=EXTREMES
// EXTREMES{LITERAL}: result0 : tensor<4x1xf32> = [[-inf], [inf], [nan], [nan]]
// EXTREMES{LITERAL}: result1 : tensor<4x1xf32> = [[-inf], [inf], [-inf], [nan]]
// EXTREMES{LITERAL}: result2 : tensor<4xi32> = [0, 0, 1, 0]
// EXTREMES{LITERAL}: result3 : tensor<1x4x1x1xf32> = [[[[-inf]], [[inf]], [[nan]], [[nan]]]]
// EXTREMES{LITERAL}: result4 : tensor<1x4x1x1xf32> = [[[[-inf]], [[inf]], [[-inf]], [[nan]]]]
func.func @extremes(%x: tensor<?x2xf32>) -> (tensor<?x1xf32>, tensor<?x1xf32>, tensor<?xi32>, tensor<1x?x1x1xf32>, tensor<1x?x1x1xf32>) {
  %most = tosa.reduce_max %x {axis = 1 : i32} : (tensor<?x2xf32>) -> tensor<?x1xf32>
  %least = tosa.reduce_min %x {axis = 1 : i32, nan_mode = IGNORE} : (tensor<?x2xf32>) -> tensor<?x1xf32>
  %where = tosa.argmax %x {axis = 1 : i32, nan_mode = IGNORE} : (tensor<?x2xf32>) -> tensor<?xi32>
  %shape = tosa.const_shape {values = dense<[1, -1, 2, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %image = tosa.reshape %x, %shape : (tensor<?x2xf32>, !tosa.shape<4>) -> tensor<1x?x2x1xf32>
  %pool = tosa.max_pool2d %image {kernel = array<i64: 1, 3>, stride = array<i64: 1, 1>, pad = array<i64: 0, 0, 1, 0>}
      : (tensor<1x?x2x1xf32>) -> tensor<1x?x1x1xf32>
  %numbers = tosa.max_pool2d %image {kernel = array<i64: 1, 3>, stride = array<i64: 1, 1>, pad = array<i64: 0, 0, 1, 0>, nan_mode = IGNORE}
      : (tensor<1x?x2x1xf32>) -> tensor<1x?x1x1xf32>
  return %most, %least, %where, %pool, %numbers
      : tensor<?x1xf32>, tensor<?x1xf32>, tensor<?xi32>, tensor<1x?x1x1xf32>, tensor<1x?x1x1xf32>
}

// RUN: weft-run %s --graph integers --feed 'arg0=[-128, 5, 127]' --feed 'arg1=[-128]' | FileCheck %s --check-prefix=INTEGERS
// INTEGERS: result0 : tensor<3xi8> = [127, -5, -127]
// INTEGERS: result1 : tensor<3xi8> = [0, -61, 0]
// INTEGERS: result2 : tensor<2xi8> = [5, 127]
func.func @integers(%x: tensor<3xi8>, %middle: tensor<1xi8>) -> (tensor<3xi8>, tensor<3xi8>, tensor<2xi8>) {
  %zero = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %negated = tosa.negate %x, %zero, %zero : (tensor<3xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<3xi8>
  %multiplier = "tosa.const"() {values = dense<1073741824> : tensor<1xi32>} : () -> tensor<1xi32>
  %shift = "tosa.const"() {values = dense<31> : tensor<1xi8>} : () -> tensor<1xi8>
  %halved = tosa.rescale %x, %multiplier, %shift, %middle, %zero
      {scale32 = true, rounding_mode = SINGLE_ROUND, per_channel = false, input_unsigned = true, output_unsigned = false}
      : (tensor<3xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<3xi8>
  %start = tosa.const_shape {values = dense<1> : tensor<1xindex>} : () -> !tosa.shape<1>
  %all = tosa.const_shape {values = dense<-1> : tensor<1xindex>} : () -> !tosa.shape<1>
  %rest = tosa.slice %x, %start, %all : (tensor<3xi8>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<2xi8>
  return %negated, %halved, %rest : tensor<3xi8>, tensor<3xi8>, tensor<2xi8>
}

// The first output lies before the first pixel, and repeats it.
// RUN: weft-run %s --graph resize --feed 'arg0=[[[[10], [30]]]]' | FileCheck %s --check-prefix=RESIZE
// RESIZE{LITERAL}: [[[[40], [60], [100], [120]]]]
func.func @resize(%image: tensor<1x1x?x1xi8>) -> tensor<1x1x?x1xi32> {
  %scale = tosa.const_shape {values = dense<[1, 1, 4, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %offset = tosa.const_shape {values = dense<[0, -1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %border = tosa.const_shape {values = dense<[0, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %r = tosa.resize %image, %scale, %offset, %border {mode = BILINEAR}
      : (tensor<1x1x?x1xi8>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x1x?x1xi32>
  return %r : tensor<1x1x?x1xi32>
}
