// Strips of 64 columns, whose four vectors hide the latency of the recurrence.
schedule.def @tuned for @iir_blur {
  schedule.stage @turned0 {
    schedule.compute_root
    schedule.tile y, x into yo, xo, y, x by 64, 16
    schedule.split y into y, yi by 16
    schedule.vectorize yi
    schedule.vectorize x
    schedule.fuse c, yo into t
    schedule.parallel t
  }
  schedule.stage @scan0 {
    schedule.compute_at @turned0 t
    schedule.vectorize x by native
    schedule.unroll x
  }
  schedule.stage @down0 {
    schedule.reorder r, x
    schedule.vectorize x by native
    schedule.unroll x
  }
  schedule.stage @up0 {
    schedule.reorder r, x
    schedule.vectorize x by native
    schedule.unroll x
  }
  schedule.stage @turned1 {
    schedule.compute_root
    schedule.tile y, x into yo, xo, y, x by 64, 16
    schedule.split y into y, yi by 16
    schedule.vectorize yi
    schedule.vectorize x
    schedule.fuse c, yo into t
    schedule.parallel t
  }
  schedule.stage @scan1 {
    schedule.compute_at @turned1 t
    schedule.vectorize x by native
    schedule.unroll x
  }
  schedule.stage @down1 {
    schedule.reorder r, x
    schedule.vectorize x by native
    schedule.unroll x
  }
  schedule.stage @up1 {
    schedule.reorder r, x
    schedule.vectorize x by native
    schedule.unroll x
  }
}
