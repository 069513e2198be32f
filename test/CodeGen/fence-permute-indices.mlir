// The adjoint of the second read permutes a clamped row, of which two lanes
// count. Without the fence, LLVM gives both the first element.
// RUN: weft-compile %s --triple x86_64-linux-gnu --cpu x86-64-v4 --opt-level 0 -o %t.s
// RUN: FileCheck %s --check-prefix=ASM < %t.s
// RUN: weft-run %s --opt-level 0 --feed 'in=[[1.0, 2.0]]' --feed rows=7 --entry run \
// RUN:   | FileCheck %s
// ASM: {{vperm(q|pd)}}
// CHECK: slope : tensor<1x2xf64> = {{\[}}[0.0, 0.0]]
graph.def @g {
  graph.placeholder @in : tensor<?x?xf64>
  graph.pad @wrapped(y, x) = @in wrap
  graph.placeholder @rows : tensor<i32>
  graph.stage @difference(%y, %x) -> f64 {
    %0 = graph.at @wrapped[%y * -2, %x] : f64
    %1 = graph.at @wrapped[%y * -2, %x - 2] : f64
    %2 = arith.subf %0, %1 : f64
    graph.yield %2 : f64
  }
  graph.realize @all = @difference[value(@rows), 4] : tensor<?x4xf64>
  graph.stage @corner(%y, %x) -> f64 {
    %0 = graph.at @all[%y, %x] : f64
    graph.yield %0 : f64
  }
  graph.realize @out = @corner[1, 3] : tensor<?x3xf64>
  graph.stage @one(%y, %x) -> f64 {
    %0 = arith.constant 1.0e+00 : f64
    graph.yield %0 : f64
  }
  graph.realize @ones = @one[1, dim(@out, 1)] : tensor<?x3xf64>
  graph.gradient @slope = @out for @in cotangent @ones or_zero : tensor<?x?xf64>
  graph.entry @run fetches [@slope]
}

schedule.def @vectors for @g {
  schedule.stage @"in/grad/border/sum" { schedule.vectorize d1 }
  schedule.stage @"all/grad" { schedule.compute_root }
}
