// DEFINE: %{flags} = --check-memory
// DEFINE: %{run} = weft-run %s %{flags} --graph
// DEFINE: %{all} = %{run} running_sum --feed 'arg0=[1, 2, 3, 4, 5]' | FileCheck %s --check-prefix=FOR \
// DEFINE:   && %{run} halve --feed 'arg0=[40, 3]' | FileCheck %s --check-prefix=WHILE \
// DEFINE:   && %{run} swap_rows --feed 'arg0=[[1, 2], [3, 4], [5, 6]]' | FileCheck %s --check-prefix=FORALL \
// DEFINE:   && %{run} factorial --feed arg0=5 | FileCheck %s --check-prefix=TOSA \
// DEFINE:   && %{run} squares --feed 'arg0=[1, 2, 3]' | FileCheck %s --check-prefix=CALL
// RUN: %{all}
// REDEFINE: %{flags} = --target gpu-sim
// RUN: %{all}

// FOR: result0 : tensor<5xi32> = [1, 3, 6, 10, 15]
func.func @running_sum(%v: tensor<?xi32>) -> tensor<?xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim %v, %c0 : tensor<?xi32>
  %r = scf.for %i = %c1 to %n step %c1 iter_args(%t = %v) -> tensor<?xi32> {
    %j = arith.subi %i, %c1 : index
    %a = tensor.extract %t[%j] : tensor<?xi32>
    %b = tensor.extract %t[%i] : tensor<?xi32>
    %sum = arith.addi %a, %b : i32
    %next = tensor.insert %sum into %t[%i] : tensor<?xi32>
    scf.yield %next : tensor<?xi32>
  }
  return %r : tensor<?xi32>
}

// WHILE:      result0 : tensor<2xi32> = [5, 0]
// WHILE-NEXT: result1 : tensor<i32> = 3
func.func @halve(%v: tensor<2xi32>) -> (tensor<2xi32>, i32) {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %ten = arith.constant 10 : i32
  %ones = arith.constant dense<1> : tensor<2xi32>
  %r:2 = scf.while (%t = %v, %n = %zero) : (tensor<2xi32>, i32) -> (tensor<2xi32>, i32) {
    %first = tensor.extract %t[%c0] : tensor<2xi32>
    %more = arith.cmpi sge, %first, %ten : i32
    scf.condition(%more) %t, %n : tensor<2xi32>, i32
  } do {
  ^bb0(%t: tensor<2xi32>, %n: i32):
    %half = arith.shrsi %t, %ones : tensor<2xi32>
    %count = arith.addi %n, %one : i32
    scf.yield %half, %count : tensor<2xi32>, i32
  }
  return %r#0, %r#1 : tensor<2xi32>, i32
}

// FORALL: result0 : tensor<3x2xi32> = {{\[}}[10, 12], [6, 8], [2, 4]]
func.func @swap_rows(%v: tensor<3x2xi32>) -> tensor<3x2xi32> {
  %empty = tensor.empty() : tensor<3x2xi32>
  %r = scf.forall (%i) in (3) shared_outs(%out = %empty) -> tensor<3x2xi32> {
    %j = affine.apply affine_map<(i) -> (2 - i)>(%i)
    %row = tensor.extract_slice %v[%j, 0] [1, 2] [1, 1] : tensor<3x2xi32> to tensor<2xi32>
    %twice = arith.addi %row, %row : tensor<2xi32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %twice into %out[%i, 0] [1, 2] [1, 1]
          : tensor<2xi32> into tensor<3x2xi32>
    }
  }
  return %r : tensor<3x2xi32>
}

// TOSA: result0 : tensor<i32> = 120
func.func @factorial(%n: tensor<i32>) -> tensor<i32> {
  %one = "tosa.const"() {values = dense<1> : tensor<i32>} : () -> tensor<i32>
  %shift = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %r:2 = tosa.while_loop (%k = %n, %p = %one) : (tensor<i32>, tensor<i32>) -> (tensor<i32>, tensor<i32>) {
    %more = tosa.greater %k, %one : (tensor<i32>, tensor<i32>) -> tensor<i1>
    tosa.yield %more : tensor<i1>
  } do {
  ^bb0(%k: tensor<i32>, %p: tensor<i32>):
    %less = tosa.sub %k, %one : (tensor<i32>, tensor<i32>) -> tensor<i32>
    %product = tosa.mul %p, %k, %shift : (tensor<i32>, tensor<i32>, tensor<1xi8>) -> tensor<i32>
    tosa.yield %less, %product : tensor<i32>, tensor<i32>
  }
  return %r#1 : tensor<i32>
}

func.func private @square(%x: i32) -> i32 {
  %y = arith.muli %x, %x : i32
  return %y : i32
}

// CALL: result0 : tensor<3xi32> = [1, 16, 81]
func.func @squares(%v: tensor<3xi32>) -> tensor<3xi32> {
  %r = tensor.generate {
  ^bb0(%i: index):
    %x = tensor.extract %v[%i] : tensor<3xi32>
    %y = func.call @square(%x) : (i32) -> i32
    %z = func.call @square(%y) : (i32) -> i32
    tensor.yield %z : i32
  } : tensor<3xi32>
  return %r : tensor<3xi32>
}
