// A session's later runs find their storage mapped already. Fresh, the 64 runs would
// fault in 64,000 pages.
// UNSUPPORTED: sanitizers
// RUN: %python %S/Inputs/count_faults.py 20000 \
// RUN:   weft-run %s --schedule none --fetch out=%t.npy --repeat 64
graph.def @g {
  graph.stage @first(%x) -> i64 {
    %x64 = arith.index_cast %x : index to i64
    graph.yield %x64 : i64
  }
  graph.stage @second(%x) -> f64 {
    %value = graph.at @first[%x] : i64
    %float = arith.sitofp %value : i64 to f64
    graph.yield %float : f64
  }
  graph.stage @ends(%x) -> f64 {
    %value = graph.at @second[%x * 250000] : f64
    graph.yield %value : f64
  }
  graph.realize @out = @ends[2] : tensor<2xf64>
}
