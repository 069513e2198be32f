// What the benchmark would need NumPy for.
graph.def @support {
  graph.placeholder @count : tensor<i64>
  graph.placeholder @seed : tensor<i64>

  // Sixteen well-mixed bits.
  graph.stage @hash(%i) -> i64 {
    %position = arith.index_cast %i : index to i64
    %seed = graph.at @seed[] : i64
    %start = arith.addi %position, %seed : i64
    %golden = arith.constant 0x9E3779B97F4A7C15 : i64
    %spread = arith.muli %start, %golden : i64
    %c30 = arith.constant 30 : i64
    %high = arith.shrui %spread, %c30 : i64
    %mixed = arith.xori %spread, %high : i64
    %odd = arith.constant 0xBF58476D1CE4E5B9 : i64
    %again = arith.muli %mixed, %odd : i64
    %c48 = arith.constant 48 : i64
    %top = arith.shrui %again, %c48 : i64
    graph.yield %top : i64
  }
  graph.stage @integer(%i) -> i16 {
    %hash = graph.at @hash[%i] : i64
    %c2 = arith.constant 2 : i64
    %small = arith.shrui %hash, %c2 : i64
    %narrow = arith.trunci %small : i64 to i16
    graph.yield %narrow : i16
  }
  // From 0.5 to 1.5, so that no ratio of them is ill-conditioned.
  graph.stage @real(%i) -> f32 {
    %hash = graph.at @hash[%i] : i64
    %whole = arith.uitofp %hash : i64 to f32
    %scale = arith.constant 65536.0 : f32
    %unit = arith.divf %whole, %scale : f32
    %half = arith.constant 0.5 : f32
    %shifted = arith.addf %unit, %half : f32
    graph.yield %shifted : f32
  }
  graph.realize @integers = @integer[value(@count)] : tensor<?xui16>
  graph.realize @reals = @real[value(@count)] : tensor<?xf32>
  graph.entry @fill_ui16 fetches [@integers]
  graph.entry @fill_f32 fetches [@reals]

  // The largest difference over the largest expected value. NaN spreads.
  graph.placeholder @actual : tensor<?xf32>
  graph.placeholder @expected : tensor<?xf32>
  graph.stage @largest() -> (f32, f32) {
    %zero = arith.constant 0.0 : f32
    graph.yield %zero, %zero : f32, f32
  }
  graph.update @scan of @largest() over (%i = 0 to dim(@expected, 0)) {
    %error, %size = graph.at @largest[] : f32, f32
    %actual = graph.at @actual[%i] : f32
    %expected = graph.at @expected[%i] : f32
    %difference = arith.subf %actual, %expected : f32
    %distance = math.absf %difference : f32
    %magnitude = math.absf %expected : f32
    %next_error = arith.maximumf %error, %distance : f32
    %next_size = arith.maximumf %size, %magnitude : f32
    graph.store %next_error, %next_size into [] : f32, f32
  }
  graph.stage @ratio() -> f32 {
    %error, %size = graph.at @largest[] : f32, f32
    %ratio = arith.divf %error, %size : f32
    graph.yield %ratio : f32
  }
  graph.realize @error = @ratio[] : tensor<f32>
  graph.entry @compare fetches [@error]
}

// No threads, so that the bundle needs no OpenMP runtime.
schedule.def @serial for @support {}
