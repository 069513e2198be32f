// RUN: weft-opt %s --weft-import-functions --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-NOT:   func.func
// CHECK-LABEL: graph.def @scale {
// CHECK-NEXT:    graph.placeholder @arg0 : tensor<?xf32>
// CHECK-NEXT:    graph.placeholder @arg1 : tensor<f32>
// CHECK-NEXT:    graph.compute @result0(%[[V:.*]] = @arg0 : tensor<?xf32>, %[[S:.*]] = @arg1 : tensor<f32>) -> (tensor<?xf32>, tensor<f32>) regroup {
// CHECK-NEXT:      %[[SCALAR:.*]] = tensor.extract %[[S]][]
// CHECK-NEXT:      %[[SUM:.*]] = arith.addf %[[V]], %[[V]]
// CHECK-NEXT:      %[[BOXED:.*]] = tensor.from_elements %[[SCALAR]]
// CHECK-NEXT:      graph.yield %[[SUM]], %[[BOXED]]
// CHECK-NEXT:    }
// CHECK-NEXT:    graph.result @result1 = @result0[1]
// CHECK-NEXT:    graph.entry @run feeds [@arg0, @arg1] fetches [@result0, @result1]
// CHECK-NOT:   func.func
func.func private @double(%v: tensor<?xf32>) -> tensor<?xf32> {
  %sum = arith.addf %v, %v : tensor<?xf32>
  return %sum : tensor<?xf32>
}
func.func @scale(%v: tensor<?xf32>, %s: f32) -> (tensor<?xf32>, f32) {
  %sum = call @double(%v) : (tensor<?xf32>) -> tensor<?xf32>
  return %sum, %s : tensor<?xf32>, f32
}

// -----

// CHECK-LABEL: func.func @prints
// CHECK:         vector.print
// CHECK-LABEL: graph.def @plain
func.func @prints(%v: tensor<4xf32>, %n: index) -> tensor<4xf32> {
  // expected-remark @below {{'prints' is left as it is: Weft cannot take this 'vector.print'}}
  vector.print %n : index
  return %v : tensor<4xf32>
}
func.func @plain(%v: tensor<4xf32>) -> tensor<4xf32> {
  return %v : tensor<4xf32>
}

// -----

// CHECK-LABEL: func.func @used
func.func @used(%v: tensor<4xf32>) -> tensor<4xf32> {
  return %v : tensor<4xf32>
}
func.func @main() {
  %v = arith.constant dense<1.0> : tensor<4xf32>
  // expected-remark @below {{'used' cannot become a graph, since this refers to it}}
  %r = call @used(%v) : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @forever(%v: tensor<4xf32>) -> tensor<4xf32> {
  // expected-remark @below {{'forever' is recursive}}
  %r = call @forever(%v) : (tensor<4xf32>) -> tensor<4xf32>
  return %r : tensor<4xf32>
}
func.func private @elsewhere(tensor<4xf32>) -> tensor<4xf32>
func.func @external(%v: tensor<4xf32>) -> tensor<4xf32> {
  // expected-remark @below {{'elsewhere' has no body}}
  %r = call @elsewhere(%v) : (tensor<4xf32>) -> tensor<4xf32>
  return %r : tensor<4xf32>
}
// expected-remark @below {{its signature has the type 'tensor<*xf32>'}}
func.func @unranked(%v: tensor<*xf32>) -> tensor<*xf32> {
  return %v : tensor<*xf32>
}
// expected-remark @below {{it has no results}}
func.func @nothing(%v: tensor<4xf32>) {
  return
}
func.func @branches(%v: tensor<4xf32>) -> tensor<4xf32> {
  // expected-remark @below {{Weft cannot take this 'cf.br'}}
  cf.br ^next
^next:
  return %v : tensor<4xf32>
}
