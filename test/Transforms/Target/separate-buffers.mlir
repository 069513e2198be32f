// RUN: weft-opt %s --weft-convert-to-llvm \
// RUN:   --weft-separate-buffers | FileCheck %s

// A view shares the tag of its buffer.
// CHECK-LABEL: llvm.func @entry
// CHECK-SAME:    {llvm.noalias}
// CHECK-SAME:    no_inline
// CHECK:         llvm.load {{.*}}tbaa = [#tbaa_tag]
// CHECK:         llvm.store {{.*}}tbaa = [#tbaa_tag1]
// CHECK:         llvm.load {{.*}}tbaa = [#tbaa_tag1]
// CHECK:         llvm.store {{.*}}tbaa = [#tbaa_tag2]
func.func @entry(%in: memref<f32>, %out: memref<i8>) attributes {llvm.emit_c_interface} {
  %c0 = arith.constant 0 : index
  %bytes = memref.alloc() {alignment = 64} : memref<4xi8>
  %view = memref.view %bytes[%c0][] : memref<4xi8> to memref<f32>
  %x = memref.load %in[] : memref<f32>
  memref.store %x, %view[] : memref<f32>
  %y = memref.load %bytes[%c0] : memref<4xi8>
  memref.store %y, %out[] : memref<i8>
  return
}

// CHECK-LABEL: llvm.func @_mlir_ciface_entry
// CHECK-NOT:     noalias
// CHECK-NOT:     tbaa

// CHECK-LABEL: llvm.func @either
// CHECK-NOT:     tbaa
func.func @either(%first: i1, %a: memref<f32>, %b: memref<f32>) -> f32
    attributes {llvm.emit_c_interface} {
  %buffer = arith.select %first, %a, %b : memref<f32>
  %x = memref.load %buffer[] : memref<f32>
  return %x : f32
}

// CHECK-LABEL: llvm.func @not_an_entry
// CHECK-NOT:     noalias
// CHECK-NOT:     tbaa
func.func @not_an_entry(%a: memref<f32>) -> f32 {
  %x = memref.load %a[] : memref<f32>
  return %x : f32
}
