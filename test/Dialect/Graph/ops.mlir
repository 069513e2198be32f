// RUN: weft-opt %s --verify-roundtrip | FileCheck %s
// RUN: weft-opt %s --mlir-print-op-generic | weft-opt | FileCheck %s

// CHECK-LABEL: graph.def @state fastmath<reassoc,contract> {
graph.def @state fastmath<reassoc,contract> {
  // CHECK: graph.constant @one = dense<1> : tensor<i32>
  graph.constant @one = dense<1> : tensor<i32>
  // CHECK: graph.constant @"later/one" = dense<1> : tensor<i32> after [@set]
  graph.constant @"later/one" = dense<1> : tensor<i32> after [@set]
  // CHECK: graph.placeholder @image : tensor<?x3xui8> estimate [64, 3]
  graph.placeholder @image : tensor<?x3xui8> estimate [64, 3]
  // CHECK: graph.placeholder @step : tensor<i32> default @one
  graph.placeholder @step : tensor<i32> default @one
  // CHECK: graph.variable @v : tensor<i32> = @one
  graph.variable @v : tensor<i32> = @one
  // CHECK: graph.variable @w : tensor<i32>
  graph.variable @w : tensor<i32>
  // CHECK: graph.read @start = @v
  graph.read @start = @v
  // CHECK: graph.read @ordered = @v after [@set, @up]
  graph.read @ordered = @v after [@set, @up]
  // CHECK: graph.read @final = @v last
  graph.read @final = @v last
  // CHECK: graph.assign @set(@v, @one)
  graph.assign @set(@v, @one)
  // CHECK: graph.assign_add @up(@v, @step) after [@set]
  graph.assign_add @up(@v, @step) after [@set]
  // CHECK: graph.assign_sub @down(@w, @v)
  graph.assign_sub @down(@w, @v)
  // CHECK: graph.group @both after [@up, @down]
  graph.group @both after [@up, @down]
  // CHECK: graph.initializer @all
  graph.initializer @all
  // CHECK: graph.initializer @some for [@v]
  graph.initializer @some for [@v]
  // CHECK: graph.entry @implicit fetches [@both, @final]
  graph.entry @implicit fetches [@both, @final]
  // CHECK: graph.entry @unfed feeds [] fetches [@all]
  graph.entry @unfed feeds [] fetches [@all]
  // CHECK: graph.entry @fed feeds [@step, @set] fetches []
  graph.entry @fed feeds [@step, @set] fetches []
}

// CHECK-LABEL: graph.def @stages {
graph.def @stages {
  // CHECK: graph.placeholder @in : tensor<?x?xf32>
  graph.placeholder @in : tensor<?x?xf32>
  // CHECK: graph.pad @edge(y, x) = @in edge
  graph.pad @edge(y, x) = @in edge
  // CHECK: graph.pad @reflect(y, x) = @in reflect
  graph.pad @reflect(y, x) = @in reflect
  // CHECK: graph.pad @symmetric(y, x) = @in symmetric
  graph.pad @symmetric(y, x) = @in symmetric
  // CHECK: graph.pad @wrap(y, x) = @in wrap
  graph.pad @wrap(y, x) = @in wrap
  // CHECK: graph.pad @framed(y, x) = @in constant 1.000000e+00 : f32
  graph.pad @framed(y, x) = @in constant 1.000000e+00 : f32
  // CHECK: graph.stage @half(%y, %x) -> f32 {
  graph.stage @half(%y, %x) -> f32 {
    // CHECK: %{{[^ ,]+}} = graph.dim @in[1]
    %0 = graph.dim @in[1]
    // CHECK: %{{[^ ,]+}} = graph.at @edge[%y floordiv 2, %x + %{{[^ ,]+}} - 1] : f32
    %1 = graph.at @edge[%y floordiv 2, %x + %0 - 1] : f32
    // CHECK: graph.yield %{{[^ ,]+}} : f32
    graph.yield %1 : f32
  }
  // CHECK: graph.stage @pair(%y) -> (f32, i1) {
  graph.stage @pair(%y) -> (f32, i1) {
    // CHECK: %{{[^ ,]+}} = graph.at @half[%y mod 3, 0] : f32
    %0 = graph.at @half[%y mod 3, 0] : f32
    // CHECK: %{{[^ ,]+}} = arith.cmpf olt, %{{[^ ,]+}}, %{{[^ ,]+}} : f32
    %1 = arith.cmpf olt, %0, %0 : f32
    // CHECK: graph.yield %{{[^ ,]+}}, %{{[^ ,]+}} : f32, i1
    graph.yield %0, %1 : f32, i1
  }
  // CHECK: graph.update @scan of @pair() over (%i = 1 to dim(@in, 0), %j = -1 to 2) {
  graph.update @scan of @pair() over (%i = 1 to dim(@in, 0), %j = -1 to 2) {
    // CHECK: %{{[^ ,]+}} = graph.at @pair[%i + %j] : f32, i1
    %0:2 = graph.at @pair[%i + %j] : f32, i1
    // CHECK: graph.store %{{[^ ,]+}}, %{{[^ ,]+}} into [%i] if %{{[^ ,]+}} : f32, i1
    graph.store %0#0, %0#1 into [%i] if %0#1 : f32, i1
  }
  // CHECK: graph.update @first of @half(%y) {
  graph.update @first of @half(%y) {
    // CHECK: %{{[^ ,]+}} = graph.at @half[%y, 1] : f32
    %0 = graph.at @half[%y, 1] : f32
    // CHECK: graph.store %{{[^ ,]+}} into [%y, 0] : f32
    graph.store %0 into [%y, 0] : f32
  }
  // CHECK: graph.stage @corner() -> f32 {
  graph.stage @corner() -> f32 {
    // CHECK: %{{[^ ,]+}} = graph.at @in[0, 0] : f32
    %0 = graph.at @in[0, 0] : f32
    // CHECK: graph.yield %{{[^ ,]+}} : f32
    graph.yield %0 : f32
  }
  // CHECK: graph.realize @scalar = @corner[] : tensor<f32>
  graph.realize @scalar = @corner[] : tensor<f32>
  // CHECK: graph.realize @out = @half[4, dim(@in, 1)] : tensor<4x?xf32> after [@scalar]
  graph.realize @out = @half[4, dim(@in, 1)] : tensor<4x?xf32> after [@scalar]
}

