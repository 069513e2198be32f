// What the benchmark would need NumPy for.
graph.def @support {
  graph.placeholder @count : tensor<i64>
  graph.placeholder @seed : tensor<i64>
  // The range of floats.
  graph.placeholder @least : tensor<f32>
  graph.placeholder @width : tensor<f32>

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
  graph.stage @real(%i) -> f32 {
    %hash = graph.at @hash[%i] : i64
    %whole = arith.uitofp %hash : i64 to f32
    %scale = arith.constant 65536.0 : f32
    %unit = arith.divf %whole, %scale : f32
    %width = graph.at @width[] : f32
    %least = graph.at @least[] : f32
    %stretched = arith.mulf %unit, %width : f32
    %shifted = arith.addf %stretched, %least : f32
    graph.yield %shifted : f32
  }
  graph.stage @half(%i) -> f16 {
    %real = graph.at @real[%i] : f32
    %narrow = arith.truncf %real : f32 to f16
    graph.yield %narrow : f16
  }
  graph.stage @brain(%i) -> bf16 {
    %real = graph.at @real[%i] : f32
    %narrow = arith.truncf %real : f32 to bf16
    graph.yield %narrow : bf16
  }
  graph.realize @signed = @byte[value(@count)] : tensor<?xi8>
  graph.realize @halves = @half[value(@count)] : tensor<?xf16>
  graph.realize @brains = @brain[value(@count)] : tensor<?xbf16>
  graph.realize @bytes = @byte[value(@count)] : tensor<?xui8>
  graph.realize @shorts = @short[value(@count)] : tensor<?xui16>
  graph.realize @reals = @real[value(@count)] : tensor<?xf32>
  graph.entry @fill_ui8 fetches [@bytes]
  graph.entry @fill_ui16 fetches [@shorts]
  graph.entry @fill_f32 fetches [@reals]
  graph.entry @fill_i8 fetches [@signed]
  graph.entry @fill_f16 fetches [@halves]
  graph.entry @fill_bf16 fetches [@brains]
}
