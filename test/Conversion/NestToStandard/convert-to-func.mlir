// RUN: weft-opt %s --weft-convert-to-func --split-input-file | FileCheck %s \
// RUN:   --implicit-check-not=nest.role

// CHECK-LABEL: func.func private @kernel(%{{.*}}: index, %{{.*}}: memref<4xf32> {llvm.noalias})
// CHECK-SAME:    llvm.linkage = #llvm.linkage<internal>, no_inline
nest.kernel private @kernel(%n: index {nest.range = array<i64: 0, 3>}, %m: memref<4xf32> {nest.written}) {
}

// CHECK-LABEL: func.func @own_record(%{{[^,]*}}) -> i32 attributes {llvm.emit_c_interface}
// CHECK:         %[[RECORD:.*]] = memref.alloca() : memref<2xi64>
// CHECK-COUNT-2: memref.store %c0_i64, %[[RECORD]]
// CHECK:         %[[VALUE:.*]] = memref.view %arg0[%c64][]
// CHECK:         call @kernel(%{{.*}}, %[[VALUE]])
// CHECK:         %[[STATUS:.*]] = memref.load %[[RECORD]]
// CHECK-NEXT:    arith.trunci %[[STATUS]]
nest.entry @own_record(%state: memref<?xi8> {nest.role = #nest.role<state>},
                       %record: memref<2xi64> {nest.role = #nest.role<failures>}) {
  %c2 = arith.constant 2 : index
  %value = nest.variable %state[64] : memref<?xi8> to memref<4xf32>
  nest.call @kernel(%c2 : index) writes(%value : memref<4xf32>)
}

// CHECK-LABEL: func.func @cannot_fail(
// CHECK:         return %c0_i32
nest.entry @cannot_fail(%feed: memref<f32> {nest.role = #nest.role<feed>}) {
}

// -----

// CHECK-LABEL: func.func @reports(%arg0: memref<64xi64>) -> i32
// CHECK:         memref.load %arg0
module attributes {nest.failures = []} {
  nest.entry @reports(%record: memref<64xi64> {nest.role = #nest.role<failures>}) {
  }
}