// CHECK-LABEL: graph.def @extents {
graph.def @extents {
  // CHECK: graph.placeholder @t : tensor<?xi8>
  graph.placeholder @t : tensor<?xi8>
  // CHECK: graph.placeholder @n : tensor<i32>
  graph.placeholder @n : tensor<i32>
  // CHECK: graph.pad @p(x) = @t wrap
  graph.pad @p(x) = @t wrap
  // CHECK: graph.realize @linear = @p[value(@n) * 2 - 1] : tensor<?xi8>
  graph.realize @linear = @p[value(@n) * 2 - 1] : tensor<?xi8>
  // CHECK: graph.realize @difference = @p[dim(@t, 0) - value(@n) * 3] : tensor<?xi8>
  graph.realize @difference = @p[dim(@t, 0) - value(@n) * 3] : tensor<?xi8>
  // CHECK: graph.realize @grouped = @p[(dim(@t, 0) + 1) floordiv 2] : tensor<?xi8>
  graph.realize @grouped = @p[(dim(@t, 0) + 1) floordiv 2] : tensor<?xi8>
  // CHECK: graph.realize @product = @p[dim(@t, 0) * (value(@n) + 1)] : tensor<?xi8>
  graph.realize @product = @p[dim(@t, 0) * (value(@n) + 1)] : tensor<?xi8>
  // CHECK: graph.realize @quotient = @p[dim(@t, 0) ceildiv value(@n)] : tensor<?xi8>
  graph.realize @quotient = @p[dim(@t, 0) ceildiv value(@n)] : tensor<?xi8>
  // CHECK: graph.realize @remainder = @p[dim(@t, 0) mod 4] : tensor<?xi8>
  graph.realize @remainder = @p[dim(@t, 0) mod 4] : tensor<?xi8>
  // CHECK: graph.realize @folded = @p[4]
  graph.realize @folded = @p[-(2 * 3 - 10)] : tensor<4xi8>
  // CHECK: graph.realize @negative = @p[-3] : tensor<0xi8>
  graph.realize @negative = @p[-3] : tensor<0xi8>
}

// CHECK-LABEL: graph.def @internal attributes {source_name = "g", state_bytes = 128 : i64} {
graph.def @internal attributes {source_name = "g", state_bytes = 128 : i64} {
  // CHECK: graph.variable @v : tensor<2xi8> {offset = 0 : i64}
  graph.variable @v : tensor<2xi8> {offset = 0 : i64}
  // CHECK: graph.alias @start = @v : tensor<?xi8>
  graph.alias @start = @v : tensor<?xi8>
  // CHECK: graph.stage @f(%x) -> i8 {
  graph.stage @f(%x) -> i8 {
    // CHECK: %{{[^ ,]+}} = graph.at @start[%x] {fill = 7 : i8} : i8
    %0 = graph.at @start[%x] {fill = 7 : i8} : i8
    // CHECK: %{{[^ ,]+}} = graph.at @start[%x] {checked = array<i32: 0>} : i8
    %1 = graph.at @start[%x] {checked = array<i32: 0>} : i8
    // CHECK: graph.yield %{{[^ ,]+}} : i8
    graph.yield %1 : i8
  }
  // CHECK: graph.entry @run feeds [] fetches [] commits [@v = @start]
  graph.entry @run feeds [] fetches [] commits [@v = @start]
}
