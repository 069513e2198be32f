// Two passes of sixteen stages, each sliding over whole rows.
schedule.def @tuned for @stencil_chain {
  schedule.stage @edge {
    schedule.store_at @s16 t
    schedule.compute_at @s16 yi
    schedule.vectorize x by native
  }
  schedule.stage @s1 {
    schedule.store_at @s16 t
    schedule.compute_at @s16 yi
    schedule.vectorize x by native tail round_up
  }
  schedule.stage @s2 {
    schedule.store_at @s16 t
    schedule.compute_at @s16 yi
    schedule.vectorize x by native tail round_up
  }
  schedule.stage @s3 {
    schedule.store_at @s16 t
    schedule.compute_at @s16 yi
    schedule.vectorize x by native tail round_up
  }
  schedule.stage @s4 {
    schedule.store_at @s16 t
    schedule.compute_at @s16 yi
    schedule.vectorize x by native tail round_up
  }
  schedule.stage @s5 {
    schedule.store_at @s16 t
    schedule.compute_at @s16 yi
    schedule.vectorize x by native tail round_up
  }
  schedule.stage @s6 {
    schedule.store_at @s16 t
    schedule.compute_at @s16 yi
    schedule.vectorize x by native tail round_up
  }
  schedule.stage @s7 {
    schedule.store_at @s16 t
    schedule.compute_at @s16 yi
    schedule.vectorize x by native tail round_up
  }
  schedule.stage @s8 {
    schedule.store_at @s16 t
    schedule.compute_at @s16 yi
    schedule.vectorize x by native tail round_up
  }
  schedule.stage @s9 {
    schedule.store_at @s16 t
    schedule.compute_at @s16 yi
    schedule.vectorize x by native tail round_up
  }
  schedule.stage @s10 {
    schedule.store_at @s16 t
    schedule.compute_at @s16 yi
    schedule.vectorize x by native tail round_up
  }
  schedule.stage @s11 {
    schedule.store_at @s16 t
    schedule.compute_at @s16 yi
    schedule.vectorize x by native tail round_up
  }
  schedule.stage @s12 {
    schedule.store_at @s16 t
    schedule.compute_at @s16 yi
    schedule.vectorize x by native tail round_up
  }
  schedule.stage @s13 {
    schedule.store_at @s16 t
    schedule.compute_at @s16 yi
    schedule.vectorize x by native tail round_up
  }
  schedule.stage @s14 {
    schedule.store_at @s16 t
    schedule.compute_at @s16 yi
    schedule.vectorize x by native tail round_up
  }
  schedule.stage @s15 {
    schedule.store_at @s16 t
    schedule.compute_at @s16 yi
    schedule.vectorize x by native tail round_up
  }
  schedule.stage @s16 {
    schedule.compute_root
    schedule.tile y, x into yo, xo, y, x by 1344, 2048
    schedule.fuse yo, xo into t
    schedule.parallel t
    schedule.split y into yi, yu by 1
    schedule.reorder x, yu
    schedule.unroll yu
    schedule.vectorize x by native
  }
  schedule.stage @s17 {
    schedule.store_at @s32 t
    schedule.compute_at @s32 yi
    schedule.vectorize x by native tail round_up
  }
  schedule.stage @s18 {
    schedule.store_at @s32 t
    schedule.compute_at @s32 yi
    schedule.vectorize x by native tail round_up
  }
  schedule.stage @s19 {
    schedule.store_at @s32 t
    schedule.compute_at @s32 yi
    schedule.vectorize x by native tail round_up
  }
  schedule.stage @s20 {
    schedule.store_at @s32 t
    schedule.compute_at @s32 yi
    schedule.vectorize x by native tail round_up
  }
  schedule.stage @s21 {
    schedule.store_at @s32 t
    schedule.compute_at @s32 yi
    schedule.vectorize x by native tail round_up
  }
  schedule.stage @s22 {
    schedule.store_at @s32 t
    schedule.compute_at @s32 yi
    schedule.vectorize x by native tail round_up
  }
  schedule.stage @s23 {
    schedule.store_at @s32 t
    schedule.compute_at @s32 yi
    schedule.vectorize x by native tail round_up
  }
  schedule.stage @s24 {
    schedule.store_at @s32 t
    schedule.compute_at @s32 yi
    schedule.vectorize x by native tail round_up
  }
  schedule.stage @s25 {
    schedule.store_at @s32 t
    schedule.compute_at @s32 yi
    schedule.vectorize x by native tail round_up
  }
  schedule.stage @s26 {
    schedule.store_at @s32 t
    schedule.compute_at @s32 yi
    schedule.vectorize x by native tail round_up
  }
  schedule.stage @s27 {
    schedule.store_at @s32 t
    schedule.compute_at @s32 yi
    schedule.vectorize x by native tail round_up
  }
  schedule.stage @s28 {
    schedule.store_at @s32 t
    schedule.compute_at @s32 yi
    schedule.vectorize x by native tail round_up
  }
  schedule.stage @s29 {
    schedule.store_at @s32 t
    schedule.compute_at @s32 yi
    schedule.vectorize x by native tail round_up
  }
  schedule.stage @s30 {
    schedule.store_at @s32 t
    schedule.compute_at @s32 yi
    schedule.vectorize x by native tail round_up
  }
  schedule.stage @s31 {
    schedule.store_at @s32 t
    schedule.compute_at @s32 yi
    schedule.vectorize x by native tail round_up
  }
  schedule.stage @s32 {
    schedule.compute_root
    schedule.tile y, x into yo, xo, y, x by 1344, 2048
    schedule.fuse yo, xo into t
    schedule.parallel t
    schedule.split y into yi, yu by 1
    schedule.reorder x, yu
    schedule.unroll yu
    schedule.vectorize x by native
  }
}
