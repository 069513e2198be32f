// DEFINE: %{choose} = --weft-select-processor="triple=x86_64-linux-gnu cpu=haswell" \
// DEFINE:   --weft-select-schedule --weft-choose-rewrites
// RUN: weft-opt %s --weft-to-stages %{choose} | FileCheck %s --implicit-check-not=winograd
// RUN: weft-opt %s --weft-to-stages=strict %{choose} | not grep winograd

// CHECK: schedule.def @auto for @wide
// CHECK-NEXT: schedule.winograd @conv_update by 4
func.func @wide(%x: tensor<1x64x58x58xf32>, %y: tensor<1x64x56x56xf32>)
    -> tensor<1x64x56x56xf32> {
  %w = tensor.generate {
  ^bb0(%f: index, %c: index, %i: index, %j: index):
    %whole = arith.index_cast %f : index to i32
    %real = arith.sitofp %whole : i32 to f32
    tensor.yield %real : f32
  } : tensor<64x64x3x3xf32>
  %r = linalg.conv_2d_nchw_fchw ins(%x, %w : tensor<1x64x58x58xf32>, tensor<64x64x3x3xf32>)
      outs(%y : tensor<1x64x56x56xf32>) -> tensor<1x64x56x56xf32> loc("conv")
  return %r : tensor<1x64x56x56xf32>
}

// Larger tiles would wait for their larger filters.
// CHECK: schedule.def @auto for @deep
// CHECK-NEXT: schedule.winograd @conv_update by 2
func.func @deep(%x: tensor<1x256x12x12xf32>, %y: tensor<1x256x10x10xf32>)
    -> tensor<1x256x10x10xf32> {
  %w = tensor.generate {
  ^bb0(%f: index, %c: index, %i: index, %j: index):
    %whole = arith.index_cast %f : index to i32
    %real = arith.sitofp %whole : i32 to f32
    tensor.yield %real : f32
  } : tensor<256x256x3x3xf32>
  %r = linalg.conv_2d_nchw_fchw ins(%x, %w : tensor<1x256x12x12xf32>, tensor<256x256x3x3xf32>)
      outs(%y : tensor<1x256x10x10xf32>) -> tensor<1x256x10x10xf32> loc("conv")
  return %r : tensor<1x256x10x10xf32>
}

func.func @few_channels(%x: tensor<1x8x58x58xf32>, %y: tensor<1x8x56x56xf32>)
    -> tensor<1x8x56x56xf32> {
  %w = tensor.generate {
  ^bb0(%f: index, %c: index, %i: index, %j: index):
    %whole = arith.index_cast %f : index to i32
    %real = arith.sitofp %whole : i32 to f32
    tensor.yield %real : f32
  } : tensor<8x8x3x3xf32>
  %r = linalg.conv_2d_nchw_fchw ins(%x, %w : tensor<1x8x58x58xf32>, tensor<8x8x3x3xf32>)
      outs(%y : tensor<1x8x56x56xf32>) -> tensor<1x8x56x56xf32> loc("conv")
  return %r : tensor<1x8x56x56xf32>
}

// There are enough tiles to pay for transforming the filter in each run.
// CHECK: schedule.def @auto for @fed_filter
// CHECK-NEXT: schedule.winograd @conv_update by 4
func.func @fed_filter(%x: tensor<1x64x58x58xf32>, %y: tensor<1x64x56x56xf32>, %w: tensor<64x64x3x3xf32>)
    -> tensor<1x64x56x56xf32> {
  %r = linalg.conv_2d_nchw_fchw ins(%x, %w : tensor<1x64x58x58xf32>, tensor<64x64x3x3xf32>)
      outs(%y : tensor<1x64x56x56xf32>) -> tensor<1x64x56x56xf32> loc("conv")
  return %r : tensor<1x64x56x56xf32>
}

func.func @fed_deep(%x: tensor<1x512x9x9xf32>, %y: tensor<1x512x7x7xf32>, %w: tensor<512x512x3x3xf32>)
    -> tensor<1x512x7x7xf32> {
  %r = linalg.conv_2d_nchw_fchw ins(%x, %w : tensor<1x512x9x9xf32>, tensor<512x512x3x3xf32>)
      outs(%y : tensor<1x512x7x7xf32>) -> tensor<1x512x7x7xf32> loc("conv")
  return %r : tensor<1x512x7x7xf32>
}

func.func @mentioned(%x: tensor<1x64x58x58xf32>, %y: tensor<1x64x56x56xf32>)
    -> tensor<1x64x56x56xf32> {
  %w = tensor.generate {
  ^bb0(%f: index, %c: index, %i: index, %j: index):
    %whole = arith.index_cast %f : index to i32
    %real = arith.sitofp %whole : i32 to f32
    tensor.yield %real : f32
  } : tensor<64x64x3x3xf32>
  %r = linalg.conv_2d_nchw_fchw ins(%x, %w : tensor<1x64x58x58xf32>, tensor<64x64x3x3xf32>)
      outs(%y : tensor<1x64x56x56xf32>) -> tensor<1x64x56x56xf32> loc("conv")
  return %r : tensor<1x64x56x56xf32>
}

schedule.def @mine for @mentioned {
  schedule.stage @conv_update {
    schedule.parallel d1
  }
  schedule.auto
}
