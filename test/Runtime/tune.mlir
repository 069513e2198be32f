// The tuner times kernels on the device.
// RUN: %{start}
// RUN: %{env} weft-tune %s --target cuda --seconds 1 -o tuned.mlir 2>&1 | FileCheck %s
// RUN: FileCheck %s --check-prefix=TUNED < tuned.mlir
// CHECK-NOT: {{warning|error}}
// CHECK:     auto
// CHECK-NOT: {{warning|error}}
// TUNED: schedule.gpu_blocks

graph.def @g {
  graph.placeholder @a : tensor<4x8xi32>
  graph.placeholder @b : tensor<4x8xi32>
  graph.stage @sum(%y, %x) -> i32 {
    %a = graph.at @a[%y, %x] : i32
    %b = graph.at @b[%y, %x] : i32
    %sum = arith.addi %a, %b : i32
    graph.yield %sum : i32
  }
  graph.realize @out = @sum[4, 8] : tensor<4x8xi32>
  graph.entry @run fetches [@out]
}
