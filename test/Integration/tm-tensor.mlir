// The ops that torch-mlir leaves beside `linalg`, in its syntax.

// DEFINE: %{run} = weft-run %s --check-memory --graph

// RUN: %{run} cumsum --feed 'arg0=[[1, 2, 3], [4, 5, 6]]' --then --feed 'arg0=[[7], [8]]' \
// RUN:   | FileCheck %s --check-prefix=CUMSUM
// CUMSUM{LITERAL}: = [[1, 3, 6], [4, 9, 15]]
// CUMSUM{LITERAL}: = [[7], [8]]
func.func @cumsum(%x: tensor<2x?xi32>) -> tensor<2x?xi32> {
  %start = arith.constant dense<100> : tensor<2xi32>
  %r:2 = tm_tensor.scan dimension(1) inclusive(true) ins(%x : tensor<2x?xi32>)
      outs(%x, %start : tensor<2x?xi32>, tensor<2xi32>) {
  ^bb0(%a: i32, %b: i32):
    %sum = arith.addi %a, %b : i32
    tm_tensor.yield %sum : i32
  } -> tensor<2x?xi32>, tensor<2xi32>
  return %r#0 : tensor<2x?xi32>
}

// RUN: %{run} exclusive --feed 'arg0=[[1, 2], [3, 4], [5, 6]]' | FileCheck %s --check-prefix=EXCLUSIVE
// EXCLUSIVE{LITERAL}: = [[100, 100], [99, 98], [96, 94]]
// EXCLUSIVE: = [96, 94]
func.func @exclusive(%x: tensor<3x2xi32>) -> (tensor<3x2xi32>, tensor<2xi32>) {
  %start = arith.constant dense<100> : tensor<2xi32>
  %r:2 = tm_tensor.scan dimension(0) inclusive(false) ins(%x : tensor<3x2xi32>)
      outs(%x, %start : tensor<3x2xi32>, tensor<2xi32>) {
  ^bb0(%a: i32, %b: i32):
    %rest = arith.subi %a, %b : i32
    tm_tensor.yield %rest : i32
  } -> tensor<3x2xi32>, tensor<2xi32>
  return %r#0, %r#1 : tensor<3x2xi32>, tensor<2xi32>
}

// DEFINE: %{rows} = --feed 'arg0=[[1, 1], [2, 2], [3, 3]]' --feed 'arg1=[[[10, 20]], [[30, 40]]]'
// RUN: %{run} index_put %{rows} --feed 'arg2=[[2], [2]]' | FileCheck %s --check-prefix=PUT
// RUN: not %{run} index_put %{rows} --feed 'arg2=[[0], [3]]' 2>&1 | FileCheck %s --check-prefix=OUTSIDE
// PUT{LITERAL}: = [[1, 1], [2, 2], [43, 63]]
// OUTSIDE: error: {{.*}}the indices of a scatter are in bounds
func.func @index_put(%x: tensor<3x2xi32>, %rows: tensor<2x1x2xi32>, %at: tensor<2x1xi64>) -> tensor<3x2xi32> {
  %r = tm_tensor.scatter {dimension_map = array<i64: 0>} unique_indices(false)
      ins(%rows, %at : tensor<2x1x2xi32>, tensor<2x1xi64>) outs(%x : tensor<3x2xi32>) {
  ^bb0(%new: i32, %old: i32):
    %sum = arith.addi %old, %new : i32
    tm_tensor.yield %sum : i32
  } -> tensor<3x2xi32>
  return %r : tensor<3x2xi32>
}

// Equal keys keep their order.
// DEFINE: %{keys} = --feed 'arg0=[[3, 1], [9, 1], [3, 0], [-2, 1], [7, 5], [3, 0], [8, 2]]' \
// DEFINE:   --then --feed 'arg0=[[4, 5]]' --then --feed 'arg0=[[1, 4], [2, 3]]'
// RUN: %{run} sort %{keys} | FileCheck %s --check-prefix=SORT
// RUN: %{run} sort --schedule none %{keys} | FileCheck %s --check-prefix=SORT
// SORT{LITERAL}: = [[9, 5], [8, 2], [7, 1], [3, 1], [3, 1], [3, 0], [-2, 0]]
// SORT{LITERAL}: = [[1, 4], [6, 6], [4, 0], [0, 1], [2, 3], [5, 2], [3, 5]]
// SORT{LITERAL}: = [[4, 5]]
// SORT{LITERAL}: = [[0, 0]]
// SORT{LITERAL}: = [[2, 4], [1, 3]]
// SORT{LITERAL}: = [[1, 0], [0, 1]]
func.func @sort(%x: tensor<?x2xi32>) -> (tensor<?x2xi32>, tensor<?x2xi64>) {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : tensor<?x2xi32>
  %places = tensor.generate %n {
  ^bb0(%i: index, %j: index):
    %place = arith.index_cast %i : index to i64
    tensor.yield %place : i64
  } : tensor<?x2xi64>
  %r:2 = tm_tensor.sort dimension(0) outs(%x, %places : tensor<?x2xi32>, tensor<?x2xi64>) {
  ^bb0(%a: i32, %b: i32, %i: i64, %j: i64):
    %stays = arith.cmpi sge, %a, %b : i32
    tm_tensor.yield %stays : i1
  } -> tensor<?x2xi32>, tensor<?x2xi64>
  return %r#0, %r#1 : tensor<?x2xi32>, tensor<?x2xi64>
}

// One run lists each op that Weft cannot take, but not what depends on them.
// RUN: not %{run} refused 2>&1 | FileCheck %s --check-prefix=REFUSED --implicit-check-not=error:
// REFUSED: error: Weft cannot take this 'tm_tensor.sort': its dimension, ranks and element types do not fit
// REFUSED: error: Weft cannot take this 'scf.execute_region'
// REFUSED: error: Weft cannot take this 'vector.print'
func.func @refused() -> tensor<3xi32> {
  %c0 = arith.constant 0 : index
  %x = arith.constant dense<[1, 2, 3]> : tensor<3xi32>
  %sorted = tm_tensor.sort dimension(1) outs(%x : tensor<3xi32>) {
  ^bb0(%a: i32, %b: i32):
    %stays = arith.cmpi sge, %a, %b : i32
    tm_tensor.yield %stays : i1
  } -> tensor<3xi32>
  %any = tensor.cast %sorted : tensor<3xi32> to tensor<?xi32>
  %other = scf.execute_region -> tensor<?xi32> no_inline {
    scf.yield %any : tensor<?xi32>
  }
  %r = tensor.cast %other : tensor<?xi32> to tensor<3xi32>
  vector.print %c0 : index
  return %r : tensor<3xi32>
}
