// RUN: weft-opt %s --weft-keep-in-globals | FileCheck %s --implicit-check-not=alloc

// CHECK-LABEL: func.func @run
// CHECK:         %[[BLOCK:.*]] = memref.get_global @weft.prepared
// CHECK:         scf.while
// CHECK:           memref.atomic_rmw maxu %{{.*}}, %[[BLOCK]][%c1]
// CHECK:         memref.store %arg0, %[[BLOCK]]
// CHECK:         scf.if
// CHECK:           memref.atomic_rmw assign %{{.*}}, %[[BLOCK]][%c1]
// CHECK:       memref.global "private" @weft.prepared : memref<128xi8> = dense<0> {alignment = 64
func.func @run(%v: i8, %i: index) {
  %block = memref.alloc() {alignment = 64 : i64, nest.lasting} : memref<128xi8>
  memref.store %v, %block[%i] : memref<128xi8>
  memref.dealloc %block : memref<128xi8>
  return
}
