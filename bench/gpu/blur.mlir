// For bench/graphs/blur.mlir. Each thread blurs 4 rows of 8 pixels in registers.
schedule.def @gpu for @blur {
  schedule.stage @cols {
    schedule.tile y, x into yo, xo, y, x by 16, 512
    schedule.tile y, x into yt, xt, y, x by 4, 8
    schedule.gpu_blocks yo, xo
    schedule.gpu_threads yt, xt
    schedule.unroll y
    schedule.vectorize x
  }
  schedule.stage @rows {
    schedule.compute_at @cols xt
    schedule.unroll y
    schedule.vectorize x
  }
}
