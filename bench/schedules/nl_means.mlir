// One offset at a time goes over a tile that fits the first cache. Wide vectors
// hide the latency of the exp.
schedule.def @tuned for @nl_means {
  schedule.stage @clean {
    schedule.reorder y, x, c
    schedule.unroll c
    schedule.tile y, x into yo, xo, y, x by 16, 64
    schedule.parallel yo
    schedule.vectorize x by native
  }
  schedule.stage @sums {
    schedule.compute_at @clean xo
    schedule.bound c = 0 to 4
    schedule.reorder y, x, c
    schedule.unroll c
    schedule.vectorize x by native
  }
  schedule.stage @gather {
    schedule.reorder v, u, y, x, c
    schedule.unroll c
    schedule.vectorize x by 64
  }
  schedule.stage @edge {
    schedule.compute_at @clean xo
    schedule.vectorize x by native
  }
  schedule.stage @gap {
    schedule.compute_at @gather u
    schedule.vectorize x by native tail round_up
  }
  schedule.stage @tall {
    schedule.compute_at @gather u
    schedule.split y into y, yu by 4
    schedule.reorder y, x, yu
    schedule.unroll yu
    schedule.vectorize x by native tail round_up
  }
}
