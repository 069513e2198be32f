// DEFINE: %{finish} = mlir-opt --convert-bufferization-to-memref --convert-linalg-to-loops \
// DEFINE:   --convert-vector-to-scf --expand-strided-metadata --lower-affine --convert-scf-to-cf \
// DEFINE:   --convert-vector-to-llvm --convert-to-llvm --reconcile-unrealized-casts \
// DEFINE: | mlir-runner --entry-point-result=void --shared-libs=%llvmlib/libmlir_c_runner_utils.so
// RUN: weft-opt %s --weft-compile-functions --verify-diagnostics -o %t.mlir
// RUN: FileCheck %s < %t.mlir
// RUN: mlir-opt %t.mlir | %{finish} | FileCheck %s --check-prefix=RESULT

!v = memref<4xi32, strided<[?], offset: ?>>

// The temporary is Weft's now.
// CHECK-LABEL: func.func @twice_plus(
// CHECK-NEXT:    call @twice_plus_part(%arg0, %arg1)
// CHECK-NEXT:    return
func.func @twice_plus(%a: memref<4xi32>, %out: memref<4xi32>) {
  %t = memref.alloc() : memref<6xi32>
  %one = arith.constant 1 : i32
  linalg.fill ins(%one : i32) outs(%t : memref<6xi32>)
  %middle = memref.subview %t[1] [4] [1] : memref<6xi32> to memref<4xi32, strided<[1], offset: 1>>
  linalg.add ins(%a, %a : memref<4xi32>, memref<4xi32>) outs(%middle : memref<4xi32, strided<[1], offset: 1>>)
  %start = memref.subview %t[0] [4] [1] : memref<6xi32> to memref<4xi32, strided<[1]>>
  linalg.add ins(%start, %out : memref<4xi32, strided<[1]>>, memref<4xi32>) outs(%out : memref<4xi32>)
  memref.dealloc %t : memref<6xi32>
  return
}

func.func @double(%a: !v, %out: !v) {
  linalg.add ins(%a, %a : !v, !v) outs(%out : !v)
  return
}

// CHECK-LABEL: func.func @onto_itself(
// CHECK-NEXT:    linalg.transpose
func.func @onto_itself(%a: memref<2x2xi32>) {
  // expected-remark @below {{it reads points of a memref that it writes elsewhere}}
  linalg.transpose ins(%a : memref<2x2xi32>) outs(%a : memref<2x2xi32>) permutation = [1, 0]
  return
}

func.func private @try(%from: index, %step: index, %to: index, %stride: index) {
  %c0 = arith.constant 0 : index
  %numbers = arith.constant dense<[1, 2, 3, 4, 5, 6, 7, 8]> : vector<8xi32>
  %all = memref.alloca() : memref<8xi32>
  vector.store %numbers, %all[%c0] : memref<8xi32>, vector<8xi32>
  %a = memref.reinterpret_cast %all to offset: [%from], sizes: [4], strides: [%step] : memref<8xi32> to !v
  %out = memref.reinterpret_cast %all to offset: [%to], sizes: [4], strides: [%stride] : memref<8xi32> to !v
  call @double(%a, %out) : (!v, !v) -> ()
  %after = vector.load %all[%c0] : memref<8xi32>, vector<8xi32>
  vector.print %after : vector<8xi32>
  return
}

func.func @main() {
  %0 = arith.constant 0 : index
  %1 = arith.constant 1 : index
  %4 = arith.constant 4 : index
  // RESULT: ( 1, 2, 3, 4, 2, 4, 6, 8 )
  call @try(%0, %1, %4, %1) : (index, index, index, index) -> ()
  // Each point reads what the one before has stored.
  // RESULT-NEXT: ( 1, 2, 4, 8, 16, 6, 7, 8 )
  call @try(%0, %1, %1, %1) : (index, index, index, index) -> ()
  // RESULT-NEXT: ( 1, 2, 3, 4, 8, 6, 7, 8 )
  call @try(%0, %1, %4, %0) : (index, index, index, index) -> ()

  %numbers = arith.constant dense<[1, 2, 3, 4]> : vector<4xi32>
  %a = memref.alloca() : memref<4xi32>
  %b = memref.alloca() : memref<4xi32>
  vector.store %numbers, %a[%0] : memref<4xi32>, vector<4xi32>
  vector.store %numbers, %b[%0] : memref<4xi32>, vector<4xi32>
  call @twice_plus(%a, %b) : (memref<4xi32>, memref<4xi32>) -> ()
  call @twice_plus(%a, %a) : (memref<4xi32>, memref<4xi32>) -> ()
  // RESULT-NEXT: ( 2, 4, 7, 10 )
  // RESULT-NEXT: ( 2, 4, 7, 10 )
  %first = vector.load %a[%0] : memref<4xi32>, vector<4xi32>
  %second = vector.load %b[%0] : memref<4xi32>, vector<4xi32>
  vector.print %first : vector<4xi32>
  vector.print %second : vector<4xi32>
  return
}
