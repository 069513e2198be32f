// Rewrites come before the bounds checks, and must leave them each read, also
// one whose value is not used. In each graph, that read needs three elements.
// RUN: split-file %s %t
// DEFINE: %{graph} =
// DEFINE: %{run} = weft-run %t/%{graph}.mlir --fetch out
// DEFINE: %{check} = \
// DEFINE:   not %{run} --feed 'in=[1, 2]' 2>&1 | FileCheck %s --check-prefix=SHORT && \
// DEFINE:   not %{run} --feed 'in=[1, 2]' --schedule auto 2>&1 \
// DEFINE:     | FileCheck %s --check-prefix=SHORT && \
// DEFINE:   %{run} --feed 'in=[1, 2, 3]' | FileCheck %s --check-prefix=%{graph}
// SHORT: error: 'in' is read out of bounds

// REDEFINE: %{graph} = expand
// RUN: %{check}
// expand: out : tensor<i32> = 1
//--- expand.mlir
graph.def @g {
  graph.placeholder @in : tensor<?xi32>
  graph.stage @s() -> i32 {
    %overwritten = graph.at @in[2] : i32
    graph.yield %overwritten : i32
  }
  graph.update @u of @s() over (%r = 0 to 2) {
    %first = graph.at @in[0] : i32
    graph.store %first into [] : i32
  }
  graph.realize @out = @s[] : tensor<i32>
}
schedule.def @h for @g {
  schedule.expand @u
}

// REDEFINE: %{graph} = dot
// RUN: %{check}
// dot: out : tensor<i32> = 30
//--- dot.mlir
graph.def @g {
  graph.placeholder @in : tensor<?xi32>
  graph.constant @a = dense<[1, 2, 3, 4]> : tensor<4xi8>
  graph.stage @s() -> i32 {
    %unused = graph.at @in[2] : i32
    %zero = arith.constant 0 : i32
    graph.yield %zero : i32
  }
  graph.update @u of @s() over (%k = 0 to 4) {
    %old = graph.at @s[] : i32
    %a = graph.at @a[%k] : i8
    %wide = arith.extsi %a : i8 to i32
    %product = arith.muli %wide, %wide : i32
    %new = arith.addi %old, %product : i32
    graph.store %new into [] : i32
  }
  graph.realize @out = @s[] : tensor<i32>
}
schedule.def @h for @g {
  schedule.dot @u as i8, i8
}

// REDEFINE: %{graph} = norm
// RUN: %{check}
// norm: out : tensor<2xf32> = [14.0, 40.0]
//--- norm.mlir
graph.def @g {
  graph.placeholder @in : tensor<?xf32>
  graph.constant @w = dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>
  graph.constant @c = dense<[2.0, 4.0]> : tensor<2xf32>
  graph.stage @s(%j) -> f32 {
    %zero = arith.constant 0.0 : f32
    graph.yield %zero : f32
  }
  graph.update @u of @s(%j) over (%k = 0 to 2) {
    %old = graph.at @s[%j] : f32
    %x = graph.at @in[%k] : f32
    %w = graph.at @w[%k, %j] : f32
    %product = arith.mulf %x, %w : f32
    %new = arith.addf %old, %product fastmath<reassoc> : f32
    graph.store %new into [%j] : f32
  }
  graph.stage @scaled(%j) -> f32 {
    %unused = graph.at @in[2] : f32
    %sum = graph.at @s[%j] : f32
    %scale = graph.at @c[%j] : f32
    %value = arith.mulf %sum, %scale : f32
    graph.yield %value : f32
  }
  graph.realize @out = @scaled[2] : tensor<2xf32>
}
schedule.def @h for @g {
  schedule.fold_norm @u
}

// `auto` would cascade this window.
// REDEFINE: %{graph} = window
// RUN: %{check}
// window: out : tensor<1xi32> = [297]
//--- window.mlir
graph.def @g {
  graph.placeholder @in : tensor<?xi32>
  graph.pad @edge(x) = @in edge
  graph.stage @s(%x) -> i32 {
    %zero = arith.constant 0 : i32
    graph.yield %zero : i32
  }
  graph.update @u of @s(%x) over (%k = 0 to 100) {
    %unused = graph.at @in[2] : i32
    %old = graph.at @s[%x] : i32
    %term = graph.at @edge[%x + %k] : i32
    %new = arith.addi %old, %term : i32
    graph.store %new into [%x] : i32
  }
  graph.realize @out = @s[1] : tensor<1xi32>
}
