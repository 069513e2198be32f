// Removes the high frequencies from each row of a picture. FFTW does the
// transforms, and Weft all around them, strip by strip.
//
//   cc -shared -fPIC -I ../../include fft.c -lfftw3f -o fft.so
//   weft-run lowpass.mlir --link fft.so --feed rows=in.npy --feed keep=10 \
//     --fetch smooth=out.npy

graph.def @lowpass {
  graph.placeholder @rows : tensor<?x?xf32>
  // The number of the lowest frequencies that stay.
  graph.placeholder @keep : tensor<i32>

  // Each frequency needs its whole row.
  graph.stage @spectrum(%y, %k) -> (f32, f32) {
    %width = graph.dim @rows[1]
    %first = graph.at @rows[%y, 0] : f32
    %last = graph.at @rows[%y, %width - 1] : f32
    %re, %im = graph.extern "fft_rows"(%first to %last : f32) : f32, f32
    graph.yield %re, %im : f32, f32
  }

  // FFTW leaves the division by the width to its caller.
  graph.stage @filtered(%y, %k) -> (f32, f32) {
    %width = graph.dim @rows[1]
    %keep = graph.at @keep[] : i32
    %mirrored = arith.subi %width, %k : index
    %lower = arith.minsi %k, %mirrored : index
    %frequency = arith.index_cast %lower : index to i32
    %stays = arith.cmpi slt, %frequency, %keep : i32
    %share = arith.uitofp %stays : i1 to f32
    %count = arith.index_cast %width : index to i32
    %divisor = arith.sitofp %count : i32 to f32
    %gain = arith.divf %share, %divisor : f32
    %re, %im = graph.at @spectrum[%y, %k] : f32, f32
    %newRe = arith.mulf %re, %gain : f32
    %newIm = arith.mulf %im, %gain : f32
    graph.yield %newRe, %newIm : f32, f32
  }

  graph.stage @back(%y, %x) -> f32 {
    %width = graph.dim @rows[1]
    %re0, %im0 = graph.at @filtered[%y, 0] : f32, f32
    %re1, %im1 = graph.at @filtered[%y, %width - 1] : f32, f32
    %value = graph.extern "inverse_fft_rows"(%re0 to %re1 : f32, %im0 to %im1 : f32) : f32
    graph.yield %value : f32
  }

  graph.realize @smooth = @back[dim(@rows, 0), dim(@rows, 1)] : tensor<?x?xf32>
  graph.entry @run fetches [@smooth]
}

schedule.def @strips for @lowpass {
  schedule.stage @back {
    schedule.split y into strip, y by 16 tail guard
    schedule.parallel strip
  }
  schedule.stage @filtered {
    schedule.compute_at @back strip
    schedule.vectorize k by native
  }
  schedule.stage @spectrum { schedule.compute_at @back strip }
}
