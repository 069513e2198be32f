// RUN: weft-opt %s --weft-select-processor=triple=x86_64-linux-gnu \
// RUN:   --weft-use-huge-pages | FileCheck %s

llvm.func @malloc(i64) -> !llvm.ptr

// CHECK-LABEL: llvm.func @user
// CHECK-NEXT: llvm.call @weft.allocate(%arg0)
llvm.func @user(%size: i64) -> !llvm.ptr {
  %block = llvm.call @malloc(%size) : (i64) -> !llvm.ptr
  llvm.return %block : !llvm.ptr
}

// CHECK-LABEL: llvm.func internal @weft.allocate
// CHECK: %[[PAGE:.*]] = llvm.mlir.constant(2097152 : i64)
// CHECK: llvm.icmp "ult" %arg0, %[[PAGE]]
// CHECK: llvm.call @malloc(%arg0)
// CHECK: %[[BLOCK:.*]] = llvm.call @aligned_alloc(%[[PAGE]], %[[SIZE:.*]]) :
// CHECK: %[[ADVICE:.*]] = llvm.mlir.constant(14 : i32)
// CHECK: llvm.call @madvise(%[[BLOCK]], %[[SIZE]], %[[ADVICE]])
