// A training step stays on the device, with its gradient and its assigns. Only
// the feed is copied, and the step of an integer scalar that a kernel computes.

// DEFINE: %{train} = weft-run %s --fetch init --then --fetch train --feed 'x=[1.0, 2.0, -1.0]'
// DEFINE: %{show} = --then --fetch w --fetch b --fetch total --fetch hits --fetch steps --fetch none
// RUN: %{train} --fetch score --repeat 3 %{show} --schedule none > %t.cpu
// RUN: %{train} --fetch score --repeat 3 %{show} --target gpu-sim > %t.gpu
// RUN: diff %t.cpu %t.gpu

// RUN: %{train} --repeat 2 --target gpu-sim --stats %t.two.json
// RUN: %{train} --repeat 5 --target gpu-sim --stats %t.five.json
// RUN: cat %t.two.json %t.five.json | FileCheck %s

// CHECK: "copies": [[#COPIES:]],
// CHECK: "copies": [[#COPIES + 3]],

graph.def @training {
  graph.placeholder @x : tensor<3xf32>
  graph.constant @start = dense<0.25> : tensor<100x3xf32>
  graph.constant @zeros = dense<0.0> : tensor<100xf32>
  graph.constant @zero = dense<0.0> : tensor<f32>
  graph.constant @never = dense<0> : tensor<i32>
  graph.constant @one = dense<1> : tensor<i32>
  graph.constant @empty = dense<> : tensor<2x0xf32>
  graph.variable @w : tensor<100x3xf32> = @start
  graph.variable @b : tensor<100xf32> = @zeros
  graph.variable @total : tensor<f32> = @zero
  graph.variable @hits : tensor<i32> = @never
  graph.variable @steps : tensor<i32> = @never
  graph.variable @none : tensor<2x0xf32> = @empty
  graph.initializer @init

  graph.stage @layer(%i) -> f32 {
    %b = graph.at @b[%i] : f32
    graph.yield %b : f32
  }
  graph.update @terms of @layer(%i) over (%k = 0 to 3) {
    %w = graph.at @w[%i, %k] : f32
    %x = graph.at @x[%k] : f32
    %product = arith.mulf %w, %x : f32
    %old = graph.at @layer[%i] : f32
    %new = arith.addf %old, %product : f32
    graph.store %new into [%i] : f32
  }
  graph.stage @squares() -> f32 {
    %zero = arith.constant 0.0 : f32
    graph.yield %zero : f32
  }
  graph.update @add of @squares() over (%i = 0 to 100) {
    %y = graph.at @layer[%i] : f32
    %square = arith.mulf %y, %y : f32
    %rate = arith.constant 0.03125 : f32
    %scaled = arith.mulf %square, %rate : f32
    %old = graph.at @squares[] : f32
    %new = arith.addf %old, %scaled : f32
    graph.store %new into [] : f32
  }
  graph.realize @loss = @squares[] : tensor<f32>
  graph.stage @is_low() -> i32 {
    %loss = graph.at @loss[] : f32
    %limit = arith.constant 1.0 : f32
    %low = arith.cmpf olt, %loss, %limit : f32
    %count = arith.extui %low : i1 to i32
    graph.yield %count : i32
  }
  graph.realize @hit = @is_low[] : tensor<i32>

  graph.gradient @dw = @loss for @w : tensor<100x3xf32>
  graph.gradient @db = @loss for @b : tensor<100xf32>
  graph.assign_sub @step_w(@w, @dw)
  graph.assign_sub @step_b(@b, @db)
  graph.assign_add @sum(@total, @loss)
  graph.assign_add @score(@hits, @hit)
  graph.assign_add @count(@steps, @one)
  graph.assign_add @nothing(@none, @empty)
  graph.group @train after [@step_w, @step_b, @sum, @count, @nothing]
}
