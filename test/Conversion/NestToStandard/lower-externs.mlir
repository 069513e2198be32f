// RUN: weft-opt %s --weft-lower-externs --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-LABEL: nest.kernel @rows
// CHECK: memref.extract_aligned_pointer_as_index %arg1
// CHECK: llvm.call @weft.extern.fill({{.*}}) : (i64, i64, i64) -> i32
// CHECK: llvm.func @fill(!llvm.ptr, !llvm.ptr) -> i32
// CHECK: llvm.func internal @weft.extern.fill
// CHECK:   llvm.mlir.constant(12 : i32)
// CHECK:   llvm.call @fill
nest.kernel @rows(%first: index, %row: memref<?xf32> {nest.written}) {
  %status = nest.extern "fill" writes(%row : memref<?xf32>) at [%first] {types = array<i32: 12>}
}

// -----

// expected-error @below {{the name 'rows' is that of a library function}}
nest.kernel @rows(%first: index, %row: memref<?xf32> {nest.written}) {
  %status = nest.extern "rows" writes(%row : memref<?xf32>) at [%first] {types = array<i32: 12>}
}
