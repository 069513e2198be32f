// The register tiles of `auto` give the reference's bits, at sizes that leave
// partial tiles, fill less than one, or leave the reduction empty.
// RUN: rm -rf %t && mkdir %t
// DEFINE: %{flags} = --schedule none
// DEFINE: %{run} = weft-run %s %{flags} \
// DEFINE:   --feed rows=13 --feed columns=75 --feed depth=9 --fetch out --then \
// DEFINE:   --feed rows=1 --feed columns=3 --feed depth=40 --fetch out --then \
// DEFINE:   --feed rows=7 --feed columns=17 --feed depth=0 --fetch out
// RUN: %{run} > %t/none

// The schedules are for the estimates, and so for other sizes than these.
// RUN: weft-compile %s --schedule auto -o %t/cpu.mlir
// RUN: FileCheck %s < %t/cpu.mlir
// REDEFINE: %{flags} = %t/cpu.mlir --schedule kept
// RUN: %{run} | diff %t/none -

// RUN: weft-compile %s --schedule auto --target cuda -o %t/gpu.mlir
// REDEFINE: %{flags} = %t/gpu.mlir --schedule kept --target gpu-sim
// RUN: %{run} | diff %t/none -

// REDEFINE: %{flags} = --schedule auto
// RUN: %{run} | diff %t/none -

// CHECK: schedule.def @kept for @product {
// CHECK: schedule.stage @more {
// CHECK:   schedule.unroll i
// CHECK: schedule.stage @terms {
// CHECK:   schedule.cache @b
// CHECK:   schedule.unroll i
graph.def @product {
  graph.placeholder @rows : tensor<i32> estimate [500]
  graph.placeholder @columns : tensor<i32> estimate [500]
  graph.placeholder @depth : tensor<i32> estimate [500]
  graph.stage @ramp(%y, %x) -> f32 {
    %row = arith.index_cast %y : index to i32
    %column = arith.index_cast %x : index to i32
    %u = arith.sitofp %row : i32 to f32
    %v = arith.sitofp %column : i32 to f32
    %step = arith.constant -0.37 : f32
    %w = arith.mulf %v, %step : f32
    %value = arith.addf %u, %w : f32
    graph.yield %value : f32
  }
  graph.realize @b = @ramp[value(@columns) + value(@depth) + 3, value(@depth)] : tensor<?x?xf32>
  graph.stage @dot(%i, %j) -> f32 {
    %start = graph.at @ramp[%i, %j] : f32
    graph.yield %start : f32
  }
  graph.update @terms of @dot(%i, %j) over (%k = 0 to value(@depth)) {
    %old = graph.at @dot[%i, %j] : f32
    %l = graph.at @ramp[%k, %i] : f32
    %r = graph.at @b[%j, %k] : f32
    %term = arith.mulf %l, %r : f32
    %new = arith.addf %old, %term : f32
    graph.store %new into [%i, %j] : f32
  }
  graph.stage @again(%i, %j) -> f32 {
    %zero = arith.constant 0.0 : f32
    graph.yield %zero : f32
  }
  graph.update @more of @again(%j, %i) over (%k = 0 to value(@depth)) {
    %old = graph.at @again[%i, %j] : f32
    %l = graph.at @dot[%i, %k] : f32
    %r = graph.at @ramp[%k, %j] : f32
    %term = arith.mulf %l, %r : f32
    %new = arith.addf %old, %term : f32
    graph.store %new into [%i, %j] : f32
  }
  graph.stage @magnitude(%y, %x) -> f32 {
    %value = graph.at @again[%y, %x] : f32
    %offset = graph.at @ramp[%y, %x] : f32
    %moved = arith.addf %value, %offset : f32
    %abs = math.absf %moved : f32
    %root = math.sqrt %abs : f32
    graph.yield %root : f32
  }
  graph.stage @result(%y, %x) -> f32 {
    %l = graph.at @magnitude[%y - 1, %x + 3] : f32
    %c = graph.at @magnitude[%y + 1, %x - 2] : f32
    %r = graph.at @dot[%y, %x] : f32
    %difference = arith.subf %l, %c : f32
    %sum = arith.addf %difference, %r : f32
    graph.yield %sum : f32
  }
  graph.realize @out = @result[value(@rows), value(@columns)] : tensor<?x?xf32>
  graph.entry @run fetches [@out]
}
