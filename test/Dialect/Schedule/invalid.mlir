// RUN: weft-opt %s --split-input-file --verify-diagnostics

// expected-error @below {{the schedule name 'none' is reserved}}
schedule.def @none for @g {
}

// -----

// expected-error @below {{the schedule name 'auto' is reserved}}
schedule.def @auto for @g {
}

// -----

schedule.def @twice for @g {
  // expected-note @below {{the first is here}}
  schedule.stage @f {
  }
  // expected-error @below {{the schedule 'twice' has two blocks for 'f'}}
  schedule.stage @f {
  }
}

// -----

schedule.def @stranger for @g {
  schedule.stage @f {
    // expected-error @below {{a schedule cannot hold 'arith.constant'}}
    %v = arith.constant 0.0 : f32
  }
}

// -----

schedule.def @zero_factor for @g {
  schedule.stage @f {
    // expected-error @below {{expected a factor: an integer from 1 to 1073741824, or 'native'}}
    schedule.split x into xo, xi by 0
  }
}

// -----

schedule.def @huge_factor for @g {
  schedule.stage @f {
    // expected-error @below {{expected a factor: an integer from 1 to 1073741824, or 'native'}}
    schedule.vectorize x by 1073741825
  }
}

// -----

schedule.def @missing_loop for @g {
  schedule.stage @f {
    schedule.parallel
    // expected-error @below {{expected a loop name before 'schedule.unroll'}}
    schedule.unroll x
  }
}

// -----

schedule.def @same_halves for @g {
  schedule.stage @f {
    // expected-error @below {{the loop 'a' is named twice}}
    schedule.split x into a, a by 2
  }
}

// -----

schedule.def @fuse_itself for @g {
  schedule.stage @f {
    // expected-error @below {{the loop 'x' is named twice}}
    schedule.fuse x, x into t
  }
}

// -----

schedule.def @reorder_twice for @g {
  schedule.stage @f {
    // expected-error @below {{the loop 'x' is named twice}}
    schedule.reorder x, y, x
  }
}

// -----

schedule.def @cache_twice for @g {
  schedule.stage @f {
    // expected-error @below {{the loop 'x' is named twice}}
    schedule.cache @in(x, x) as @tile
  }
}

// -----

schedule.def @reorder_nothing for @g {
  schedule.stage @f {
    // expected-error @below {{expected at least one loop}}
    "schedule.reorder"() <{loops = []}> : () -> ()
  }
}

// -----

schedule.def @tile_counts for @g {
  schedule.stage @f {
    // expected-error @below {{expected 4 and 2, but got 4 and 1}}
    schedule.tile y, x into yo, xo, yi, xi by 8
  }
}

// -----

schedule.def @lone_tail for @g {
  schedule.stage @f {
    // expected-error @below {{a tail needs a split; add 'by' and a factor}}
    schedule.vectorize x tail guard
  }
}

// -----

schedule.def @four_dimensions for @g {
  schedule.stage @f {
    // expected-error @below {{a GPU has 3 dimensions, but this names 4 loops}}
    schedule.gpu_blocks a, b, c, d
  }
}

// -----

schedule.def @distance for @g {
  schedule.stage @f {
    // expected-error @below {{the distance must be from 1 to 1073741824, but is -1}}
    schedule.prefetch @in at y by -1
  }
}

// -----

schedule.def @comparison for @g {
  schedule.stage @f {
    // expected-error @below {{expected '==', '<>' (not equal), '<', '<=', '>' or '>='}}
    schedule.specialize value(@p) = 1
  }
}

// -----

schedule.def @no_condition for @g {
  schedule.stage @f {
    // expected-error @below {{a specialization needs a condition}}
    "schedule.specialize"() <{conditions = []}> ({
    ^bb0:
    }) : () -> ()
  }
}

// -----

schedule.def @specialized_placement for @g {
  schedule.stage @f {
    schedule.specialize value(@p) == 1 {
      // expected-error @below {{expects parent op 'schedule.stage'}}
      schedule.compute_root
    }
  }
}
