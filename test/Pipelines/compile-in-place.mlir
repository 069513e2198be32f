// RUN: split-file %s %t
// RUN: weft-opt %t/module.mlir --weft-compile-functions --verify-diagnostics -o %t/loops.mlir
// RUN: FileCheck %s --implicit-check-not=@sum < %t/loops.mlir

// Stock tools do the rest, with or without deallocation.
// DEFINE: %{finish} = --convert-bufferization-to-memref --expand-strided-metadata \
// DEFINE:   --lower-affine --convert-scf-to-cf --convert-vector-to-llvm --convert-to-llvm \
// DEFINE:   --reconcile-unrealized-casts \
// DEFINE: | mlir-runner --entry-point-result=void --shared-libs=%llvmlib/libmlir_c_runner_utils.so \
// DEFINE: | FileCheck %s --check-prefix=RESULT
// RUN: mlir-opt %t/loops.mlir --one-shot-bufferize=bufferize-function-boundaries %{finish}
// RUN: mlir-opt %t/loops.mlir --one-shot-bufferize=bufferize-function-boundaries \
// RUN:   --buffer-deallocation-pipeline %{finish}

// RUN: weft-opt %t/scheduled.mlir --weft-compile-functions --split-input-file --verify-diagnostics

// CHECK-NOT:   schedule.def
// CHECK-LABEL: func.func private @differences_part
// CHECK:         call @differences_run_0
// CHECK-LABEL: func.func private @differences(%{{.*}}: tensor<?xf32>, %{{.*}}: f32) -> (tensor<?xf32>, index)
// CHECK-NEXT:    call @differences_shapes
// CHECK-NEXT:    memref.alloc
// CHECK-NEXT:    call @differences_part
// CHECK-LABEL: func.func @show
// CHECK-NEXT:    vector.print
// CHECK-LABEL: func.func private @differences_run_0
// CHECK:         vector<4xf32>

// RESULT:      80
// RESULT-NEXT: 240
// RESULT-NEXT: 2
// RESULT-NEXT: 14

//--- module.mlir
func.func private @differences(%v: tensor<?xf32>, %gain: f32) -> (tensor<?xf32>, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim %v, %c0 : tensor<?xf32>
  %m = arith.subi %n, %c1 : index
  %gains = tensor.splat %gain[%n] : tensor<?xf32>
  %scaled = arith.mulf %v, %gains : tensor<?xf32> loc("scaled")
  %left = tensor.extract_slice %scaled[0] [%m] [1] : tensor<?xf32> to tensor<?xf32>
  %right = tensor.extract_slice %scaled[1] [%m] [1] : tensor<?xf32> to tensor<?xf32>
  %steps = arith.subf %right, %left : tensor<?xf32> loc("steps")
  return %steps, %m : tensor<?xf32>, index
}

schedule.def @fast for @differences {
  schedule.stage @scaled {
    schedule.compute_root
    schedule.store_in heap
  }
  schedule.stage @steps { schedule.vectorize d0 by 4 }
}

func.func @show(%v: tensor<i32>, %n: index) -> tensor<i32> {
  // expected-remark @below {{'show' is left as it is}}
  vector.print %n : index
  return %v : tensor<i32>
}

// Nothing is left of this one, since its only caller inlines it.
func.func private @sum(%a: tensor<2xi32>, %b: tensor<2xi32>) -> tensor<2xi32> {
  %r = arith.addi %a, %b : tensor<2xi32>
  return %r : tensor<2xi32>
}

func.func @twice(%v: tensor<2xi32>) -> tensor<2xi32> {
  %r = call @sum(%v, %v) : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  return %r : tensor<2xi32>
}

// Weft's function must get out of this one's way.
func.func @differences_run() {
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %gain = arith.constant 10.0 : f32
  %all = arith.constant dense<[1.0, 4.0, 9.0, 16.0, 33.0, 36.0]> : tensor<6xf32>
  %odd = tensor.extract_slice %all[0] [3] [2] : tensor<6xf32> to tensor<3xf32>
  %v = tensor.cast %odd : tensor<3xf32> to tensor<?xf32>
  %steps, %count = call @differences(%v, %gain) : (tensor<?xf32>, f32) -> (tensor<?xf32>, index)
  %first = tensor.extract %steps[%c0] : tensor<?xf32>
  %second = tensor.extract %steps[%c1] : tensor<?xf32>
  vector.print %first : f32
  vector.print %second : f32
  vector.print %count : index
  %pair = arith.constant dense<[3, 7]> : tensor<2xi32>
  %doubled = call @twice(%pair) : (tensor<2xi32>) -> tensor<2xi32>
  %last = tensor.extract %doubled[%c1] : tensor<2xi32>
  vector.print %last : i32
  return
}

//--- scheduled.mlir
func.func @wide(%v: tensor<4xf32>) -> tensor<4xf32> {
  // expected-remark @below {{it gives the type}}
  // expected-remark @below {{it uses the type}}
  %w = arith.extf %v : tensor<4xf32> to tensor<4xf128>
  // expected-remark @below {{'wide' is left as it is}}
  %r = arith.truncf %w : tensor<4xf128> to tensor<4xf32>
  return %r : tensor<4xf32>
}
// expected-error @below {{this schedule cannot apply, since Weft does not compile 'wide'}}
schedule.def @fast for @wide {}

// -----

func.func private @helper(%v: tensor<4xf32>) -> tensor<4xf32> {
  return %v : tensor<4xf32>
}
func.func @caller(%v: tensor<4xf32>) -> tensor<4xf32> {
  %r = call @helper(%v) : (tensor<4xf32>) -> tensor<4xf32>
  return %r : tensor<4xf32>
}
// expected-error @below {{since 'helper' is inlined into its callers}}
schedule.def @fast for @helper {}
