// Gradients through computes, calls and variables.

// DEFINE: %{train} = weft-run %s --graph train --feed 'x=[[1, 2], [3, -4]]' --entry step \
// DEFINE:   --then --feed 'x=[[1, 2], [3, -4]]' --entry step
// RUN: %{train} | FileCheck %s --check-prefix=TRAIN
// RUN: %{train} --schedule none | FileCheck %s --check-prefix=TRAIN
// RUN: %{train} --target gpu-sim | FileCheck %s --check-prefix=TRAIN
// TRAIN: loss : tensor<f32> = 9.0
// TRAIN: slope : tensor<2xf32> = [6.0, 12.0]
// TRAIN: loss : tensor<f32> = 841.0
// TRAIN: slope : tensor<2xf32> = [174.0, -232.0]
graph.def @energy {
  graph.placeholder @x : tensor<2x2xf32>
  graph.placeholder @w : tensor<2xf32>
  graph.compute @sum(%x = @x : tensor<2x2xf32>, %w = @w : tensor<2xf32>) -> tensor<f32> {
    %zeros = arith.constant dense<0.0> : tensor<2xf32>
    %zero = arith.constant dense<0.0> : tensor<f32>
    %y = linalg.matvec ins(%x, %w : tensor<2x2xf32>, tensor<2xf32>) outs(%zeros : tensor<2xf32>) -> tensor<2xf32>
    %relu = arith.maximumf %y, %zeros : tensor<2xf32>
    %dot = linalg.dot ins(%relu, %relu : tensor<2xf32>, tensor<2xf32>) outs(%zero : tensor<f32>) -> tensor<f32>
    graph.yield %dot : tensor<f32>
  }
}

graph.def @train {
  graph.placeholder @x : tensor<2x2xf32>
  graph.variable @w : tensor<2xf32> {graph.preset = dense<1.0> : tensor<2xf32>}
  graph.call @loss = @energy(@x = @x, @w = @w) -> (@sum : tensor<f32>)
  graph.gradient @slope = @loss for @w : tensor<2xf32>
  graph.assign_sub @descend(@w, @slope)
  graph.group @done after [@descend]
  graph.entry @step fetches [@loss, @slope, @done]
}

// RUN: weft-run %s --graph ops --feed 'x=[-2, 0.5, 1, 4]' --feed 'c=[1, 1, 1, 1]' | FileCheck %s --check-prefix=OPS
// OPS: d : tensor<4xf64> = [12.0, 1.75, 4.0, 48.0]
// RUN: not weft-run %s --graph ops --feed 'x=[1, 2]' --feed 'c=[1]' 2>&1 | FileCheck %s --check-prefix=SHAPE
// SHAPE: the cotangent needs the shape of 'out', but dimension 0 has 1 elements, and not 2
graph.def @ops {
  graph.placeholder @x : tensor<?xf64>
  graph.placeholder @c : tensor<?xf64>
  graph.stage @f(%i) -> f64 {
    %v = graph.at @x[%i] : f64
    %low = arith.constant 0.0 : f64
    %high = arith.constant 1.0 : f64
    %three = arith.constant 3 : i32
    %inside = math.clampf %v to [%low, %high] : f64
    %cube = math.fpowi %v, %three : f64, i32
    %sum = arith.addf %inside, %cube : f64
    graph.yield %sum : f64
  }
  graph.realize @out = @f[dim(@x, 0)] : tensor<?xf64>
  graph.gradient @d = @out for @x cotangent @c : tensor<?xf64>
  graph.entry @run fetches [@d]
}

// Without optimization, a selected scalar is still read with its own width.
// RUN: weft-run %s --graph selected --schedule none --opt-level 0 --check-memory --feed x=2 --feed c=3 \
// RUN:   | FileCheck %s --check-prefix=SELECTED
// SELECTED: d : tensor<f64> = 3.0
graph.def @selected {
  graph.placeholder @x : tensor<f64>
  graph.placeholder @c : tensor<f64>
  graph.stage @f() -> f64 {
    %v = graph.at @x[] : f64
    %one = arith.constant 1.0 : f64
    %differs = arith.cmpf une, %v, %one : f64
    %chosen = arith.select %differs, %v, %one : f64
    graph.yield %chosen : f64
  }
  graph.realize @out = @f[] : tensor<f64>
  graph.gradient @d = @out for @x cotangent @c : tensor<f64>
  graph.entry @run fetches [@d]
}
