// Each step adds `x` to `v`, and then the new `v` and 100 to `w`.
graph.def @train {
  graph.placeholder @x : tensor<2x3xi32>
  graph.constant @ones = dense<1> : tensor<2x3xi32>
  graph.constant @hundreds = dense<100> : tensor<2x3xi32>
  graph.variable @v : tensor<2x3xi32> = @ones
  graph.variable @w : tensor<2x3xi32> = @ones
  graph.initializer @init
  graph.stage @next_v(%y, %x) -> i32 {
    %l = graph.at @v[%y, %x] : i32
    %r = graph.at @x[%y, %x] : i32
    %s = arith.addi %l, %r : i32
    graph.yield %s : i32
  }
  graph.realize @new_v = @next_v[2, 3] : tensor<2x3xi32>
  graph.assign @set_v(@v, @new_v)
  graph.stage @raised(%y, %x) -> i32 {
    %l = graph.at @w[%y, %x] : i32
    %r = graph.at @hundreds[%y, %x] : i32
    %s = arith.addi %l, %r : i32
    graph.yield %s : i32
  }
  graph.stage @next_w(%y, %x) -> i32 {
    %l = graph.at @raised[%y, %x] : i32
    %r = graph.at @set_v[%y, %x] : i32
    %s = arith.addi %l, %r : i32
    graph.yield %s : i32
  }
  graph.realize @new_w = @next_w[2, 3] : tensor<2x3xi32>
  graph.assign @set_w(@w, @new_w)
  graph.group @both after [@set_v, @set_w]

  graph.entry @start fetches [@init]
  graph.entry @step fetches [@both]
  graph.entry @step_and_fetch fetches [@set_w]
  graph.entry @look fetches [@v]
}

schedule.def @gpu for @train {
  schedule.stage @next_v {
    schedule.split x into xo, xi by 32 tail guard
    schedule.gpu_blocks y, xo
    schedule.gpu_threads xi
  }
  schedule.stage @next_w {
    schedule.split x into xo, xi by 32 tail guard
    schedule.gpu_blocks y, xo
    schedule.gpu_threads xi
  }
}
