schedule.def @fast for @differences {
  schedule.stage @step {
    schedule.parallel y
    schedule.vectorize x by 4
  }
  schedule.stage @square {
    schedule.compute_at @step y
  }
}
