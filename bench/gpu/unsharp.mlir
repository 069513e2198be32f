// For bench/graphs/unsharp.mlir. A block shares its gray pixels and their
// vertical blur.
schedule.def @gpu for @unsharp {
  schedule.stage @sharp {
    schedule.tile y, x into yo, xo, y, x by 26, 128
    schedule.tile y, x into yt, xt, y, x by 2, 4
    schedule.reorder yo, xo, yt, xt, y, c, x
    schedule.gpu_blocks yo, xo
    schedule.gpu_threads yt, xt
    schedule.unroll y
    schedule.unroll c
    schedule.vectorize x
  }
  schedule.stage @gray {
    schedule.compute_at @sharp xo
    schedule.split y into yt, y by 11
    schedule.reorder yt, x, y
    schedule.gpu_threads yt, x
    schedule.unroll y
  }
  schedule.stage @down {
    schedule.compute_at @sharp xo
    schedule.split y into yt, y by 9
    schedule.reorder yt, x, y
    schedule.gpu_threads yt, x
    schedule.unroll y
  }
}
