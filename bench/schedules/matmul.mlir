// Twenty-four accumulators: 6 rows by 64 columns, against a packed panel of @b.
schedule.def @tuned for @matmul {
  schedule.stage @product {
    schedule.tile j, i into jo, io, j, i by 64, 6
    schedule.reorder i, j
    schedule.parallel jo
    schedule.vectorize j by native
    schedule.unroll j
    schedule.unroll i
  }
  schedule.stage @packed {
    schedule.compute_at @product jo
    schedule.vectorize j by 16
    schedule.unroll j
  }
  schedule.stage @dot {
    schedule.compute_at @product io
    schedule.vectorize j by native
    schedule.unroll j
    schedule.unroll i
  }
  schedule.stage @terms {
    schedule.reorder k, i, j
    schedule.vectorize j by native
    schedule.unroll j
    schedule.unroll i
    schedule.unroll k by 4
  }
}
