// A legal schedule passes without a word, and unchanged.

// RUN: weft-opt %s -o %t
// RUN: weft-opt %s --weft-check-schedule --verify-diagnostics | diff %t -

graph.def @levels {
  graph.stage @p(%y, %x) -> i32 {
    %0 = arith.index_cast %y : index to i32
    %1 = arith.index_cast %x : index to i32
    %2 = arith.addi %0, %1 : i32
    graph.yield %2 : i32
  }
  graph.stage @q(%y, %x) -> i32 {
    %0 = arith.index_cast %y : index to i32
    %1 = arith.index_cast %x : index to i32
    %2 = arith.subi %0, %1 : i32
    graph.yield %2 : i32
  }
  graph.stage @f(%y, %x) -> i32 {
    %0 = graph.at @p[%y, %x] : i32
    %1 = graph.at @q[%y + 1, %x] : i32
    %2 = arith.addi %0, %1 : i32
    graph.yield %2 : i32
  }
  graph.realize @out = @f[8, 8] : tensor<8x8xi32>
}

schedule.def @legal for @levels {
  schedule.stage @f {
    schedule.split y into y, yi by 4 tail shift
    schedule.parallel y
    schedule.cache @p(y, x) as @copy
  }
  schedule.stage @copy {
    schedule.compute_at @f yi
  }
  schedule.stage @p {
    schedule.store_at @f y
    schedule.compute_at @f yi
  }
  schedule.stage @q {
    schedule.compute_at @f yi
    schedule.compute_with @p y
  }
}

graph.def @reductions {
  graph.placeholder @input : tensor<8x8xi32>
  graph.stage @sum(%x) -> i32 {
    %0 = arith.constant 0 : i32
    graph.yield %0 : i32
  }
  graph.update @add of @sum(%x) over (%i = 0 to 8, %j = 0 to 8) {
    %0 = graph.at @sum[%x] : i32
    %1 = graph.at @input[%i, %j] : i32
    %2 = arith.addi %0, %1 : i32
    graph.store %2 into [%x] : i32
  }
  graph.update @count of @sum() over (%k = 0 to 8) {
    %0 = graph.at @input[0, %k] : i32
    %1 = arith.constant 7 : i32
    %2 = arith.andi %0, %1 : i32
    %3 = arith.index_cast %2 : i32 to index
    %4 = graph.at @sum[%3] : i32
    %5 = arith.constant 1 : i32
    %6 = arith.addi %4, %5 : i32
    graph.store %6 into [%3] : i32
  }
  // Each iteration has a point of its own, so it needs no `atomic`.
  graph.update @clear of @sum() over (%k = 0 to 4) {
    %0 = arith.constant 0 : i32
    graph.store %0 into [%k] : i32
  }
  graph.update @scan of @sum(%x) over (%k = 0 to 8) {
    %0 = graph.at @sum[%x] : i32
    %1 = arith.constant 2 : i32
    %2 = arith.muli %0, %1 : i32
    %3 = arith.index_cast %k : index to i32
    %4 = arith.addi %2, %3 : i32
    graph.store %4 into [%x] : i32
  }
  graph.realize @out = @sum[8] : tensor<8xi32>
}

schedule.def @legal for @reductions {
  schedule.stage @add {
    schedule.reorder j, x, i
  }
  schedule.stage @count {
    schedule.atomic
    schedule.parallel k
  }
  schedule.stage @clear {
    schedule.parallel k
  }
  // A vector loop may enclose a serial one.
  schedule.stage @scan {
    schedule.vectorize x
  }
}
