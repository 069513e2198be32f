// A single-precision matrix product, large enough to fill a GPU.
graph.def @matmul fastmath<contract> {
  graph.placeholder @a : tensor<4096x4096xf32>
  graph.placeholder @b : tensor<4096x4096xf32>
  graph.stage @dot(%i, %j) -> f32 {
    %zero = arith.constant 0.0 : f32
    graph.yield %zero : f32
  }
  graph.update @terms of @dot(%i, %j) over (%k = 0 to 4096) {
    %partial = graph.at @dot[%i, %j] : f32
    %a = graph.at @a[%i, %k] : f32
    %b = graph.at @b[%k, %j] : f32
    %term = arith.mulf %a, %b : f32
    %sum = arith.addf %partial, %term : f32
    graph.store %sum into [%i, %j] : f32
  }
  graph.stage @product(%i, %j) -> f32 {
    %dot = graph.at @dot[%i, %j] : f32
    graph.yield %dot : f32
  }
  graph.realize @out = @product[4096, 4096] : tensor<4096x4096xf32>
  graph.entry @run fetches [@out]
}

// A block computes 128 by 128 sums from slabs of both operands in shared memory.
// A thread holds four squares of 4 by 4, 64 apart, so that the threads of a warp
// read neighbouring vectors.
schedule.def @gpu for @matmul {
  schedule.stage @product {
    schedule.tile i, j into io, jo, i, j by 128, 128
    schedule.tile i, j into ih, jh, i, j by 64, 64
    schedule.tile i, j into it, jt, i, j by 4, 4
    schedule.reorder it, jt, ih, i, jh, j
    schedule.gpu_blocks io, jo
    schedule.gpu_threads it, jt
    schedule.unroll ih
    schedule.unroll i
    schedule.unroll jh
    schedule.vectorize j
  }
  schedule.stage @dot {
    schedule.compute_at @product jo
    schedule.store_in registers
    schedule.tile i, j into ih, jh, i, j by 64, 64
    schedule.tile i, j into it, jt, i, j by 4, 4
    schedule.reorder it, jt, ih, i, jh, j
    schedule.gpu_threads it, jt
    schedule.unroll ih
    schedule.unroll i
    schedule.unroll jh
    schedule.vectorize j
  }
  schedule.stage @terms {
    schedule.cache @a(i, k) as @a_slab
    schedule.cache @b(k, j) as @b_slab
    schedule.split k into ko, k by 16
    schedule.tile i, j into ih, jh, i, j by 64, 64
    schedule.tile i, j into it, jt, i, j by 4, 4
    schedule.reorder ko, it, jt, k, ih, i, jh, j
    schedule.gpu_threads it, jt
    schedule.unroll k
    schedule.unroll ih
    schedule.unroll i
    schedule.unroll jh
    schedule.vectorize j
  }
  schedule.stage @a_slab {
    schedule.compute_at @terms ko
    schedule.reorder_storage k, i
    schedule.align_storage i by 132
    schedule.tile i, k into ih, kt, it, k by 64, 4
    schedule.reorder it, kt, ih, k
    schedule.gpu_threads it, kt
    schedule.unroll ih
    schedule.vectorize k
  }
  schedule.stage @b_slab {
    schedule.compute_at @terms ko
    schedule.tile k, j into kh, jt, kt, j by 8, 4
    schedule.reorder kt, jt, kh, j
    schedule.gpu_threads kt, jt
    schedule.unroll kh
    schedule.vectorize j
  }
}
