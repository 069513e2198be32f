// Four rows are counted at once, so that equal neighbours do not wait for each other.
schedule.def @tuned for @equalize {
  schedule.stage @even {
    schedule.reorder y, x, c
    schedule.unroll c
    schedule.parallel y by 8
    schedule.vectorize x by 32
  }
  schedule.stage @rows {
    schedule.compute_root
    schedule.vectorize b by native
    schedule.parallel y by 4
  }
  schedule.stage @row {
    schedule.compute_at @rows y
    schedule.vectorize b by native
  }
  schedule.stage @count {
    schedule.reorder r, y
    schedule.unroll y
  }
  schedule.stage @bins {
    schedule.compute_at @rows y
    schedule.vectorize x by 64
  }
  schedule.stage @histogram {
    schedule.compute_root
    schedule.vectorize b by native
  }
  schedule.stage @merge {
    schedule.reorder r, b
    schedule.vectorize b by native
    schedule.unroll b
  }
}
