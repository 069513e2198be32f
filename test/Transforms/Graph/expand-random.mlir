// RUN: weft-opt %s --weft-expand-random | FileCheck %s --check-prefix=IR
// RUN: weft-run %s --fetch bits --fetch share | FileCheck %s
// RUN: weft-run %s --fetch bits --fetch share --target gpu-sim | FileCheck %s

// IR-NOT: graph.random

// The first is 0x99ba4efe6b200159: Random123's known answer for a key and a
// counter of zeros. The float has its leading 24 bits.
// CHECK: bits : tensor<1xui64> = [11077253088097075545]
// CHECK: share : tensor<1xf32> = [0.600499{{[0-9]*}}]
graph.def @g {
  graph.stage @wide(%x) -> i64 {
    %v = graph.random(%x : index) : i64
    graph.yield %v : i64
  }
  graph.stage @real(%x) -> f32 {
    %zero = arith.constant 0 : i8
    %v = graph.random(%zero : i8) : f32
    graph.yield %v : f32
  }
  graph.realize @bits = @wide[1] : tensor<1xui64>
  graph.realize @share = @real[1] : tensor<1xf32>
}
