// Only the luminance is stored. The gradients are inlined: their shifted copies
// become shuffles, which cost less than a round trip through the cache.
schedule.def @tuned for @harris {
  schedule.stage @score {
    schedule.split y into yo, yi by 128
    schedule.parallel yo
    schedule.vectorize x by native
  }
  schedule.stage @gray {
    schedule.store_at @score yo
    schedule.compute_at @score yi
    schedule.vectorize x by native
  }
}
