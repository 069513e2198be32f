// Both sizes of tile overhang here, and read nothing beyond the input. The sums
// are of 45 terms below 1.

// DEFINE: %{run} = weft-run %s --check-memory --feed phase=0.5 --fetch verdict --schedule
// RUN: %{run} small | FileCheck %s
// RUN: %{run} large | FileCheck %s
// RUN: %{run} none | FileCheck %s --check-prefix=SAME

// A kept schedule brings the directive along.
// RUN: weft-compile %s --schedule large -o %t.mlir
// RUN: %{run} kept %t.mlir | FileCheck %s

// Whether the results differ at all, and by more than 1e-5.
// CHECK: = [true, false]
// SAME: = [false, false]
graph.def @g {
  graph.placeholder @phase : tensor<f32>
  graph.stage @noise(%i) -> f32 {
    %phase = graph.at @phase[] : f32
    %whole = arith.index_cast %i : index to i32
    %real = arith.sitofp %whole : i32 to f32
    %angle = arith.addf %real, %phase : f32
    %value = math.sin %angle : f32
    graph.yield %value : f32
  }
  graph.stage @pixel(%c, %y, %x) -> f32 {
    %value = graph.at @noise[%c * 1000 + %y * 50 + %x * 2] : f32
    graph.yield %value : f32
  }
  graph.realize @image = @pixel[5, 9, 13] : tensor<5x9x13xf32>
  graph.stage @filter(%f, %c, %i, %j) -> f32 {
    %value = graph.at @noise[%f * 700 + %c * 90 + %i * 11 + %j * 4] : f32
    graph.yield %value : f32
  }
  graph.stage @direct(%f, %y, %x) -> f32 {
    %bias = graph.at @image[%f mod 5, 0, 0] : f32
    graph.yield %bias : f32
  }
  graph.update @direct_terms of @direct(%f, %y, %x)
      over (%c = 0 to 5, %i = 0 to 3, %j = 0 to 3) {
    %old = graph.at @direct[%f, %y, %x] : f32
    %a = graph.at @image[%c, %y + %i, %x + %j] : f32
    %w = graph.at @filter[%f, %c, %i, %j] : f32
    %product = arith.mulf %w, %a : f32
    %new = arith.addf %product, %old fastmath<reassoc> : f32
    graph.store %new into [%f, %y, %x] : f32
  }
  graph.stage @fast(%f, %y, %x) -> f32 {
    %bias = graph.at @image[%f mod 5, 0, 0] : f32
    graph.yield %bias : f32
  }
  graph.update @fast_terms of @fast(%f, %y, %x)
      over (%c = 0 to 5, %i = 0 to 3, %j = 0 to 3) {
    %old = graph.at @fast[%f, %y, %x] : f32
    %a = graph.at @image[%c, %y + %i, %x + %j] : f32
    %w = graph.at @filter[%f, %c, %i, %j] : f32
    %product = arith.mulf %w, %a : f32
    %new = arith.addf %product, %old fastmath<reassoc> : f32
    graph.store %new into [%f, %y, %x] : f32
  }
  graph.constant @limits = dense<[0.0, 1.0e-5]> : tensor<2xf32>
  graph.stage @differs(%k) -> i1 {
    %false = arith.constant false
    graph.yield %false : i1
  }
  graph.update @compare of @differs(%k) over (%f = 0 to 6, %y = 0 to 7, %x = 0 to 11) {
    %old = graph.at @differs[%k] : i1
    %expected = graph.at @direct[%f, %y, %x] : f32
    %actual = graph.at @fast[%f, %y, %x] : f32
    %limit = graph.at @limits[%k] : f32
    %error = arith.subf %actual, %expected : f32
    %size = math.absf %error : f32
    %here = arith.cmpf ugt, %size, %limit : f32
    %new = arith.ori %old, %here : i1
    graph.store %new into [%k] : i1
  }
  graph.realize @verdict = @differs[2] : tensor<2xi1>
  graph.entry @run fetches [@verdict]
}

schedule.def @small for @g {
  schedule.winograd @fast_terms by 2
  schedule.stage @fast_tiles {
    schedule.compute_root
    schedule.unroll b
  }
}

schedule.def @large for @g {
  schedule.winograd @fast_terms by 4
  schedule.auto
}
