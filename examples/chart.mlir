// Draws a test chart, a little out of focus: a star of spokes, rings that get
// finer outwards, and bars of color.
//
//   weft-run examples/chart.mlir --fetch chart=chart.png

graph.def @test_chart {
  // Polar coordinates around the origin: the angle, and the squared radius.
  graph.stage @polar(%y, %x) -> (f32, f32) {
    %iy = arith.index_cast %y : index to i32
    %ix = arith.index_cast %x : index to i32
    %fy = arith.sitofp %iy : i32 to f32
    %fx = arith.sitofp %ix : i32 to f32
    %angle = math.atan2 %fy, %fx : f32
    %yy = arith.mulf %fy, %fy : f32
    %xx = arith.mulf %fx, %fx : f32
    %square = arith.addf %yy, %xx : f32
    graph.yield %angle, %square : f32, f32
  }

  // The two patterns, each from -1 to 1 inside a disc and 0 outside it.
  graph.stage @discs(%y, %x) -> (f32, f32) {
    %angle, %square = graph.at @polar[%y, %x] : f32, f32
    %zero = arith.constant 0.0 : f32
    %one = arith.constant 1.0 : f32
    %spokes = arith.constant 48.0 : f32
    %chirp = arith.constant 0.002 : f32
    %limit = arith.constant 160000.0 : f32
    %turn = arith.mulf %angle, %spokes : f32
    %wave = math.sin %turn : f32
    %spoke = math.copysign %one, %wave : f32
    %phase = arith.mulf %square, %chirp : f32
    %ring = math.cos %phase : f32
    %inside = arith.cmpf olt, %square, %limit : f32
    %star = arith.select %inside, %spoke, %zero : f32
    %rings = arith.select %inside, %ring, %zero : f32
    graph.yield %star, %rings : f32, f32
  }

  graph.constant @bar_colors = dense<[[1.0, 1.0, -1.0, -1.0, 1.0, 1.0, -1.0, -1.0],
                                      [1.0, 1.0, 1.0, 1.0, -1.0, -1.0, -1.0, -1.0],
                                      [1.0, -1.0, 1.0, -1.0, 1.0, -1.0, 1.0, -1.0]]>
      : tensor<3x8xf32>

  graph.stage @pattern(%c, %y, %x) -> f32 {
    %star, %unused0 = graph.at @discs[%y - 450, %x - 480] : f32, f32
    %unused1, %rings = graph.at @discs[%y - 450, %x - 1440] : f32, f32
    %both = arith.addf %star, %rings : f32
    %bar = graph.at @bar_colors[%c, (%x floordiv 120) mod 8] : f32
    %top_of_bars = arith.constant 900 : index
    %in_bars = arith.cmpi sge, %y, %top_of_bars : index
    %value = arith.select %in_bars, %bar, %both : f32
    graph.yield %value : f32
  }

  // The mean of each 3 x 3 square, scaled to leave room above and below.
  graph.stage @rows(%c, %y, %x) -> f32 {
    %left = graph.at @pattern[%c, %y, %x - 1] : f32
    %middle = graph.at @pattern[%c, %y, %x] : f32
    %right = graph.at @pattern[%c, %y, %x + 1] : f32
    %two = arith.addf %left, %middle : f32
    %three = arith.addf %two, %right : f32
    graph.yield %three : f32
  }

  graph.stage @soft(%c, %y, %x) -> f32 {
    %above = graph.at @rows[%c, %y - 1, %x] : f32
    %middle = graph.at @rows[%c, %y, %x] : f32
    %below = graph.at @rows[%c, %y + 1, %x] : f32
    %two = arith.addf %above, %middle : f32
    %three = arith.addf %two, %below : f32
    %scale = arith.constant 0.035 : f32
    %gray = arith.constant 0.5 : f32
    %offset = arith.mulf %three, %scale : f32
    %level = arith.addf %offset, %gray : f32
    graph.yield %level : f32
  }

  graph.realize @chart = @soft[3, 1080, 1920] : tensor<3x1080x1920xf32>
  graph.entry @draw fetches [@chart]
}
