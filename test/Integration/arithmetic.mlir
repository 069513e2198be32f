// The corners of arithmetic, in scalar code, in vectors, and unrolled so that
// the compiler can fold the constants.
// RUN: weft-run %s --schedule none --opt-level 0 --entry run > %t.scalar
// RUN: FileCheck %s --input-file %t.scalar
// RUN: weft-run %s --schedule none --entry run | diff %t.scalar -
// RUN: weft-run %s --schedule vector --entry run | diff %t.scalar -
// RUN: weft-run %s --schedule unrolled --entry run | diff %t.scalar -

graph.def @corners {
  graph.constant @a = dense<[7, -7, -7, -2147483648, 5, -1, 1, -8]> : tensor<8xi32>
  graph.constant @b = dense<[0, 2, -2, -1, 32, 31, -5, 33]> : tensor<8xi32>
  graph.constant @u = dense<[0x7FC00000, 1.0, 0.0, -0.0, 3.0e9, -3.0e9, -1.5, 0x7F800000]> : tensor<8xf32>
  graph.constant @v = dense<[1.0, 0x7FC00000, -0.0, 0.0, 2.0, 2.0, 2.0, 0xFF800000]> : tensor<8xf32>
  graph.constant @h = dense<[2048.0, 2050.0, 1.0, 65504.0]> : tensor<4xf16>
  graph.constant @bf = dense<[256.0, 258.0, 1.0, 0x0001]> : tensor<4xbf16>
  graph.constant @wide = dense<[2049.0000001, 2049.0, 65519.999999, 1.0e300]> : tensor<4xf64>
  graph.constant @long = dense<[1157425104234217473, 1157425104234217472, -1157425104234217473, 257]> : tensor<4xi64>
  graph.constant @edges = dense<[0xFF800000, -103.0, -0.0, 0x00000001, 1.0, 89.0, 0x7F800000, 0x7FC00000]> : tensor<8xf32>

  // CHECK: divsi_out : {{.*}} = [0, -3, 3, -2147483648, 0, 0, 0, 0]
  graph.stage @divsi(%x) -> i32 {
    %a = graph.at @a[%x] : i32
    %b = graph.at @b[%x] : i32
    %r = arith.divsi %a, %b : i32
    graph.yield %r : i32
  }
  graph.realize @divsi_out = @divsi[8] : tensor<8xi32>

  // CHECK: floordivsi_out : {{.*}} = [0, -4, 3, -2147483648, 0, -1, -1, -1]
  graph.stage @floordivsi(%x) -> i32 {
    %a = graph.at @a[%x] : i32
    %b = graph.at @b[%x] : i32
    %r = arith.floordivsi %a, %b : i32
    graph.yield %r : i32
  }
  graph.realize @floordivsi_out = @floordivsi[8] : tensor<8xi32>

  // CHECK: remui_out : {{.*}} = [0, 1, -7, -2147483648, 5, 3, 1, 29]
  graph.stage @remui(%x) -> i32 {
    %a = graph.at @a[%x] : i32
    %b = graph.at @b[%x] : i32
    %r = arith.remui %a, %b : i32
    graph.yield %r : i32
  }
  graph.realize @remui_out = @remui[8] : tensor<8xi32>

  // CHECK: shli_out : {{.*}} = [7, -28, 0, 0, 0, -2147483648, 0, 0]
  graph.stage @shli(%x) -> i32 {
    %a = graph.at @a[%x] : i32
    %b = graph.at @b[%x] : i32
    %r = arith.shli %a, %b : i32
    graph.yield %r : i32
  }
  graph.realize @shli_out = @shli[8] : tensor<8xi32>

  // CHECK: shrsi_out : {{.*}} = [7, -2, -1, -1, 0, -1, 0, -1]
  graph.stage @shrsi(%x) -> i32 {
    %a = graph.at @a[%x] : i32
    %b = graph.at @b[%x] : i32
    %r = arith.shrsi %a, %b : i32
    graph.yield %r : i32
  }
  graph.realize @shrsi_out = @shrsi[8] : tensor<8xi32>

  // CHECK: ipowi_out : {{.*}} = [1, 49, 0, 0, -2052264063, -1, 1, 0]
  graph.stage @ipowi(%x) -> i32 {
    %a = graph.at @a[%x] : i32
    %b = graph.at @b[%x] : i32
    %r = math.ipowi %a, %b : i32
    graph.yield %r : i32
  }
  graph.realize @ipowi_out = @ipowi[8] : tensor<8xi32>

  // CHECK: ctlz_out : {{.*}} = [32, 30, 0, 0, 26, 27, 0, 26]
  graph.stage @ctlz(%x) -> i32 {
    %b = graph.at @b[%x] : i32
    %r = math.ctlz %b : i32
    graph.yield %r : i32
  }
  graph.realize @ctlz_out = @ctlz[8] : tensor<8xi32>

  // CHECK: fptosi_out : {{.*}} = [0, 1, 0, 0, 2147483647, -2147483648, -1, 2147483647]
  graph.stage @fptosi(%x) -> i32 {
    %u = graph.at @u[%x] : f32
    %r = arith.fptosi %u : f32 to i32
    graph.yield %r : i32
  }
  graph.realize @fptosi_out = @fptosi[8] : tensor<8xi32>

  // CHECK: fptoui_out : {{.*}} = [0, 1, 0, 0, -1, 0, 0, -1]
  graph.stage @fptoui(%x) -> i8 {
    %u = graph.at @u[%x] : f32
    %r = arith.fptoui %u : f32 to i8
    graph.yield %r : i8
  }
  graph.realize @fptoui_out = @fptoui[8] : tensor<8xi8>

  // CHECK: maxnumf_out : {{.*}} = [1.0, 1.0, 0.0, 0.0, 3.0e+09, 2.0, 2.0, inf]
  graph.stage @maxnumf(%x) -> f32 {
    %u = graph.at @u[%x] : f32
    %v = graph.at @v[%x] : f32
    %r = arith.maxnumf %u, %v : f32
    graph.yield %r : f32
  }
  graph.realize @maxnumf_out = @maxnumf[8] : tensor<8xf32>

  // CHECK: minimumf_out : {{.*}} = [nan, nan, -0.0, -0.0, 2.0, -3.0e+09, -1.5, -inf]
  graph.stage @minimumf(%x) -> f32 {
    %u = graph.at @u[%x] : f32
    %v = graph.at @v[%x] : f32
    %r = arith.minimumf %u, %v : f32
    graph.yield %r : f32
  }
  graph.realize @minimumf_out = @minimumf[8] : tensor<8xf32>

  // With excess precision, these would all be 1.
  // CHECK: f16_steps_out : {{.*}} = [0.0, 2.0, 1.0, 0.0]
  graph.stage @f16_steps(%x) -> f16 {
    %h = graph.at @h[%x] : f16
    %one = arith.constant 1.0 : f16
    %sum = arith.addf %h, %one : f16
    %r = arith.subf %sum, %h : f16
    graph.yield %r : f16
  }
  graph.realize @f16_steps_out = @f16_steps[4] : tensor<4xf16>

  // CHECK: bf16_steps_out : {{.*}} = [0.0, 2.0, 1.0, 1.0]
  graph.stage @bf16_steps(%x) -> bf16 {
    %bf = graph.at @bf[%x] : bf16
    %one = arith.constant 1.0 : bf16
    %sum = arith.addf %bf, %one : bf16
    %r = arith.subf %sum, %bf : bf16
    graph.yield %r : bf16
  }
  graph.realize @bf16_steps_out = @bf16_steps[4] : tensor<4xbf16>

  // Rounding to f32 first would make ties of the first and the third.
  // CHECK: f64_to_f16_out : {{.*}} = [2050.0, 2048.0, 65500.0, inf]
  graph.stage @f64_to_f16(%x) -> f16 {
    %wide = graph.at @wide[%x] : f64
    %r = arith.truncf %wide : f64 to f16
    graph.yield %r : f16
  }
  graph.realize @f64_to_f16_out = @f64_to_f16[4] : tensor<4xf16>

  // The first is 2^60 + 2^52 + 1, just above a tie.
  // CHECK: i64_to_bf16_out : {{.*}} = [1.16e+18, 1.153e+18, -1.16e+18, 256.0]
  graph.stage @i64_to_bf16(%x) -> bf16 {
    %long = graph.at @long[%x] : i64
    %r = arith.sitofp %long : i64 to bf16
    graph.yield %r : bf16
  }
  graph.realize @i64_to_bf16_out = @i64_to_bf16[4] : tensor<4xbf16>

  // CHECK: exp_out : {{.*}} = [0.0, 1.0e-45, 1.0, 1.0, 2.7182817, inf, inf, nan]
  graph.stage @exp(%x) -> f32 {
    %edges = graph.at @edges[%x] : f32
    %r = math.exp %edges : f32
    graph.yield %r : f32
  }
  graph.realize @exp_out = @exp[8] : tensor<8xf32>

  // CHECK: log_out : {{.*}} = [nan, nan, -inf, -103.27893, 0.0, 4.4886365, inf, nan]
  graph.stage @log(%x) -> f32 {
    %edges = graph.at @edges[%x] : f32
    %r = math.log %edges : f32
    graph.yield %r : f32
  }
  graph.realize @log_out = @log[8] : tensor<8xf32>

  // CHECK: tanh_out : {{.*}} = [-1.0, -1.0, -0.0, 1.0e-45, 0.76159{{[0-9]*}}, 1.0, 1.0, nan]
  graph.stage @tanh(%x) -> f32 {
    %edges = graph.at @edges[%x] : f32
    %r = math.tanh %edges : f32
    graph.yield %r : f32
  }
  graph.realize @tanh_out = @tanh[8] : tensor<8xf32>

  // CHECK: atan2_out : {{.*}} = [nan, nan, 3.1415927, -0.0, 1.5707964, -1.5707964, -0.6435011, 2.3561945]
  graph.stage @atan2(%x) -> f32 {
    %u = graph.at @u[%x] : f32
    %v = graph.at @v[%x] : f32
    %r = math.atan2 %u, %v : f32
    graph.yield %r : f32
  }
  graph.realize @atan2_out = @atan2[8] : tensor<8xf32>

  graph.entry @run fetches [
    @divsi_out, @floordivsi_out, @remui_out, @shli_out, @shrsi_out, @ipowi_out,
    @ctlz_out, @fptosi_out, @fptoui_out, @maxnumf_out, @minimumf_out,
    @f16_steps_out, @bf16_steps_out, @f64_to_f16_out, @i64_to_bf16_out,
    @exp_out, @log_out, @tanh_out, @atan2_out]
}

