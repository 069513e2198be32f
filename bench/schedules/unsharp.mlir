// All three channels are written in one pass along the row, beside their gain.
schedule.def @tuned for @unsharp {
  schedule.stage @sharp {
    schedule.reorder y, x, c
    schedule.unroll c
    schedule.split y into yo, yi by 128
    schedule.parallel yo
    schedule.vectorize x by native
  }
  schedule.stage @gray {
    schedule.store_at @sharp yo
    schedule.compute_at @sharp yi
    schedule.vectorize x by native
  }
  schedule.stage @down {
    schedule.store_at @sharp yo
    schedule.compute_at @sharp yi
    schedule.vectorize x by native
  }
}
