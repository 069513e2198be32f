// A product of bytes, on tensor cores.
graph.def @matmul_i8 {
  graph.placeholder @a : tensor<4096x4096xi8>
  graph.placeholder @b : tensor<4096x4096xi8>
  graph.stage @dot(%i, %j) -> i32 {
    %zero = arith.constant 0 : i32
    graph.yield %zero : i32
  }
  graph.update @terms of @dot(%i, %j) over (%k = 0 to 4096) {
    %partial = graph.at @dot[%i, %j] : i32
    %a = graph.at @a[%i, %k] : i8
    %b = graph.at @b[%j, %k] : i8
    %left = arith.extsi %a : i8 to i32
    %right = arith.extsi %b : i8 to i32
    %term = arith.muli %left, %right : i32
    %sum = arith.addi %partial, %term : i32
    graph.store %sum into [%i, %j] : i32
  }
  graph.stage @product(%i, %j) -> i32 {
    %dot = graph.at @dot[%i, %j] : i32
    graph.yield %dot : i32
  }
  graph.realize @out = @product[4096, 4096] : tensor<4096x4096xi32>
  graph.entry @run fetches [@out]
}

// All three are laid out alike, so the sums stay in the threads' registers.
schedule.def @gpu for @matmul_i8 {
  schedule.stage @product {
    schedule.tile i, j into io, jo, i, j by 128, 128
    schedule.gpu_blocks io, jo
    schedule.tensor_cores i, j
  }
  schedule.stage @dot {
    schedule.compute_at @product jo
    schedule.store_in registers
    schedule.tensor_cores i, j
  }
  schedule.stage @terms {
    schedule.split k into ko, k by 64
    schedule.reorder ko, i, j, k
    schedule.tensor_cores i, j, k
  }
}