schedule.def @vector for @corners {
  schedule.stage @divsi { schedule.vectorize x }
  schedule.stage @floordivsi { schedule.vectorize x }
  schedule.stage @remui { schedule.vectorize x }
  schedule.stage @shli { schedule.vectorize x }
  schedule.stage @shrsi { schedule.vectorize x }
  schedule.stage @ipowi { schedule.vectorize x }
  schedule.stage @ctlz { schedule.vectorize x }
  schedule.stage @fptosi { schedule.vectorize x }
  schedule.stage @fptoui { schedule.vectorize x }
  schedule.stage @maxnumf { schedule.vectorize x }
  schedule.stage @minimumf { schedule.vectorize x }
  schedule.stage @f16_steps { schedule.vectorize x }
  schedule.stage @bf16_steps { schedule.vectorize x }
  schedule.stage @f64_to_f16 { schedule.vectorize x }
  schedule.stage @i64_to_bf16 { schedule.vectorize x }
  schedule.stage @exp { schedule.vectorize x }
  schedule.stage @log { schedule.vectorize x }
  schedule.stage @tanh { schedule.vectorize x }
  schedule.stage @atan2 { schedule.vectorize x }
}

schedule.def @unrolled for @corners {
  schedule.stage @divsi { schedule.unroll x }
  schedule.stage @floordivsi { schedule.unroll x }
  schedule.stage @remui { schedule.unroll x }
  schedule.stage @shli { schedule.unroll x }
  schedule.stage @shrsi { schedule.unroll x }
  schedule.stage @ipowi { schedule.unroll x }
  schedule.stage @ctlz { schedule.unroll x }
  schedule.stage @fptosi { schedule.unroll x }
  schedule.stage @fptoui { schedule.unroll x }
  schedule.stage @maxnumf { schedule.unroll x }
  schedule.stage @minimumf { schedule.unroll x }
  schedule.stage @f16_steps { schedule.unroll x }
  schedule.stage @bf16_steps { schedule.unroll x }
  schedule.stage @f64_to_f16 { schedule.unroll x }
  schedule.stage @i64_to_bf16 { schedule.unroll x }
  schedule.stage @exp { schedule.unroll x }
  schedule.stage @log { schedule.unroll x }
  schedule.stage @tanh { schedule.unroll x }
  schedule.stage @atan2 { schedule.unroll x }
}
