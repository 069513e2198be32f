// RUN: %prepare %s --weft-auto-schedule=cores=4 --weft-check-schedule | FileCheck %s

// CHECK-LABEL: schedule.def @auto for @plain
// CHECK: schedule.vectorize y
// CHECK-NEXT: schedule.vectorize x
graph.def @plain {
  graph.placeholder @input : tensor<1024x1024xi16>
  graph.stage @turned(%y, %x) -> i16 {
    %v = graph.at @input[%x, %y] : i16
    graph.yield %v : i16
  }
  graph.realize @out = @turned[1024, 1024] : tensor<1024x1024xi16>
  graph.entry @run fetches [@out]
}

// A square of gathers would take LLVM very long to compile.
// CHECK-LABEL: schedule.def @auto for @with_lookup
// CHECK-NOT: schedule.vectorize y
graph.def @with_lookup {
  graph.placeholder @input : tensor<1024x1024xi16>
  graph.placeholder @table : tensor<65536xi16>
  graph.stage @turned(%y, %x) -> i16 {
    %key = graph.at @input[%x, %y] : i16
    %place = arith.index_castui %key : i16 to index
    %v = graph.at @table[%place] : i16
    graph.yield %v : i16
  }
  graph.realize @out = @turned[1024, 1024] : tensor<1024x1024xi16>
  graph.entry @run fetches [@out]
}
