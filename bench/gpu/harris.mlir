// For bench/graphs/harris.mlir. A block shares its gray pixels, and each thread
// keeps the gradients around its 4 by 4 scores in registers.
schedule.def @gpu for @harris {
  schedule.stage @score {
    schedule.tile y, x into yo, xo, y, x by 32, 128
    schedule.tile y, x into yt, xt, y, x by 4, 4
    schedule.gpu_blocks yo, xo
    schedule.gpu_threads yt, xt
    schedule.unroll y
    schedule.vectorize x
  }
  schedule.stage @gray {
    schedule.compute_at @score xo
    schedule.tile y, x into yt, xt, y, x by 6, 4
    schedule.gpu_threads yt, xt
    schedule.unroll y
    schedule.vectorize x
  }
  schedule.stage @dx {
    schedule.compute_at @score xt
    schedule.unroll y
    schedule.unroll x
  }
  schedule.stage @dy {
    schedule.compute_at @score xt
    schedule.unroll y
    schedule.unroll x
  }
}
