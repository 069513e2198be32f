// Parallel loops, storage on the stack and on the heap, and unsigned tensors
// all pass through upstream's bufferization, deallocation and lowering.

// RUN: weft-opt %s --weft-compile-functions -o %t.mlir
// RUN: FileCheck %s < %t.mlir
// RUN: mlir-opt %t.mlir --one-shot-bufferize=bufferize-function-boundaries \
// RUN:   --buffer-deallocation-pipeline --convert-bufferization-to-memref --convert-vector-to-scf \
// RUN:   --expand-strided-metadata --lower-affine --convert-scf-to-openmp --finalize-memref-to-llvm \
// RUN:   --convert-scf-to-cf --convert-vector-to-llvm --convert-to-llvm --reconcile-unrealized-casts \
// RUN: | mlir-runner --entry-point-result=void \
// RUN:   --shared-libs=%llvmlib/libmlir_c_runner_utils.so,%llvmlib/libomp.so \
// RUN: | FileCheck %s --check-prefix=RESULT

// CHECK-LABEL: func.func private @squares_run
// CHECK-DAG:     {{scf|affine}}.parallel
// CHECK-DAG:     memref.alloca
// CHECK-DAG:     memref.alloc(

// RESULT: 80000

func.func @squares(%bytes: tensor<?xui8>) -> tensor<?xi32> {
  %wide = tosa.cast %bytes : (tensor<?xui8>) -> tensor<?xi32> loc("wide")
  %square = arith.muli %wide, %wide : tensor<?xi32> loc("square")
  %twice = arith.addi %square, %square : tensor<?xi32> loc("twice")
  return %twice : tensor<?xi32>
}

schedule.def @blocks for @squares {
  schedule.stage @twice {
    schedule.split d0 into block, i by 64
    schedule.parallel block
    schedule.vectorize i by 8
  }
  schedule.stage @square {
    schedule.compute_at @twice block
    schedule.store_in stack
  }
  schedule.stage @wide {
    schedule.compute_at @twice block
    schedule.store_in heap
  }
}

func.func @bytes() -> tensor<?xui8> {
  %constant = "tosa.const"() <{values = dense<200> : tensor<300xui8>}> : () -> tensor<300xui8>
  %bytes = tensor.cast %constant : tensor<300xui8> to tensor<?xui8>
  return %bytes : tensor<?xui8>
}

func.func @main() {
  %last = arith.constant 299 : index
  %bytes = call @bytes() : () -> tensor<?xui8>
  %result = call @squares(%bytes) : (tensor<?xui8>) -> tensor<?xi32>
  %element = tensor.extract %result[%last] : tensor<?xi32>
  vector.print %element : i32
  return
}
