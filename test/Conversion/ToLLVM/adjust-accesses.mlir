// RUN: weft-opt %s --weft-adjust-accesses | FileCheck %s

// CHECK-LABEL: func @negative_stride
// CHECK:         llvm.mul %{{.*}} overflow<nsw> : i64
// CHECK:         llvm.getelementptr inbounds %
llvm.func @negative_stride(%base: !llvm.ptr, %row: i64, %stride: i64) -> f32 {
  %offset = llvm.mul %row, %stride overflow<nsw, nuw> : i64
  %address = llvm.getelementptr inbounds|nuw %base[%offset] : (!llvm.ptr, i64) -> !llvm.ptr, f32
  %value = llvm.load %address : !llvm.ptr -> f32
  llvm.return %value : f32
}

// CHECK-LABEL: func @booleans
// CHECK:         %[[BYTES:.*]] = llvm.load {{.*}} -> vector<4xi8>
// CHECK:         %[[BITS:.*]] = llvm.trunc %[[BYTES]] : vector<4xi8> to vector<4xi1>
// CHECK:         %[[OTHERS:.*]] = llvm.zext %[[BITS]]
// CHECK:         llvm.intr.masked.load %{{.*}}, %[[BITS]], %[[OTHERS]] {{.*}} -> vector<4xi8>
// CHECK:         %[[STORED:.*]] = llvm.zext
// CHECK:         llvm.intr.masked.store %[[STORED]], %{{.*}}, %[[BITS]]
llvm.func @booleans(%p: !llvm.ptr) {
  %a = llvm.load %p : !llvm.ptr -> vector<4xi1>
  %b = llvm.intr.masked.load %p, %a, %a {alignment = 1 : i32}
      : (!llvm.ptr, vector<4xi1>, vector<4xi1>) -> vector<4xi1>
  llvm.intr.masked.store %b, %p, %a {alignment = 1 : i32}
      : vector<4xi1>, vector<4xi1> into !llvm.ptr
  llvm.return
}
