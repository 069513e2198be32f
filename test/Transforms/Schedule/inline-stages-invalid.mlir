// RUN: weft-opt %s --weft-inline-stages=max-ops=1 --split-input-file \
// RUN:   --verify-diagnostics

graph.def @too_many_copies {
  graph.placeholder @t : tensor<?xi32>
  // expected-note @below {{'a' was copied}}
  graph.stage @a(%x) -> i32 {
    %0 = graph.at @t[%x] : i32
    %1 = arith.index_cast %x : index to i32
    %2 = arith.muli %0, %1 : i32
    %3 = arith.addi %2, %1 : i32
    graph.yield %3 : i32
  }
  graph.stage @b(%x) -> i32 {
    %0 = graph.at @a[%x * 2] : i32
    %1 = graph.at @a[%x * 2 + 1] : i32
    %2 = arith.addi %0, %1 : i32
    graph.yield %2 : i32
  }
  graph.stage @c(%x) -> i32 {
    %0 = graph.at @b[%x * 2] : i32
    %1 = graph.at @b[%x * 2 + 1] : i32
    %2 = arith.addi %0, %1 : i32
    graph.yield %2 : i32
  }
  // expected-error @below {{inlining into 'f' takes more than}}
  graph.stage @f(%x) -> i32 {
    %0 = graph.at @c[%x * 2] : i32
    %1 = graph.at @c[%x * 2 + 1] : i32
    %2 = arith.addi %0, %1 : i32
    graph.yield %2 : i32
  }
  graph.realize @out = @f[8] : tensor<8xi32>
}

schedule.def @s for @too_many_copies {
}

// -----

graph.def @subscript_overflow {
  graph.placeholder @t : tensor<?xi32>
  graph.stage @a(%x) -> i32 {
    // expected-error @below {{once inlined, this subscript overflows}}
    %0 = graph.at @t[%x * 4611686018427387904] : i32
    graph.yield %0 : i32
  }
  graph.stage @f(%x) -> i32 {
    %0 = graph.at @a[%x * 4] : i32
    graph.yield %0 : i32
  }
  graph.realize @out = @f[8] : tensor<8xi32>
}

schedule.def @s for @subscript_overflow {
}

// -----

graph.def @stage_not_derived {
  graph.stage @p(%x) -> i32 {
    %0 = arith.index_cast %x : index to i32
    graph.yield %0 : i32
  }
  graph.stage @f(%x) -> i32 {
    %0 = graph.at @p[%x] : i32
    graph.yield %0 : i32
  }
  graph.realize @out = @f[8] : tensor<8xi32>
}

schedule.def @s for @stage_not_derived {
  schedule.stage @f {
    // expected-error @below {{this directive adds a stage; run weft-derive-stages first}}
    schedule.clone @p as @q
  }
}
