// RUN: weft-opt %s --weft-expand-tensor-ops --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-LABEL: graph.def @tosa
// CHECK-NOT:     tosa.
// CHECK:         linalg.reduce {{.*}}graph.name = "sums_reduce"
// CHECK:         tensor.expand_shape {{.*}} {graph.loops = ["y", "x"], graph.name = "sums"}
// CHECK-NOT:     tosa.
graph.def @tosa {
  graph.placeholder @m : tensor<2x3xf32>
  graph.compute @out(%m = @m : tensor<2x3xf32>) -> tensor<2x1xf32> {
    %unused = tosa.abs %m : (tensor<2x3xf32>) -> tensor<2x3xf32>
    %sums = tosa.reduce_sum %m {axis = 1 : i32, graph.loops = ["y", "x"]} : (tensor<2x3xf32>) -> tensor<2x1xf32> loc("sums")
    graph.yield %sums : tensor<2x1xf32>
  }
}

// -----

// The maximum starts from minus infinity.
// CHECK-LABEL: graph.def @softmax
// CHECK:         arith.constant 0xFF800000 : f32
// CHECK:         arith.maxnumf
// CHECK:         graph.name = "out/softmax"
graph.def @softmax {
  graph.placeholder @m : tensor<3xf32>
  graph.compute @out(%m = @m : tensor<3xf32>) -> tensor<3xf32> {
    %p = linalg.softmax dimension(0) ins(%m : tensor<3xf32>) outs(%m : tensor<3xf32>) -> tensor<3xf32>
    graph.yield %p : tensor<3xf32>
  }
}

// -----

graph.def @custom {
  graph.placeholder @m : tensor<3xf32>
  graph.compute @out(%m = @m : tensor<3xf32>) -> tensor<3xf32> {
    // expected-error @below {{Weft cannot take this 'tosa.custom': upstream MLIR has no lowering}}
    %p = tosa.custom %m {operator_name = "a", domain_name = "b", implementation_attrs = ""} : (tensor<3xf32>) -> tensor<3xf32>
    graph.yield %p : tensor<3xf32>
  }
}

// -----

graph.def @g {
  graph.placeholder @v : tensor<3xi8>
  graph.compute @out(%v = @v : tensor<3xi8>) -> tensor<3xi8> {
    // expected-error @below {{'tosa.concat': it computes with the type 'tensor<*xi8>'}}
    %u = tosa.concat %v {axis = 0 : i32} : (tensor<3xi8>) -> tensor<*xi8>
    %r = tensor.cast %u : tensor<*xi8> to tensor<3xi8>
    graph.yield %r : tensor<3xi8>
  }
}

// -----

graph.def @g {
  graph.placeholder @v : tensor<3xui8>
  graph.compute @out(%v = @v : tensor<3xui8>) -> tensor<3xui8> {
    // expected-error @below {{'tosa.abs': it has no meaning for unsigned integers}}
    %r = tosa.abs %v : (tensor<3xui8>) -> tensor<3xui8>
    graph.yield %r : tensor<3xui8>
  }
}

// -----

graph.def @g {
  graph.placeholder @v : tensor<3xi8>
  graph.compute @out(%v = @v : tensor<3xi8>) -> tensor<2xi8> {
    %start = tosa.const_shape {values = dense<4> : tensor<1xindex>} : () -> !tosa.shape<1>
    %rest = tosa.const_shape {values = dense<-1> : tensor<1xindex>} : () -> !tosa.shape<1>
    // It starts past the end, and upstream's pattern gives an invalid op.
    // expected-error @below {{'tosa.slice': upstream MLIR has no lowering}}
    %r = tosa.slice %v, %start, %rest : (tensor<3xi8>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<2xi8>
    graph.yield %r : tensor<2xi8>
  }
}
