// RUN: weft-opt %s --weft-select-processor="triple=x86_64-linux-gnu cpu=x86-64-v3" \
// RUN:   --weft-resolve-native | FileCheck %s

graph.def @g {
  graph.stage @bytes(%x) -> i8 {
    %0 = arith.index_cast %x : index to i8
    graph.yield %0 : i8
  }
  graph.stage @wide(%y, %x) -> i64 {
    %0 = arith.index_cast %x : index to i64
    graph.yield %0 : i64
  }
  graph.update @bump of @wide(%y, %x) {
    %0 = graph.at @wide[%y, %x] : i64
    %1 = arith.constant 1 : i64
    %2 = arith.addi %0, %1 : i64
    graph.store %2 into [%y, %x] : i64
  }
  graph.stage @pair(%x) -> (i1, f32) {
    %flag = arith.constant true
    %zero = arith.constant 0.0 : f32
    graph.yield %flag, %zero : i1, f32
  }
  graph.stage @reader(%x) -> i8 {
    %0 = graph.at @bytes[%x] : i8
    graph.yield %0 : i8
  }
}

schedule.def @s for @g {
  // CHECK-LABEL: schedule.stage @wide
  schedule.stage @wide {
    // CHECK-NEXT: tile y, x into yo, xo, yi, xi by 3, 4
    schedule.tile y, x into yo, xo, yi, xi by 3, native
    // CHECK-NEXT: align_storage x by 4
    schedule.align_storage x by native
  }
  // CHECK-LABEL: schedule.stage @bump
  schedule.stage @bump {
    // CHECK-NEXT: vectorize x by 4
    schedule.vectorize x by native
  }
  // CHECK-LABEL: schedule.stage @pair
  schedule.stage @pair {
    // CHECK-NEXT: split x into xo, xi by 32
    schedule.split x into xo, xi by native
  }
  schedule.stage @reader {
    schedule.clone @bytes as @twin
  }
  // A derived stage has the type of its origin.
  // CHECK-LABEL: schedule.stage @twin
  schedule.stage @twin {
    // CHECK-NEXT: vectorize x by 32
    schedule.vectorize x by native
  }
}
