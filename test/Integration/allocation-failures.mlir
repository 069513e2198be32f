// Storage that is too large fails the run, and what was allocated before it is
// freed: --check-memory would report a leak as a second error.

// DEFINE: %{fail} = not weft-run %s --threads 3 --check-memory --fetch out
// DEFINE: %{check} = FileCheck %s --implicit-check-not=error:

// 2^50 bytes exceed the address space, and 2^82 overflow.
// RUN: %{fail} --schedule none --feed n=16777215 2>&1 | %{check} -DN=16777216
// RUN: %{fail} --schedule none --feed n=1099511627775 2>&1 | %{check} \
// RUN:   -DN=1099511627776
// RUN: %{fail} --schedule threads --feed n=16777215 2>&1 | %{check} \
// RUN:   -DN=16777216
// RUN: %{fail} --schedule threads --feed n=1099511627775 2>&1 | %{check} \
// RUN:   -DN=1099511627776
// CHECK: error: cannot allocate 'huge' with the shape {{\[}}[[N]], [[N]]]: it is too large for the memory

// RUN: weft-run %s --schedule threads --check-memory --feed n=5 --fetch out \
// RUN:   | FileCheck %s --check-prefix=FITS
// FITS: out : tensor<4xi64> = [25, 26, 27, 28]

graph.def @corners {
  graph.placeholder @n : tensor<i64>
  graph.stage @small(%x) -> i64 {
    %0 = arith.index_cast %x : index to i64
    graph.yield %0 : i64
  }
  graph.stage @huge(%y, %x) -> i64 {
    %0 = arith.index_cast %y : index to i64
    %1 = arith.index_cast %x : index to i64
    %2 = arith.muli %0, %1 : i64
    graph.yield %2 : i64
  }
  graph.stage @g(%x) -> i64 {
    %0 = graph.at @small[%x] : i64
    %1 = graph.at @huge[0, 0] : i64
    %2 = arith.addi %0, %1 : i64
    %3 = graph.at @n[] : i64
    %4 = arith.index_cast %3 : i64 to index
    %5 = graph.at @huge[%4, %4] : i64
    %6 = arith.addi %2, %5 : i64
    graph.yield %6 : i64
  }
  graph.realize @out = @g[4] : tensor<4xi64>
}

schedule.def @threads for @corners {
  schedule.stage @g {
    schedule.parallel x
  }
  schedule.stage @small {
    schedule.compute_at @g x
    schedule.store_in heap
  }
  schedule.stage @huge {
    schedule.compute_at @g x
  }
}
