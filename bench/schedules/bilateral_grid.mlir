// The grid slides down each strip, and never exists whole. The splat runs along
// x, across cells. @blur_y keeps z innermost, so that the slice looks its values
// up in registers.
schedule.def @tuned for @bilateral_grid {
  schedule.stage @smooth {
    schedule.split y into yo, yi by 256
    schedule.split yi into yi, yu by 8
    schedule.parallel yo
    schedule.vectorize x by 16
  }
  schedule.stage @blur_y {
    schedule.store_at @smooth yo
    schedule.compute_at @smooth yi
    schedule.reorder_storage c, y, x, z
    schedule.reorder y, c, z, x
    schedule.vectorize x by native
  }
  schedule.stage @blur_x {
    schedule.store_at @smooth yo
    schedule.compute_at @smooth yi
    schedule.reorder_storage y, c, z, x
    schedule.reorder y, c, z, x
    schedule.vectorize x by native
  }
  schedule.stage @blur_z {
    schedule.compute_at @blur_x y
    schedule.vectorize x by native
  }
  schedule.stage @grid {
    schedule.compute_at @blur_x y
    schedule.vectorize x by native
  }
  schedule.stage @splat {
    schedule.reorder y, ry, rx, x, c
    schedule.vectorize x by native
    schedule.unroll c
  }
}
