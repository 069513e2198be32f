// RUN: weft-opt %s --weft-pass-pointers | FileCheck %s

// Of the rows, only their number and their stride are not in the type.
// CHECK-LABEL: func private @kernel(
// CHECK-SAME:    %{{[^:]*}}: index, %{{[^:]*}}: !llvm.ptr, %{{[^:]*}}: !llvm.ptr {llvm.noalias},
// CHECK-SAME:    %{{[^:]*}}: i64, %{{[^:]*}}: i64) ->
func.func private @kernel(%y: index, %rows: memref<?x4xf32, strided<[?, 1]>> {llvm.noalias}) -> f32
    attributes {no_inline} {
  %value = memref.load %rows[%y, %y] : memref<?x4xf32, strided<[?, 1]>>
  return %value : f32
}

// CHECK-LABEL: func private @address_taken(%{{.*}}: memref<4xf32>)
func.func private @address_taken(%row: memref<4xf32>) attributes {no_inline} {
  return
}

// CHECK-LABEL: func @entry(%{{.*}}: index, %{{.*}}: memref<?x4xf32
// CHECK:         llvm.extractvalue %{{.*}}[3, 0]
// CHECK-NEXT:    llvm.extractvalue %{{.*}}[4, 0]
// CHECK-NEXT:    call @kernel({{.*}}) : (index, !llvm.ptr, !llvm.ptr, i64, i64) -> f32
func.func @entry(%y: index, %rows: memref<?x4xf32, strided<[?, 1]>>) -> f32 {
  %value = call @kernel(%y, %rows) : (index, memref<?x4xf32, strided<[?, 1]>>) -> f32
  %address = constant @address_taken : (memref<4xf32>) -> ()
  return %value : f32
}
