// RUN: weft-compile %s --schedule h --cpu x86-64-v3 --explain -o %t.o 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not='checks this subscript'

graph.def @g {
  graph.placeholder @table : tensor<?xf32>
  graph.placeholder @keys : tensor<?xi32>
  graph.stage @looked(%x) -> f32 {
    %key = graph.at @keys[%x] : i32
    // CHECK-DAG: [[@LINE+1]]:{{.*}} 'looked' divides lane by lane here; make the divisor a constant
    %quotient = arith.divsi %key, %key : i32
    %wild = arith.index_cast %key : i32 to index
    // CHECK-DAG: [[@LINE+1]]:{{.*}} 'looked' checks this subscript at each read; clamp it
    %checked = graph.at @table[%wild] : f32

    // This one needs no check.
    %zero = arith.constant 0 : index
    %one = arith.constant 1 : index
    %size = graph.dim @table[0]
    %last = arith.subi %size, %one : index
    %other = arith.index_cast %quotient : i32 to index
    %below = arith.minsi %other, %last : index
    %clamped = arith.maxsi %below, %zero : index
    // CHECK-DAG: [[@LINE+1]]:{{.*}} makes this a gather: {{.*}} 'vectorize' a loop that it does not depend on
    %free = graph.at @table[%clamped] : f32
    // CHECK-DAG: [[@LINE+1]]:{{.*}} 'looked' calls the C library for each lane of this remainder
    %rest = arith.remf %checked, %free : f32
    graph.yield %rest : f32
  }
  graph.stage @sums(%x) -> f32 {
    %zero = arith.constant 0.0 : f32
    graph.yield %zero : f32
  }
  // CHECK-DAG: the loop 'k' of 'terms' spills: its sums take 16 of 16 registers; 'unroll' or 'vectorize' by less
  graph.update @terms of @sums(%x) over (%k = 0 to 100) {
    %old = graph.at @sums[%x] : f32
    %term = graph.at @looked[%x + %k] : f32
    %new = arith.addf %old, %term : f32
    graph.store %new into [%x] : f32
  }
  graph.realize @out = @sums[1024] : tensor<1024xf32>
  graph.entry @run fetches [@out]
}
schedule.def @h for @g {
  schedule.stage @looked {
    schedule.compute_root
    schedule.vectorize x by 8
  }
  schedule.stage @terms {
    schedule.split x into xo, x by 128
    schedule.reorder xo, k, x
    schedule.vectorize x
  }
}
