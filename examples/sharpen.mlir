// An unsharp mask for 8-bit color images. It amplifies what a blur would remove
// from the brightness, so edges get crisper and gain no colored fringes.
//
//   weft-run examples/sharpen.mlir --feed image=in.jpg --fetch sharpened=out.png
//
// Add `--feed amount=3` for a stronger effect.

graph.def @sharpen {
  graph.placeholder @image : tensor<3x?x?xui8> estimate [3, 1080, 1920]

  // How many times the detail is added.
  graph.constant @usual_amount = dense<1.5> : tensor<f32>
  graph.placeholder @amount : tensor<f32> default @usual_amount

  // Detail up to this many levels out of 255 is noise, and is left alone.
  graph.constant @usual_threshold = dense<1.0> : tensor<f32>
  graph.placeholder @threshold : tensor<f32> default @usual_threshold

  graph.pad @extended(c, y, x) = @image edge

  graph.stage @level(%c, %y, %x) -> f32 {
    %byte = graph.at @extended[%c, %y, %x] : i8
    %level = arith.uitofp %byte : i8 to f32
    graph.yield %level : f32
  }

  graph.stage @luma(%y, %x) -> f32 {
    %wr = arith.constant 0.299 : f32
    %wg = arith.constant 0.587 : f32
    %wb = arith.constant 0.114 : f32
    %r = graph.at @level[0, %y, %x] : f32
    %g = graph.at @level[1, %y, %x] : f32
    %b = graph.at @level[2, %y, %x] : f32
    %pr = arith.mulf %r, %wr : f32
    %pg = arith.mulf %g, %wg : f32
    %pb = arith.mulf %b, %wb : f32
    %rg = arith.addf %pr, %pg : f32
    %luma = arith.addf %rg, %pb : f32
    graph.yield %luma : f32
  }

  // The binomial filter [1 6 15 20 15 6 1] / 64, which is close to a Gaussian
  // with a deviation of 1.2 pixels, down the columns and then along the rows.
  graph.stage @down(%y, %x) -> f32 {
    %w0 = arith.constant 0.3125 : f32
    %w1 = arith.constant 0.234375 : f32
    %w2 = arith.constant 0.09375 : f32
    %w3 = arith.constant 0.015625 : f32
    %center = graph.at @luma[%y, %x] : f32
    %sum0 = arith.mulf %center, %w0 : f32
    %before1 = graph.at @luma[%y - 1, %x] : f32
    %after1 = graph.at @luma[%y + 1, %x] : f32
    %pair1 = arith.addf %before1, %after1 : f32
    %term1 = arith.mulf %pair1, %w1 : f32
    %sum1 = arith.addf %sum0, %term1 : f32
    %before2 = graph.at @luma[%y - 2, %x] : f32
    %after2 = graph.at @luma[%y + 2, %x] : f32
    %pair2 = arith.addf %before2, %after2 : f32
    %term2 = arith.mulf %pair2, %w2 : f32
    %sum2 = arith.addf %sum1, %term2 : f32
    %before3 = graph.at @luma[%y - 3, %x] : f32
    %after3 = graph.at @luma[%y + 3, %x] : f32
    %pair3 = arith.addf %before3, %after3 : f32
    %term3 = arith.mulf %pair3, %w3 : f32
    %sum3 = arith.addf %sum2, %term3 : f32
    graph.yield %sum3 : f32
  }

  graph.stage @blurred(%y, %x) -> f32 {
    %w0 = arith.constant 0.3125 : f32
    %w1 = arith.constant 0.234375 : f32
    %w2 = arith.constant 0.09375 : f32
    %w3 = arith.constant 0.015625 : f32
    %center = graph.at @down[%y, %x] : f32
    %sum0 = arith.mulf %center, %w0 : f32
    %before1 = graph.at @down[%y, %x - 1] : f32
    %after1 = graph.at @down[%y, %x + 1] : f32
    %pair1 = arith.addf %before1, %after1 : f32
    %term1 = arith.mulf %pair1, %w1 : f32
    %sum1 = arith.addf %sum0, %term1 : f32
    %before2 = graph.at @down[%y, %x - 2] : f32
    %after2 = graph.at @down[%y, %x + 2] : f32
    %pair2 = arith.addf %before2, %after2 : f32
    %term2 = arith.mulf %pair2, %w2 : f32
    %sum2 = arith.addf %sum1, %term2 : f32
    %before3 = graph.at @down[%y, %x - 3] : f32
    %after3 = graph.at @down[%y, %x + 3] : f32
    %pair3 = arith.addf %before3, %after3 : f32
    %term3 = arith.mulf %pair3, %w3 : f32
    %sum3 = arith.addf %sum2, %term3 : f32
    graph.yield %sum3 : f32
  }

  graph.stage @boost(%y, %x) -> f32 {
    %luma = graph.at @luma[%y, %x] : f32
    %blurred = graph.at @blurred[%y, %x] : f32
    %detail = arith.subf %luma, %blurred : f32
    %high = graph.at @threshold[] : f32
    %low = arith.negf %high : f32
    %capped = arith.minnumf %detail, %high fastmath<nnan> : f32
    %noise = arith.maxnumf %capped, %low fastmath<nnan> : f32
    %signal = arith.subf %detail, %noise : f32
    %amount = graph.at @amount[] : f32
    %boost = arith.mulf %signal, %amount : f32
    graph.yield %boost : f32
  }

  graph.stage @sharp(%c, %y, %x) -> i8 {
    %byte = graph.at @image[%c, %y, %x] : i8
    %level = arith.uitofp %byte : i8 to f32
    %boost = graph.at @boost[%y, %x] : f32
    %sum = arith.addf %level, %boost : f32
    %rounded = math.roundeven %sum : f32
    // In Weft this conversion saturates, here at 0 and 255.
    %sharp = arith.fptoui %rounded : f32 to i8
    graph.yield %sharp : i8
  }

  graph.realize @sharpened = @sharp[3, dim(@image, 1), dim(@image, 2)]
      : tensor<3x?x?xui8>
  graph.entry @run fetches [@sharpened]
}

