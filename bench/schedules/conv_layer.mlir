// Twenty accumulators: 5 pixels by 64 channels. One parallel loop covers all tiles.
schedule.def @tuned for @conv_layer {
  schedule.stage @relu {
    schedule.split c into co, ci by 64
    schedule.split x into xo, xi by 5
    schedule.reorder co, n, y, xo, xi, ci
    schedule.vectorize ci by native
    schedule.unroll ci
    schedule.unroll xi
    schedule.fuse n, y into t
    schedule.fuse co, t into t
    schedule.parallel t
  }
  schedule.stage @conv {
    schedule.compute_at @relu xo
    schedule.vectorize c by native
    schedule.unroll c
    schedule.unroll x
  }
  schedule.stage @taps {
    schedule.reorder n, ry, rx, k, y, x, c
    schedule.vectorize c by native
    schedule.unroll c
    schedule.unroll x
    schedule.unroll k by 4
  }
}
