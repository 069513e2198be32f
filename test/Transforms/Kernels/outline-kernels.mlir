// RUN: weft-opt %s --weft-outline-kernels --mlir-print-local-scope | FileCheck %s

memref.global "private" constant @taps : memref<3xf32> = dense<[1.0, 2.0, 1.0]>
memref.global "private" constant @weights : memref<100xf32> = dense<1.0>

// CHECK-LABEL: nest.entry @run(
// CHECK-SAME:    %[[IN:[^:]*]]: memref<?xf32> {{[^,]*}}, %[[OUT:[^:]*]]:
// CHECK:         %[[N:.*]] = arith.minui
// CHECK:         %[[WEIGHTS:.*]] = memref.get_global @weights
// CHECK:         %[[ROWS:.*]] = nest.alloc
// CHECK-NEXT:    nest.call @run.my_rows(%[[N]] : index) reads(%[[IN]], %[[WEIGHTS]] : {{.*}}) writes(%[[ROWS]] :
// CHECK-NEXT:    scf.if
// CHECK-NEXT:      nest.call @run.kernel(%[[N]] : index) reads(%[[ROWS]] : {{.*}}) writes(%[[OUT]] :
// CHECK-NOT:     nest.{{call|produce}}
nest.entry @run(%in: memref<?xf32> {nest.role = #nest.role<feed>},
                %out: memref<?xf32> {nest.role = #nest.role<output>}, %flag: i1) {
  %c0 = arith.constant 0 : index
  %c4096 = arith.constant 4096 : index
  %size = memref.dim %in, %c0 : memref<?xf32>
  %n = arith.minui %size, %c4096 : index
  %end = affine.apply affine_map<(n) -> (n + 2)>(%n)
  %taps = memref.get_global @taps : memref<3xf32>
  %weights = memref.get_global @weights : memref<100xf32>
  %rows = nest.alloc "rows"(%end) : memref<?xf32>
  nest.produce {
    nest.for serial %x = %c0 to %end {
      %a = memref.load %in[%x] : memref<?xf32>
      %b = memref.load %taps[%c0] : memref<3xf32>
      %c = memref.load %weights[%c0] : memref<100xf32>
      %sum = math.fma %a, %b, %c : f32
      memref.store %sum, %rows[%x] : memref<?xf32>
    } {owner = "my rows"}
  }
  scf.if %flag {
    nest.for serial %x = %c0 to %n {
      %a = memref.load %rows[%x] : memref<?xf32>
      memref.store %a, %out[%x] : memref<?xf32>
    }
  }
  nest.produce {
  }
}

// The bound is computed afresh from the extent, whose range comes along.
// CHECK-LABEL: nest.kernel private @run.my_rows(
// CHECK-SAME:    %[[N:[^:]*]]: index {nest.range = array<i64: 0, 4096>},
// CHECK-SAME:    %{{[^:]*}}: memref<?xf32>, %{{[^:]*}}: memref<100xf32>,
// CHECK-SAME:    %{{[^:]*}}: memref<?xf32> {nest.written})
// CHECK:         %[[END:.*]] = affine.apply affine_map<(d0) -> (d0 + 2)>(%[[N]])
// CHECK:         memref.get_global @taps
// CHECK:         nest.for serial %{{.*}} = %c0 to %[[END]]

// Nothing reads the output, so it may be streamed.
// CHECK-LABEL: nest.kernel private @run.kernel(
// CHECK-SAME:    {nest.role = #nest.role<output>, nest.written})
