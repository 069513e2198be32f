// A chain of the accesses that have a fast path, on noise, summed to one number.
graph.def @patterns {
  graph.constant @default_width = dense<203> : tensor<i32>
  graph.placeholder @width : tensor<i32> default @default_width
  graph.stage @noise(%y, %x) -> i16 {
    %row = arith.index_cast %y : index to i32
    %column = arith.index_cast %x : index to i32
    %c13 = arith.constant 13 : i32
    %prime = arith.constant 1103515245 : i32
    %0 = arith.muli %row, %prime : i32
    %1 = arith.addi %0, %column : i32
    %2 = arith.muli %1, %1 : i32
    %3 = arith.muli %2, %prime : i32
    %4 = arith.shrui %3, %c13 : i32
    %5 = arith.trunci %4 : i32 to i16
    graph.yield %5 : i16
  }
  graph.realize @image = @noise[37, value(@width)] : tensor<37x?xi16>
  graph.pad @edge(y, x) = @image edge
  graph.pad @mirror(y, x) = @image reflect

  graph.stage @separable(%y, %x) -> i16 {
    %c3 = arith.constant 3 : i16
    %a = graph.at @edge[%y, %x - 1] : i16
    %b = graph.at @edge[%y, %x] : i16
    %c = graph.at @edge[%y, %x + 2] : i16
    %d = graph.at @edge[%y + 1, %x - 1] : i16
    %e = graph.at @edge[%y + 1, %x] : i16
    %f = graph.at @edge[%y + 1, %x + 2] : i16
    %0 = arith.subi %a, %b : i16
    %1 = arith.addi %0, %c : i16
    %2 = arith.subi %d, %e : i16
    %3 = arith.addi %2, %f : i16
    %4 = arith.muli %3, %c3 : i16
    %5 = arith.addi %1, %4 : i16
    %mirrored = graph.at @mirror[%y, %x - 5] : i16
    %6 = arith.xori %5, %mirrored : i16
    graph.yield %6 : i16
  }

  graph.stage @bytes(%i) -> i8 {
    %0 = graph.at @noise[1, %i] : i16
    %1 = arith.trunci %0 : i16 to i8
    graph.yield %1 : i8
  }
  graph.stage @words(%i) -> i32 {
    %0 = graph.at @noise[2, %i] : i16
    %1 = arith.extsi %0 : i16 to i32
    graph.yield %1 : i32
  }
  graph.stage @reals(%i) -> f64 {
    %0 = graph.at @noise[3, %i] : i16
    %1 = arith.sitofp %0 : i16 to f64
    graph.yield %1 : f64
  }
  graph.stage @looked_up(%k, %y, %x) -> i32 {
    %0 = graph.at @separable[%y + %k, (%x - 3) floordiv 2] : i16
    %1 = arith.trunci %0 : i16 to i8
    %2 = arith.index_castui %1 : i8 to index
    %byte = graph.at @bytes[%2] : i8
    %3 = arith.index_castui %byte : i8 to index
    %word = graph.at @words[%3] : i32
    %real = graph.at @reals[%2 mod 21] : f64
    %4 = arith.fptosi %real : f64 to i32
    %5 = arith.addi %word, %4 : i32
    graph.yield %5 : i32
  }
  graph.stage @picked(%y, %x) -> i32 {
    %0 = graph.at @noise[%y, %x] : i16
    %1 = arith.index_cast %0 : i16 to index
    %2 = graph.at @looked_up[%1 mod 5, %y, %x] : i32
    graph.yield %2 : i32
  }
  graph.stage @turned(%y, %x) -> i32 {
    %0 = graph.at @picked[%x, %y] : i32
    graph.yield %0 : i32
  }
  graph.stage @channels(%y, %x, %c) -> i32 {
    %0 = graph.at @turned[%y + %c, %x] : i32
    graph.yield %0 : i32
  }

  graph.stage @hash() -> i32 {
    %0 = arith.constant 0 : i32
    graph.yield %0 : i32
  }
  graph.update @mix of @hash() over (%y = 0 to value(@width), %x = 0 to 37, %c = 0 to 3) {
    %c31 = arith.constant 31 : i32
    %0 = graph.at @hash[] : i32
    %1 = graph.at @channels[%y, %x, %c] : i32
    %2 = arith.muli %0, %c31 : i32
    %3 = arith.addi %2, %1 : i32
    graph.store %3 into [] : i32
  }
  graph.realize @out = @hash[] : tensor<i32>
  graph.entry @run feeds [@width] fetches [@out]
}

schedule.def @fast for @patterns {
  schedule.stage @separable {
    schedule.compute_root
    schedule.vectorize x by native
  }
  schedule.stage @bytes { schedule.compute_root }
  schedule.stage @words { schedule.compute_root }
  schedule.stage @reals { schedule.compute_root }
  schedule.stage @looked_up {
    schedule.compute_root
    schedule.vectorize x by 32
  }
  schedule.stage @picked {
    schedule.compute_root
    schedule.vectorize x by 16
  }
  schedule.stage @turned {
    schedule.compute_root
    schedule.tile y, x into yo, xo, yi, xi by 16, 16
    schedule.vectorize yi
    schedule.vectorize xi
  }
  schedule.stage @channels {
    schedule.compute_root
    schedule.bound c = 0 to 3
    schedule.unroll c
    schedule.vectorize x by 8
  }
}
