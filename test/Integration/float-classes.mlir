// RUN: weft-run %s --fetch isinf_f16_out --fetch isinf_f32_out \
// RUN:   --fetch isnormal_f16_out --fetch isnormal_f32_out | FileCheck %s

graph.def @classes {
  // -infinity, NaN, 0, the largest denormal, and the extreme normal numbers.
  graph.constant @half = dense<[0xFC00, 0x7E00, 0.0, 0x03FF, 0x8400, 0x7BFF]> : tensor<6xf16>
  graph.constant @single = dense<[0xFF800000, 0x7FC00000, 0.0, 0x007FFFFF, 0x80800000, 0x7F7FFFFF]> : tensor<6xf32>

  // CHECK: isinf_f16_out : {{.*}} = [true, false, false, false, false, false]
  graph.stage @isinf_f16(%i) -> i1 {
    %x = graph.at @half[%i] : f16
    %r = math.isinf %x : f16
    graph.yield %r : i1
  }
  graph.realize @isinf_f16_out = @isinf_f16[6] : tensor<6xi1>

  // CHECK: isinf_f32_out : {{.*}} = [true, false, false, false, false, false]
  graph.stage @isinf_f32(%i) -> i1 {
    %x = graph.at @single[%i] : f32
    %r = math.isinf %x : f32
    graph.yield %r : i1
  }
  graph.realize @isinf_f32_out = @isinf_f32[6] : tensor<6xi1>

  // CHECK: isnormal_f16_out : {{.*}} = [false, false, false, false, true, true]
  graph.stage @isnormal_f16(%i) -> i1 {
    %x = graph.at @half[%i] : f16
    %r = math.isnormal %x : f16
    graph.yield %r : i1
  }
  graph.realize @isnormal_f16_out = @isnormal_f16[6] : tensor<6xi1>

  // CHECK: isnormal_f32_out : {{.*}} = [false, false, false, false, true, true]
  graph.stage @isnormal_f32(%i) -> i1 {
    %x = graph.at @single[%i] : f32
    %r = math.isnormal %x : f32
    graph.yield %r : i1
  }
  graph.realize @isnormal_f32_out = @isnormal_f32[6] : tensor<6xi1>
}
