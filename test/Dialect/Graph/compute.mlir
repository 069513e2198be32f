// RUN: weft-opt %s --split-input-file --verify-diagnostics --verify-roundtrip | FileCheck %s

// CHECK:      graph.compute @pair(%[[V:.*]] = @v : tensor<?xf32>) -> (tensor<?xf32>, tensor<?xf32>) regroup attributes {note} {
// CHECK-NEXT:   graph.yield %[[V]], %[[V]]
// CHECK-NEXT: } after [@fits]
// CHECK-NEXT: graph.result @second = @pair[1]
// CHECK-NEXT: graph.require @fits = max(dim(@v, 0), min(dim(@second, 0), 2) * 2) - 3 else ["it has ", #graph.extent<dim(@v, 0)>]
graph.def @g {
  graph.placeholder @v : tensor<?xf32>
  graph.compute @pair(%v = @v : tensor<?xf32>) -> (tensor<?xf32>, tensor<?xf32>) regroup attributes {note} {
    graph.yield %v, %v : tensor<?xf32>, tensor<?xf32>
  } after [@fits]
  graph.result @second = @pair[1]
  graph.require @fits = max(dim(@v, 0), 2 * min(dim(@second, 0), 2)) - 3 else ["it has ", #graph.extent<dim(@v, 0)>]
}

// -----

graph.def @g {
  // expected-note @below {{'v' is declared here}}
  graph.placeholder @v : tensor<3xf32>
  // expected-error @below {{'v' has the wrong shape: it is 'tensor<3xf32>', but is used as 'tensor<4xf32>'}}
  graph.compute @c(%v = @v : tensor<4xf32>) -> tensor<4xf32> {
    graph.yield %v : tensor<4xf32>
  }
}

// -----

graph.def @g {
  graph.placeholder @v : tensor<3xf32>
  graph.compute @c(%v = @v : tensor<3xf32>) -> tensor<3xf64> {
    // expected-error @below {{this yields ('tensor<3xf32>'), but 'c' has the type ('tensor<3xf64>')}}
    graph.yield %v : tensor<3xf32>
  }
}

// -----

graph.def @g {
  graph.placeholder @v : tensor<3xf32>
  // expected-note @below {{'c' is declared here}}
  graph.compute @c(%v = @v : tensor<3xf32>) -> tensor<3xf32> {
    graph.yield %v : tensor<3xf32>
  }
  // expected-error @below {{'c' has no result 1; its last is 0}}
  graph.result @r = @c[1]
}

// -----

graph.def @g {
  // expected-note @below {{'v' is declared here}}
  graph.placeholder @v : tensor<3xf32>
  // expected-error @below {{'v' is a 'graph.placeholder', but a compute, a call or an iteration is needed here}}
  graph.result @r = @v[0]
}

// -----

graph.def @g {
  // expected-error @below {{no node named 'v'}}
  // expected-note @below {{the nodes are}}
  graph.require @fits = max(1, dim(@v, 0)) else []
}
