// The remapping curve is inlined, as an exp costs less than a gather. Each level
// of the pyramid keeps its eight planes row by row.
schedule.def @tuned for @local_laplacian {
  schedule.stage @color {
    schedule.reorder y, x, c
    schedule.unroll c
    schedule.split y into yo, yi by 128
    schedule.parallel yo
    schedule.vectorize x by 16
  }
  schedule.stage @gray {
    schedule.compute_root
    schedule.parallel y by 32
    schedule.vectorize x by native
  }
  schedule.stage @curved0_rows {
    schedule.store_at @curved1 yo
    schedule.compute_at @curved1 yi
    schedule.vectorize x by 32
  }
  schedule.stage @guide1 {
    schedule.compute_root
    schedule.vectorize x by native
    schedule.parallel y by 16
  }
  schedule.stage @curved1 {
    schedule.compute_root
    schedule.reorder_storage y, k, x
    schedule.reorder y, k
    schedule.split y into yo, yi by 64
    schedule.parallel yo
    schedule.vectorize x by native
  }
  schedule.stage @curved1_y {
    schedule.compute_at @curved1 k
    schedule.vectorize x by native
  }
  schedule.stage @result1 {
    schedule.store_at @color yo
    schedule.compute_at @color yi
    schedule.vectorize x by native
  }
  schedule.stage @guide2 {
    schedule.compute_root
    schedule.vectorize x by native
    schedule.parallel y by 16
  }
  schedule.stage @curved2 {
    schedule.compute_root
    schedule.reorder_storage y, k, x
    schedule.reorder y, k
    schedule.split y into yo, yi by 64
    schedule.parallel yo
    schedule.vectorize x by native
  }
  schedule.stage @curved2_y {
    schedule.compute_at @curved2 k
    schedule.vectorize x by native
  }
  schedule.stage @result2 {
    schedule.store_at @color yo
    schedule.compute_at @color yi
    schedule.vectorize x by native
  }
  schedule.stage @guide3 {
    schedule.compute_root
    schedule.vectorize x by native
    schedule.parallel y by 16
  }
  schedule.stage @curved3 {
    schedule.compute_root
    schedule.reorder_storage y, k, x
    schedule.reorder y, k
    schedule.split y into yo, yi by 8
    schedule.parallel yo
    schedule.vectorize x by native
  }
  schedule.stage @curved3_y {
    schedule.compute_at @curved3 k
    schedule.vectorize x by native
  }
  schedule.stage @result3 {
    schedule.compute_root
    schedule.vectorize x by native
    schedule.parallel y by 16
  }
  schedule.stage @guide4 {
    schedule.compute_root
    schedule.vectorize x by native
    schedule.parallel y by 16
  }
  schedule.stage @curved4 {
    schedule.compute_root
    schedule.reorder_storage y, k, x
    schedule.reorder y, k
    schedule.split y into yo, yi by 8
    schedule.parallel yo
    schedule.vectorize x by native
  }
  schedule.stage @curved4_y {
    schedule.compute_at @curved4 k
    schedule.vectorize x by native
  }
  schedule.stage @result4 {
    schedule.compute_root
    schedule.vectorize x by native
    schedule.parallel y by 16
  }
  schedule.stage @guide5 {
    schedule.compute_root
    schedule.vectorize x by native
  }
  schedule.stage @curved5 {
    schedule.compute_root
    schedule.reorder_storage y, k, x
    schedule.reorder y, k
    schedule.split y into yo, yi by 8
    schedule.parallel yo
    schedule.vectorize x by native
  }
  schedule.stage @curved5_y {
    schedule.compute_at @curved5 k
    schedule.vectorize x by native
  }
  schedule.stage @result5 {
    schedule.compute_root
    schedule.vectorize x by native
  }
  schedule.stage @guide6 {
    schedule.compute_root
    schedule.vectorize x by native
  }
  schedule.stage @curved6 {
    schedule.compute_root
    schedule.reorder_storage y, k, x
    schedule.reorder y, k
    schedule.split y into yo, yi by 8
    schedule.parallel yo
    schedule.vectorize x by native
  }
  schedule.stage @curved6_y {
    schedule.compute_at @curved6 k
    schedule.vectorize x by native
  }
  schedule.stage @result6 {
    schedule.compute_root
    schedule.vectorize x by native
  }
  schedule.stage @guide7 {
    schedule.compute_root
    schedule.vectorize x by native
  }
  schedule.stage @curved7 {
    schedule.compute_root
    schedule.reorder_storage y, k, x
    schedule.reorder y, k
    schedule.split y into yo, yi by 8
    schedule.parallel yo
    schedule.vectorize x by native
  }
  schedule.stage @curved7_y {
    schedule.compute_at @curved7 k
    schedule.vectorize x by native
  }
  schedule.stage @result7 {
    schedule.compute_root
    schedule.vectorize x by native
  }
}
