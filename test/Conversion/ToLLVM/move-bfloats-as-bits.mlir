// RUN: weft-opt %s --weft-move-bfloats-as-bits | FileCheck %s

// CHECK-LABEL: func @moves
// CHECK-NOT:     bf16
// CHECK:         llvm.mlir.constant(dense<16256> : vector<2xi16>)
// CHECK-NOT:     bf16
// CHECK:       ^{{.*}}(%[[VALUE:.*]]: vector<2xi16>):
// CHECK:         llvm.store %[[VALUE]]
llvm.func @moves(%p: !llvm.ptr, %which: i1) {
  %one = llvm.mlir.constant(dense<1.0> : vector<2xbf16>) : vector<2xbf16>
  %old = llvm.load %p : !llvm.ptr -> vector<2xbf16>
  %new = llvm.select %which, %old, %one : i1, vector<2xbf16>
  llvm.br ^store(%new : vector<2xbf16>)
^store(%value: vector<2xbf16>):
  llvm.store %value, %p : vector<2xbf16>, !llvm.ptr
  llvm.return
}

// CHECK-LABEL: func @computes
// CHECK-SAME:    %[[X:[^:]*]]: bf16
// CHECK:         %[[BITS:.*]] = llvm.load {{.*}} -> i16
// CHECK:         %[[Y:.*]] = llvm.bitcast %[[BITS]] : i16 to bf16
// CHECK:         %[[SUM:.*]] = llvm.fadd %[[X]], %[[Y]] : bf16
// CHECK:         %[[STORED:.*]] = llvm.bitcast %[[SUM]] : bf16 to i16
// CHECK:         llvm.store %[[STORED]]
llvm.func @computes(%x: bf16, %p: !llvm.ptr) {
  %y = llvm.load %p : !llvm.ptr -> bf16
  %sum = llvm.fadd %x, %y : bf16
  llvm.store %sum, %p : bf16, !llvm.ptr
  llvm.return
}
