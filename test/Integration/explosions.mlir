// Code that would be too large to compile is refused, with a remedy.

// RUN: not weft-run %s --schedule unrolled --fetch out 2>&1 | FileCheck %s \
// RUN:   --check-prefix=UNROLLED
// UNROLLED: error: cannot unroll 'y' of 'f': it may run 1000 times
// UNROLLED-SAME: use 'by' with a smaller factor

// RUN: not weft-run %s --schedule vectorized --fetch out 2>&1 | FileCheck %s \
// RUN:   --check-prefix=VECTORIZED
// VECTORIZED: error: cannot vectorize '{{x|y}}' of 'f': it may run 1000 times

// RUN: %python %S/Inputs/doubling_chain.py | not weft-run - --fetch out 2>&1 \
// RUN:   | FileCheck %s --check-prefix=INLINED
// INLINED: error: inlining into 's40' takes more than {{[0-9]+}} ops; place some of its producers
// INLINED: note: '{{s[0-9]+}}' was copied {{[0-9]+}} times so far

graph.def @large {
  graph.stage @f(%y, %x) -> i32 {
    %0 = arith.index_cast %y : index to i32
    %1 = arith.index_cast %x : index to i32
    %2 = arith.muli %0, %1 : i32
    graph.yield %2 : i32
  }
  graph.realize @out = @f[1000, 1000] : tensor<1000x1000xi32>
}

schedule.def @unrolled for @large {
  schedule.stage @f {
    schedule.unroll y
    schedule.unroll x
  }
}

schedule.def @vectorized for @large {
  schedule.stage @f {
    schedule.vectorize y
    schedule.vectorize x
  }
}
