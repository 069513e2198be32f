// Upsampled bytes compile for AVX-512. Without the fence, LLVM never ends.
// RUN: timeout 120 weft-compile %s --triple x86_64-linux-gnu --cpu znver4 -o %t.s
// RUN: FileCheck %s < %t.s
// CHECK: {{vperm[bwdq]|vpshufb}}
graph.def @upsample {
  graph.placeholder @in : tensor<?xi8>
  graph.stage @f(%x) -> i16 {
    %byte = graph.at @in[%x floordiv 2] : i8
    %three = arith.constant 3 : i8
    %sum = arith.addi %byte, %three : i8
    %wide = arith.extui %sum : i8 to i16
    graph.yield %wide : i16
  }
  graph.realize @out = @f[dim(@in, 0) * 2] : tensor<?xi16>
  graph.entry @run fetches [@out]
}

schedule.def @wide for @upsample {
  schedule.stage @f { schedule.vectorize x by 64 }
}
