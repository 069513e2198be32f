// A check fails if, and only if, its branch is taken.
// DEFINE: %{run} = weft-run %s --check-memory

// RUN: %{run} --graph lookup --feed 'arg0=[1, 2]' --feed 'arg1=[1, -1, 0]' \
// RUN:   --then --feed 'arg0=[]' --feed 'arg1=[-4]' | FileCheck %s --check-prefix=LOOKUP
// LOOKUP: [2.0, -1.0, 1.0]
// LOOKUP: [-1.0]
// RUN: not %{run} --graph lookup --feed 'arg0=[1, 2]' --feed 'arg1=[1, 2]' 2>&1 | FileCheck %s --check-prefix=OUTSIDE
// OUTSIDE: error: 'arg0' is read out of bounds: at [2]
func.func @lookup(%v: tensor<?xf32>, %places: tensor<?xindex>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %places, %c0 : tensor<?xindex>
  %r = tensor.generate %n {
  ^bb0(%i: index):
    %place = tensor.extract %places[%i] : tensor<?xindex>
    %isNone = arith.cmpi slt, %place, %c0 : index
    %e = scf.if %isNone -> f32 {
      %none = arith.constant -1.0 : f32
      scf.yield %none : f32
    } else {
      %found = tensor.extract %v[%place] : tensor<?xf32>
      scf.yield %found : f32
    }
    tensor.yield %e : f32
  } : tensor<?xf32>
  return %r : tensor<?xf32>
}

// The condition is data, and the slice's size may be negative.
// RUN: %{run} --graph tail --feed 'arg0=[1, 2, 3, 4, 5]' --feed 'arg1=[true]' \
// RUN:   --then --feed 'arg0=[1]' --feed 'arg1=[false]' \
// RUN:   --then --feed 'arg0=[]' --feed 'arg1=[false]' | FileCheck %s --check-prefix=TAIL
// TAIL:         = 13.0
// TAIL-COUNT-2: = -1.0
// RUN: not %{run} --graph tail --feed 'arg0=[1]' --feed 'arg1=[true]' 2>&1 | FileCheck %s --check-prefix=SHORT
// SHORT: branches.mlir:{{.*}}: error: this op would give a shape with the extent dim(@arg0, 0) - 3
func.func @tail(%v: tensor<?xf32>, %wanted: tensor<1xi1>) -> f32 {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %n = tensor.dim %v, %c0 : tensor<?xf32>
  %isWanted = tensor.extract %wanted[%c0] : tensor<1xi1>
  %r = scf.if %isWanted -> f32 {
    %m = arith.subi %n, %c3 : index
    %rest = tensor.extract_slice %v[3] [%m] [1] : tensor<?xf32> to tensor<?xf32>
    %first = tensor.extract %rest[%c0] : tensor<?xf32>
    %start = tensor.from_elements %first : tensor<f32>
    %sum = linalg.reduce { arith.addf } ins(%rest : tensor<?xf32>) outs(%start : tensor<f32>) dimensions = [0]
    %e = tensor.extract %sum[] : tensor<f32>
    scf.yield %e : f32
  } else {
    %none = arith.constant -1.0 : f32
    scf.yield %none : f32
  }
  return %r : f32
}

// The condition is a size. The slice is of a lookup from outside the branch.
// RUN: %{run} --graph head --feed 'arg0=[1, 2, 3, 4]' --then --feed 'arg0=[7]' | FileCheck %s --check-prefix=HEAD
// HEAD: [4.0, 3.0, 2.0]
// HEAD: [0.0, 0.0, 0.0]
func.func @head(%v: tensor<?xf32>) -> tensor<3xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %n = tensor.dim %v, %c0 : tensor<?xf32>
  %last = arith.subi %n, %c1 : index
  %reversed = tensor.generate %n {
  ^bb0(%i: index):
    %place = arith.subi %last, %i : index
    %e = tensor.extract %v[%place] : tensor<?xf32>
    tensor.yield %e : f32
  } : tensor<?xf32>
  %isLong = arith.cmpi sge, %n, %c3 : index
  %r = scf.if %isLong -> tensor<3xf32> {
    %s = tensor.extract_slice %reversed[0] [3] [1] : tensor<?xf32> to tensor<3xf32>
    scf.yield %s : tensor<3xf32>
  } else {
    %zeros = arith.constant dense<0.0> : tensor<3xf32>
    scf.yield %zeros : tensor<3xf32>
  }
  return %r : tensor<3xf32>
}

// A padding keeps its value in a branch that checks, and when one reads it.
// RUN: %{run} --graph padded --feed 'arg0=[1, 2]' --feed 'arg1=[true]' | FileCheck %s --check-prefix=PADDED
// PADDED: [7.0, 1.0]
// PADDED: [16.0, 2.0]
func.func @padded(%v: tensor<?xf32>, %wanted: tensor<1xi1>) -> (tensor<2xf32>, tensor<2xf32>) {
  %c0 = arith.constant 0 : index
  %seven = arith.constant 7.0 : f32
  %nine = arith.constant 9.0 : f32
  %outer = tensor.pad %v low[1] high[2] {
  ^bb0(%i: index):
    tensor.yield %seven : f32
  } : tensor<?xf32> to tensor<?xf32>
  %front = tensor.extract_slice %outer[0] [2] [1] : tensor<?xf32> to tensor<2xf32>
  %isWanted = tensor.extract %wanted[%c0] : tensor<1xi1>
  %r = scf.if %isWanted -> tensor<2xf32> {
    %pair = tensor.cast %v : tensor<?xf32> to tensor<2xf32>
    %inner = tensor.pad %pair low[1] high[0] {
    ^bb0(%i: index):
      tensor.yield %nine : f32
    } : tensor<2xf32> to tensor<3xf32>
    %start = tensor.extract_slice %inner[0] [2] [1] : tensor<3xf32> to tensor<2xf32>
    %sum = arith.addf %start, %front : tensor<2xf32>
    scf.yield %sum : tensor<2xf32>
  } else {
    scf.yield %front : tensor<2xf32>
  }
  return %front, %r : tensor<2xf32>, tensor<2xf32>
}
