graph.def @tensors {
  graph.placeholder @cube : tensor<?x?x?xi16>
  graph.stage @corner() -> i16 {
    %v = graph.at @cube[0, 0, 0] : i16
    graph.yield %v : i16
  }
  graph.realize @first = @corner[] : tensor<i16>

  graph.placeholder @flags : tensor<?xi1>
  graph.stage @not(%x) -> i1 {
    %true = arith.constant true
    %v = graph.at @flags[%x] : i1
    %r = arith.xori %v, %true : i1
    graph.yield %r : i1
  }
  graph.realize @flipped = @not[dim(@flags, 0)] : tensor<?xi1>

  graph.placeholder @half : tensor<f16>
  graph.stage @convert() -> bf16 {
    %v = graph.at @half[] : f16
    %wide = arith.extf %v : f16 to f32
    %r = arith.truncf %wide : f32 to bf16
    graph.yield %r : bf16
  }
  graph.realize @brain = @convert[] : tensor<bf16>

  graph.placeholder @byte : tensor<ui8>
}
