graph.def @sums {
  graph.placeholder @a : tensor<?x?xi32>
  graph.placeholder @b : tensor<?x?xi32>
  graph.stage @first(%y, %x) -> i32 {
    %l = graph.at @a[%y, %x] : i32
    %r = graph.at @b[%y, %x] : i32
    %s = arith.addi %l, %r : i32
    graph.yield %s : i32
  }
  graph.stage @second(%y, %x) -> i32 {
    %l = graph.at @first[%y, %x] : i32
    %r = graph.at @a[%y, %x] : i32
    %s = arith.addi %l, %r : i32
    graph.yield %s : i32
  }
  graph.stage @on_cpu(%y, %x) -> i32 {
    %l = graph.at @first[%y, %x] : i32
    %r = graph.at @b[%y, %x] : i32
    %s = arith.addi %l, %r : i32
    graph.yield %s : i32
  }
  graph.stage @third(%y, %x) -> i32 {
    %l = graph.at @on_cpu[%y, %x] : i32
    %r = graph.at @a[%y, %x] : i32
    %s = arith.addi %l, %r : i32
    graph.yield %s : i32
  }

  // 2a + b, by two kernels.
  graph.realize @pure = @second[dim(@a, 0), dim(@a, 1)] : tensor<?x?xi32>
  graph.entry @kernels fetches [@pure]

  // 2a + 2b, with the CPU in between.
  graph.realize @mix = @third[dim(@a, 0), dim(@a, 1)] : tensor<?x?xi32>
  graph.entry @mixed fetches [@mix]

  // 4a + b, by four kernels.
  graph.stage @thrice(%y, %x) -> i32 {
    %l = graph.at @pure[%y, %x] : i32
    %r = graph.at @a[%y, %x] : i32
    %s = arith.addi %l, %r : i32
    graph.yield %s : i32
  }
  graph.stage @fourfold(%y, %x) -> i32 {
    %l = graph.at @thrice[%y, %x] : i32
    %r = graph.at @a[%y, %x] : i32
    %s = arith.addi %l, %r : i32
    graph.yield %s : i32
  }
  graph.realize @long = @fourfold[dim(@a, 0), dim(@a, 1)] : tensor<?x?xi32>
  graph.entry @chain fetches [@long]

  // No kernel, and a shape that depends on the elements of a feed.
  graph.placeholder @count : tensor<i32>
  graph.stage @iota(%x) -> i32 {
    %v = arith.index_cast %x : index to i32
    graph.yield %v : i32
  }
  graph.realize @counted = @iota[value(@count)] : tensor<?xi32>
  graph.entry @plain fetches [@counted]
}

schedule.def @gpu for @sums {
  schedule.stage @first {
    schedule.compute_root
    schedule.split x into xo, xi by 32 tail guard
    schedule.gpu_blocks y, xo
    schedule.gpu_threads xi
  }
  schedule.stage @second {
    schedule.split x into xo, xi by 32 tail guard
    schedule.gpu_blocks y, xo
    schedule.gpu_threads xi
  }
  schedule.stage @thrice {
    schedule.compute_root
    schedule.gpu_blocks y, x
  }
  schedule.stage @fourfold {
    schedule.gpu_blocks y, x
  }
  schedule.stage @on_cpu {
    schedule.compute_root
  }
  schedule.stage @third {
    schedule.split x into xo, xi by 32 tail guard
    schedule.gpu_blocks y, xo
    schedule.gpu_threads xi
  }
}
