// `auto` plans for the feeds' own sizes. It plans anew only for far other ones.
// RUN: weft-run %s --feed n=64 --fetch ramp=%t.small.npy \
// RUN:   --then --feed n=70 --fetch ramp=%t.similar.npy \
// RUN:   --then --feed n=500000 --fetch ramp=%t.large.npy
// RUN: weft-run %s --explain --feed in=%t.small.npy --fetch out=/dev/null \
// RUN:   --then --feed in=%t.similar.npy --fetch out=/dev/null \
// RUN:   --then --feed in=%t.large.npy --fetch out=/dev/null 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=parallel --implicit-check-not=estimate \
// RUN:     --implicit-check-not="compute grown"
// CHECK: compute grown
// CHECK: compute grown
// CHECK-NEXT: parallel
graph.def @g {
  graph.placeholder @n : tensor<i32>
  graph.stage @ones(%x) -> f32 {
    %one = arith.constant 1.0 : f32
    graph.yield %one : f32
  }
  graph.realize @ramp = @ones[value(@n)] : tensor<?xf32>

  graph.placeholder @in : tensor<?xf32>
  graph.stage @grown(%x) -> f32 {
    %value = graph.at @in[%x] : f32
    %exp = math.exp %value : f32
    graph.yield %exp : f32
  }
  graph.realize @out = @grown[dim(@in, 0)] : tensor<?xf32>
}
