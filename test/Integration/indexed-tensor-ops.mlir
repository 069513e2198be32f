// Ops whose subscripts or conditions come from data. What is out of range fails
// the run.

// DEFINE: %{run} = weft-run %s --check-memory --graph

// RUN: %{run} gather --feed 'arg0=[[1, 2, 3], [4, 5, 6]]' --feed 'arg1=[[2], [0]]' | FileCheck %s --check-prefix=GATHER
// RUN: not %{run} gather --feed 'arg0=[[1, 2, 3]]' --feed 'arg1=[[3]]' 2>&1 | FileCheck %s --check-prefix=OUTSIDE
// GATHER{LITERAL}: = [[3, 6], [1, 4]]
// OUTSIDE: error: {{.*}} out of bounds
func.func @gather(%m: tensor<?x?xi32>, %columns: tensor<?x1xi32>) -> tensor<?x?xi32> {
  %r = tensor.gather %m[%columns] gather_dims([1]) : (tensor<?x?xi32>, tensor<?x1xi32>) -> tensor<?x?xi32>
  return %r : tensor<?x?xi32>
}

// RUN: not %{run} scatter --feed 'arg0=[7, 8]' --feed 'arg1=[[2], [0]]' \
// RUN:   --then --feed 'arg0=[7, 8]' --feed 'arg1=[[2], [3]]' 2>&1 | FileCheck %s --check-prefix=SCATTER
// SCATTER-DAG: = [8, 0, 7]
// SCATTER-DAG: error: {{.*}}the indices of a scatter are in bounds
func.func @scatter(%list: tensor<2xi32>, %places: tensor<2x1xi32>) -> tensor<3xi32> {
  %zeros = arith.constant dense<0> : tensor<3xi32>
  %r = tensor.scatter %list into %zeros[%places] scatter_dims([0]) unique
      : (tensor<2xi32>, tensor<3xi32>, tensor<2x1xi32>) -> tensor<3xi32>
  return %r : tensor<3xi32>
}

// RUN: %{run} rows --feed 'arg0=[[[1, 2], [3, 4]]]' --feed 'arg1=[[1]]' --feed 'arg2=[[[8, 9]]]' \
// RUN:   | FileCheck %s --check-prefix=ROWS
// ROWS{LITERAL}: = [[[1, 2], [8, 9]]]
func.func @rows(%m: tensor<1x?x2xi32>, %i: tensor<1x?xi32>, %new: tensor<1x?x2xi32>) -> tensor<1x?x2xi32> {
  %r = tosa.scatter %m, %i, %new : (tensor<1x?x2xi32>, tensor<1x?xi32>, tensor<1x?x2xi32>) -> tensor<1x?x2xi32>
  return %r : tensor<1x?x2xi32>
}

// RUN: not %{run} paste --feed 'arg0=[1, 0]' --then --feed 'arg0=[2, 0]' 2>&1 | FileCheck %s --check-prefix=PASTE
// RUN: not %{run} paste --feed 'arg0=[0, -1]' 2>&1 | FileCheck %s --check-prefix=ELEMENT
// PASTE-DAG: = [1, 1, 0]
// PASTE-DAG: error: {{.*}}an inserted slice is in bounds
// ELEMENT: error: {{.*}}an inserted element is in bounds
func.func @paste(%v: tensor<2xindex>) -> tensor<3xindex> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %nines = arith.constant dense<9> : tensor<3xindex>
  %first = tensor.extract %v[%c0] : tensor<2xindex>
  %second = tensor.extract %v[%c1] : tensor<2xindex>
  %pasted = tensor.insert_slice %v into %nines[%first] [2] [1] : tensor<2xindex> into tensor<3xindex>
  %r = tensor.insert %c1 into %pasted[%second] : tensor<3xindex>
  return %r : tensor<3xindex>
}

// An assertion in a branch that is not taken says nothing.
// RUN: not %{run} asserted --feed 'arg0=[2, -1]' --then --feed 'arg0=[2, 9]' 2>&1 | FileCheck %s --check-prefix=ASSERTED
// ASSERTED-DAG: = [2, -1]
// ASSERTED-DAG: :[[@LINE+8]]:7: error: {{.*}}positive values are small
func.func @asserted(%v: tensor<?xi32>) -> tensor<?xi32> {
  %zero = arith.constant 0 : i32
  %five = arith.constant 5 : i32
  %r = linalg.map ins(%v : tensor<?xi32>) outs(%v : tensor<?xi32>) (%x: i32, %old: i32) {
    %positive = arith.cmpi sgt, %x, %zero : i32
    scf.if %positive {
      %small = arith.cmpi ult, %x, %five : i32
      cf.assert %small, "positive values are small"
    }
    linalg.yield %x : i32
  }
  return %r : tensor<?xi32>
}

// As unsigned, -1 is large. An offset that wraps is not taken for its exact sum.
// RUN: not %{run} offset --feed arg0=1 --then --feed arg0=-1 --then --feed arg0=127 2>&1 | FileCheck %s --check-prefix=OFFSET
// OFFSET-DAG: = [12]
// OFFSET-DAG: = [13]
// OFFSET-DAG: error: a shape depends on this op, which overflows
func.func @offset(%n: i8) -> tensor<1xi32> {
  %v = arith.constant dense<[10, 11, 12, 13]> : tensor<4xi32>
  %three = arith.constant 3 : i8
  %small = arith.cmpi ult, %n, %three : i8
  %twice = arith.addi %n, %n : i8
  %chosen = arith.select %small, %twice, %three : i8
  %first = arith.index_cast %chosen : i8 to index
  %r = tensor.extract_slice %v[%first] [1] [1] : tensor<4xi32> to tensor<1xi32>
  return %r : tensor<1xi32>
}
