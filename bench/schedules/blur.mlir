// Long strips, so that few rows are computed twice.
schedule.def @tuned for @blur {
  schedule.stage @cols {
    schedule.split y into yo, yi by 128
    schedule.parallel yo
    schedule.vectorize x by native
  }
  schedule.stage @rows {
    schedule.store_at @cols yo
    schedule.compute_at @cols yi
    schedule.vectorize x by native
  }
}
