// RUN: weft-opt %s | weft-opt | FileCheck %s
// RUN: weft-opt %s --emit-bytecode | weft-opt | FileCheck %s

// CHECK: graph.call @soft = @blur(@input = @photo, @"the gain" = @n) -> (@out : tensor<?xf32>, @peak : tensor<f32>)
// CHECK: graph.result @peak = @soft[1]
// CHECK: graph.iterate @last = @step(@rate = @peak) carry (@u = @soft then @next : tensor<?xf32>) counter @t steps value(@n) * 2 until @done
// CHECK: schedule.tile_steps @last by 8 tiles [32]
// CHECK: schedule.wavefront @align tiles [16, 256]
graph.def @main {
  graph.placeholder @photo : tensor<?xf32>
  graph.placeholder @n : tensor<i32>
  graph.call @soft = @blur(@input = @photo, @"the gain" = @n)
      -> (@out : tensor<?xf32>, @peak : tensor<f32>)
  graph.result @peak = @soft[1]
  graph.iterate @last = @step(@rate = @peak) carry (@u = @soft then @next : tensor<?xf32>)
      counter @t steps value(@n) * 2 until @done
}

schedule.def @s for @main {
  schedule.tile_steps @last by 8 tiles [32]
  schedule.wavefront @align tiles [16, 256]
}
