// DEFINE: %{finish} = mlir-opt --convert-bufferization-to-memref --convert-linalg-to-loops \
// DEFINE:   --convert-vector-to-scf --expand-strided-metadata --lower-affine --convert-scf-to-cf \
// DEFINE:   --convert-vector-to-llvm --convert-to-llvm --reconcile-unrealized-casts \
// DEFINE: | mlir-runner --entry-point-result=void --shared-libs=%llvmlib/libmlir_c_runner_utils.so
// DEFINE: %{bufferize} = mlir-opt --inline --one-shot-bufferize=bufferize-function-boundaries \
// DEFINE:   --buffer-deallocation-pipeline
// RUN: weft-opt %s --weft-compile-functions='on-failure=report select-instructions' \
// RUN:   | %{bufferize} | %{finish} | FileCheck %s
// RUN: weft-opt %s --weft-compile-functions=on-failure=report | %{bufferize} | %{finish} | FileCheck %s

// DEFINE: %{haswell} = triple=x86_64-linux-gnu cpu=haswell
// RUN: weft-opt %s --weft-compile-functions='%{haswell}' | not grep -E 'target_cpu|x86'
// RUN: weft-opt %s --weft-compile-functions='%{haswell} select-instructions' \
// RUN:   | %{bufferize} | FileCheck %s --check-prefix=SELECTED
// SELECTED:      llvm.func private @weft_call_intrinsic{{.*}}target_cpu = "haswell"
// SELECTED-NEXT:   "llvm.x86.avx2.permd"

// RUN: not weft-opt %s --weft-compile-functions=on-failure=main 2>&1 | FileCheck %s --check-prefix=TYPE
// TYPE: error: 'on-failure' needs a 'func.func' of the type '(i32, !llvm.ptr) -> ()'
// RUN: not weft-opt %s --weft-compile-functions=target=cuda 2>&1 | FileCheck %s --check-prefix=GPU
// GPU: error: only the target 'cpu' can be compiled in place

llvm.func @printString(!llvm.ptr)
func.func @report(%status: i32, %message: !llvm.ptr) {
  llvm.call @printString(%message) : (!llvm.ptr) -> ()
  vector.print %status : i32
  return
}

func.func @add(%a: tensor<?xi32>, %b: tensor<?xi32>) -> tensor<?xi32> {
  %r = arith.addi %a, %b : tensor<?xi32>
  return %r : tensor<?xi32>
}

// A lookup in a table that is computed from constants, and a mask.
func.func @lookup(%keys: tensor<64xi32>) -> tensor<64xi1> {
  %roots = arith.constant dense<[0, 1, 2, 3, 4, 5, 6, 7]> : tensor<8xi32>
  %table = arith.muli %roots, %roots : tensor<8xi32>
  %r = tensor.generate {
  ^bb0(%i: index):
    %seven = arith.constant 7 : i32
    %key = tensor.extract %keys[%i] : tensor<64xi32>
    %low = arith.andi %key, %seven : i32
    %at = arith.index_cast %low : i32 to index
    %v = tensor.extract %table[%at] : tensor<8xi32>
    %large = arith.cmpi sgt, %v, %seven : i32
    tensor.yield %large : i1
  } : tensor<64xi1>
  return %r : tensor<64xi1>
}

func.func @main() {
  %c40 = arith.constant 40 : index
  %threes = arith.constant dense<3> : tensor<64xi32>
  %twos = arith.constant dense<2> : tensor<64xi32>
  %yes = call @lookup(%threes) : (tensor<64xi32>) -> tensor<64xi1>
  %no = call @lookup(%twos) : (tensor<64xi32>) -> tensor<64xi1>
  %first = tensor.extract %yes[%c40] : tensor<64xi1>
  %second = tensor.extract %no[%c40] : tensor<64xi1>
  // CHECK:      1
  // CHECK-NEXT: 0
  vector.print %first : i1
  vector.print %second : i1

  %few = arith.constant dense<1> : tensor<3xi32>
  %a = tensor.cast %few : tensor<3xi32> to tensor<?xi32>
  %b = tensor.cast %twos : tensor<64xi32> to tensor<?xi32>
  // CHECK-NEXT: options.mlir:{{.*}}: 'add' failed: {{.*}}1
  // CHECK-NEXT: 40
  %sum = call @add(%a, %b) : (tensor<?xi32>, tensor<?xi32>) -> tensor<?xi32>
  vector.print %c40 : index
  return
}