// Threads take strips of 64 rows. Going down its strip, each computes one new
// row of every stage for one row of the result, and keeps only the last seven
// rows of @luma, so that all it stores stays in its cache.
schedule.def @hand for @sharpen {
  schedule.stage @sharp {
    schedule.split y into strip, row by 64
    schedule.reorder strip, row, c, x
    schedule.parallel strip
    schedule.vectorize x by 16
  }
  schedule.stage @luma {
    schedule.store_at @sharp strip
    schedule.compute_at @sharp row
    schedule.vectorize x by native
  }
  schedule.stage @down {
    schedule.store_at @sharp strip
    schedule.compute_at @sharp row
    schedule.vectorize x by native
  }
  schedule.stage @boost {
    schedule.store_at @sharp strip
    schedule.compute_at @sharp row
    schedule.vectorize x by native
  }
}

// For --target cuda or gpu-sim. Each block keeps its luma in shared memory.
schedule.def @gpu for @sharpen {
  schedule.stage @sharp {
    schedule.tile y, x into yo, xo, yi, xi by 16, 32
    schedule.reorder yo, xo, yi, xi, c
    schedule.gpu_blocks yo, xo
    schedule.gpu_threads yi, xi
    schedule.unroll c
  }
  schedule.stage @luma {
    schedule.compute_at @sharp xo
    schedule.split y into yi, y by 2
    schedule.reorder yi, x, y
    schedule.gpu_threads yi, x
  }
  schedule.stage @down {
    schedule.compute_at @sharp xo
    schedule.gpu_threads y, x
  }
  schedule.stage @boost {
    schedule.compute_at @sharp xi
  }
}
