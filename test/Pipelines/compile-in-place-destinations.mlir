// DEFINE: %{finish} = mlir-opt --convert-bufferization-to-memref --convert-linalg-to-loops \
// DEFINE:   --convert-vector-to-scf --expand-strided-metadata --lower-affine --convert-scf-to-cf \
// DEFINE:   --convert-vector-to-llvm --convert-to-llvm --reconcile-unrealized-casts \
// DEFINE: | mlir-runner --entry-point-result=void --shared-libs=%llvmlib/libmlir_c_runner_utils.so
// RUN: weft-opt %s --weft-compile-functions -o %t.mlir
// RUN: mlir-opt %t.mlir --canonicalize --cse --inline --sccp \
// RUN:   --one-shot-bufferize=bufferize-function-boundaries --buffer-deallocation-pipeline \
// RUN:   | %{finish} | FileCheck %s --check-prefix=RESULT

// Neither the host's functions nor Weft's entries copy or allocate.
// RUN: mlir-opt %t.mlir --one-shot-bufferize=bufferize-function-boundaries \
// RUN:   | sed -n '/func.func @[a-z]*(/,/^  }/p; /func.func private @[a-z]*_run(/,/^  }/p' \
// RUN:   | sed '/func.func @main/,/^  }/d' \
// RUN:   | FileCheck %s --implicit-check-not=memref.alloc\( --implicit-check-not=memref.copy

!t = tensor<2x2xi32>

// CHECK: func.func @accumulate
func.func @accumulate(%a: !t, %b: !t, %c: !t) -> !t {
  %r = linalg.matmul ins(%a, %b : !t, !t) outs(%c : !t) -> !t
  return %r : !t
}

// CHECK: func.func @materialize
func.func @materialize(%a: !t, %out: memref<2x2xi32>) {
  %r = arith.muli %a, %a : !t
  bufferization.materialize_in_destination %r in restrict writable %out : (!t, memref<2x2xi32>) -> ()
  return
}

// CHECK: func.func @rows
func.func @rows(%a: tensor<2xi32>, %out: !t) -> !t {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %r = scf.for %i = %c0 to %c2 step %c1 iter_args(%all = %out) -> !t {
    vector.print %i : index
    %row = tensor.extract_slice %all[%i, 0] [1, 2] [1, 1] : !t to tensor<2xi32>
    %sum = linalg.add ins(%row, %a : tensor<2xi32>, tensor<2xi32>) outs(%row : tensor<2xi32>) -> tensor<2xi32>
    %next = tensor.insert_slice %sum into %all[%i, 0] [1, 2] [1, 1] : tensor<2xi32> into !t
    scf.yield %next : !t
  }
  return %r : !t
}

// The column's stride is not 1.
// CHECK: func.func @column
func.func @column(%a: tensor<2xi32>, %out: !t) -> !t {
  %twice = arith.addi %a, %a : tensor<2xi32>
  %r = tensor.insert_slice %twice into %out[0, 1] [2, 1] [1, 1] : tensor<2xi32> into !t
  return %r : !t
}

// This one must copy its destination first.
func.func @transpose_onto(%a: !t) -> !t {
  %r = linalg.transpose ins(%a : !t) outs(%a : !t) permutation = [1, 0]
  return %r : !t
}

func.func private @show(%t: !t) {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %flat = tensor.collapse_shape %t [[0, 1]] : !t into tensor<4xi32>
  %v = vector.transfer_read %flat[%c0], %zero {in_bounds = [true]} : tensor<4xi32>, vector<4xi32>
  vector.print %v : vector<4xi32>
  return
}

func.func @main() {
  %m = arith.constant dense<[[1, 2], [3, 4]]> : !t
  %v = arith.constant dense<[10, 20]> : tensor<2xi32>
  // RESULT: ( 8, 12, 18, 26 )
  %0 = call @accumulate(%m, %m, %m) : (!t, !t, !t) -> !t
  call @show(%0) : (!t) -> ()
  // RESULT-NEXT: ( 288, 420, 630, 918 )
  %1 = call @accumulate(%0, %0, %0) : (!t, !t, !t) -> !t
  call @show(%1) : (!t) -> ()
  // RESULT-NEXT: ( 1, 4, 9, 16 )
  %buffer = memref.alloc() : memref<2x2xi32>
  call @materialize(%m, %buffer) : (!t, memref<2x2xi32>) -> ()
  %2 = bufferization.to_tensor %buffer restrict : memref<2x2xi32> to !t
  call @show(%2) : (!t) -> ()
  // RESULT: ( 11, 22, 13, 24 )
  %3 = call @rows(%v, %m) : (tensor<2xi32>, !t) -> !t
  call @show(%3) : (!t) -> ()
  // RESULT-NEXT: ( 1, 20, 3, 40 )
  %4 = call @column(%v, %m) : (tensor<2xi32>, !t) -> !t
  call @show(%4) : (!t) -> ()
  // RESULT-NEXT: ( 1, 3, 20, 40 )
  %5 = call @transpose_onto(%4) : (!t) -> !t
  call @show(%5) : (!t) -> ()
  return
}
