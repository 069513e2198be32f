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
  graph.stage @short(%i) -> i16 {
    %hash = graph.at @hash[%i] : i64
    %c2 = arith.constant 2 : i64
    %small = arith.shrui %hash, %c2 : i64
    %narrow = arith.trunci %small : i64 to i16
    graph.yield %narrow : i16
  }
  graph.stage @byte(%i) -> i8 {
    %hash = graph.at @hash[%i] : i64
    %narrow = arith.trunci %hash : i64 to i8
    graph.yield %narrow : i8
  }
  // From 0.25 to 0.75, so that no ratio of them is ill-conditioned.
  graph.stage @real(%i) -> f32 {
    %hash = graph.at @hash[%i] : i64
    %whole = arith.uitofp %hash : i64 to f32
    %scale = arith.constant 131072.0 : f32
    %unit = arith.divf %whole, %scale : f32
    %quarter = arith.constant 0.25 : f32
    %shifted = arith.addf %unit, %quarter : f32
    graph.yield %shifted : f32
  }
  graph.realize @bytes = @byte[value(@count)] : tensor<?xui8>
  graph.realize @shorts = @short[value(@count)] : tensor<?xui16>
  graph.realize @reals = @real[value(@count)] : tensor<?xf32>
  graph.entry @fill_ui8 fetches [@bytes]
  graph.entry @fill_ui16 fetches [@shorts]
  graph.entry @fill_f32 fetches [@reals]
}
