// Failures that only the feeds decide.

graph.def @errors {
  graph.placeholder @input : tensor<?xi32>
  graph.placeholder @n : tensor<i64>
  graph.placeholder @start : tensor<i64>
  graph.stage @f(%x) -> i32 {
    %0 = graph.at @input[%x + 1] : i32
    graph.yield %0 : i32
  }
  graph.realize @shifted = @f[dim(@input, 0)] : tensor<?xi32>
  graph.stage @ramp(%x) -> i32 {
    %0 = arith.index_cast %x : index to i32
    graph.yield %0 : i32
  }
  graph.realize @three = @ramp[value(@n)] : tensor<3xi32>
  graph.realize @long = @ramp[value(@n)] : tensor<?xi32>
  graph.stage @wide(%x) -> i64 {
    %0 = arith.index_cast %x : index to i64
    graph.yield %0 : i64
  }
  graph.stage @far(%x) -> i64 {
    %0 = graph.at @start[] : i64
    %1 = arith.index_cast %0 : i64 to index
    %2 = graph.at @wide[%x + %1 * 4] : i64
    graph.yield %2 : i64
  }
  graph.realize @distant = @far[2] : tensor<2xi64>
  graph.stage @window(%x) -> i32 {
    %0 = arith.index_cast %x : index to i32
    graph.yield %0 : i32
  }
  graph.stage @sum(%x) -> i32 {
    %0 = arith.constant 0 : i32
    graph.yield %0 : i32
  }
  graph.update @add of @sum(%x) over (%k = 0 to value(@n)) {
    %0 = graph.at @sum[%x] : i32
    %1 = graph.at @window[%x + %k] : i32
    %2 = arith.addi %0, %1 : i32
    graph.store %2 into [%x] : i32
  }
  graph.realize @sums = @sum[4] : tensor<4xi32>
}

schedule.def @bounded for @errors {
  schedule.stage @window {
    schedule.compute_root
    schedule.bound x = 0 to 6
  }
}

schedule.def @folded for @errors {
  schedule.stage @window {
    schedule.store_root
    schedule.compute_at @add x
    schedule.fold_storage x by 3
  }
}

// DEFINE: %{fail} = not weft-run %s --check-memory

// RUN: %{fail} --schedule none --feed 'input=[1, 2]' --fetch shifted 2>&1 \
// RUN:   | FileCheck %s --check-prefix=OUTSIDE
// OUTSIDE: errors.mlir:{{[0-9:]+}} error: 'input' is read out of bounds: 'f' needs the region [1 to 3], but it has [0 to 2]
// OUTSIDE: note: realize a smaller window, or read this tensor through a 'graph.pad'

// An empty region needs nothing.
// RUN: weft-run %s --schedule none --feed 'input=[]' --fetch shifted \
// RUN:   | FileCheck %s --check-prefix=EMPTY
// EMPTY: shifted : tensor<0xi32> = []

// RUN: %{fail} --schedule none --feed n=4 --fetch three 2>&1 | FileCheck %s \
// RUN:   --check-prefix=MISFIT
// MISFIT: error: 'three' gets the shape [4], which does not fit tensor<3xi32>

// RUN: %{fail} --schedule none --feed n=100000000000000 --fetch long 2>&1 \
// RUN:   | FileCheck %s --check-prefix=LONG
// LONG: error: the shape [100000000000000] of 'long' is too large: no extent may exceed 2^44

// RUN: %{fail} --schedule none --feed n=9223372036854775807 --fetch long 2>&1 \
// RUN:   | FileCheck %s --check-prefix=EXTENT
// EXTENT: error: the extents of 'long' overflow: they must stay within 2^60 of zero

// RUN: %{fail} --schedule none --feed start=4611686018427387904 \
// RUN:   --fetch distant 2>&1 | FileCheck %s --check-prefix=FAR
// FAR: error: the coordinates of '{{far|wide}}' overflow

// Both promises hold for windows of 3, and neither for windows of 4.
// RUN: weft-run %s --schedule bounded --feed n=3 --fetch sums | FileCheck %s \
// RUN:   --check-prefix=KEPT
// RUN: weft-run %s --schedule folded --feed n=3 --fetch sums | FileCheck %s \
// RUN:   --check-prefix=KEPT
// KEPT: sums : tensor<4xi32> = [3, 6, 9, 12]
// RUN: %{fail} --schedule bounded --feed n=4 --fetch sums 2>&1 | FileCheck %s \
// RUN:   --check-prefix=BOUND
// BOUND: error: this 'bound' limits 'x' of 'window' to [0 to 6], but it must cover [0 to 7]
// RUN: %{fail} --schedule folded --feed n=4 --fetch sums 2>&1 | FileCheck %s \
// RUN:   --check-prefix=FOLD
// FOLD: error: 'fold_storage x by 3' is too small: 'window' keeps 4 values live there
