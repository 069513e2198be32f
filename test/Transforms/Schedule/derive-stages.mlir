// RUN: weft-opt %s --weft-derive-stages --split-input-file | FileCheck %s \
// RUN:   --implicit-check-not='schedule.{{clone|cache|rfactor}}'

// Only the consumer that asked reads the clone, which has the updates too.
// CHECK-LABEL: graph.def @cloned
// CHECK: graph.stage @other
// CHECK-NEXT: graph.at @sum[%x]
// CHECK: graph.stage @twin(%x) -> i32
// CHECK: graph.update @twin_add of @twin(%x) over (%k = 0 to 4)
// CHECK-NEXT: graph.at @twin[%x]
// CHECK: graph.stage @f
// CHECK-NEXT: graph.at @twin[%x + 1]
graph.def @cloned {
  graph.stage @sum(%x) -> i32 {
    %0 = arith.constant 0 : i32
    graph.yield %0 : i32
  }
  graph.update @add of @sum(%x) over (%k = 0 to 4) {
    %0 = graph.at @sum[%x] : i32
    %1 = arith.index_cast %k : index to i32
    %2 = arith.addi %0, %1 : i32
    graph.store %2 into [%x] : i32
  }
  graph.stage @other(%x) -> i32 {
    %0 = graph.at @sum[%x] : i32
    graph.yield %0 : i32
  }
  graph.stage @f(%x) -> i32 {
    %0 = graph.at @sum[%x + 1] : i32
    graph.yield %0 : i32
  }
}

schedule.def @s for @cloned {
  schedule.stage @f {
    schedule.clone @sum as @twin
  }
}

// -----

// CHECK-LABEL: graph.def @cached
// CHECK: graph.stage @copy(%i, %j) -> i32
// CHECK-NEXT: %[[VALUE:.*]] = graph.at @t[%i, %j]
// CHECK-NEXT: graph.yield %[[VALUE]]
// CHECK: graph.stage @f
// CHECK-NEXT: graph.at @copy[%x, %y]
graph.def @cached {
  graph.placeholder @t : tensor<8x8xi32>
  graph.stage @f(%y, %x) -> i32 {
    %0 = graph.at @t[%x, %y] : i32
    graph.yield %0 : i32
  }
}

schedule.def @s for @cached {
  schedule.stage @f {
    schedule.cache @t(i, j) as @copy
  }
}

// -----

// The partial products start from the identity, and the update merges them.
// CHECK-LABEL: graph.def @factored
// CHECK: graph.stage @partial(%v, %x) -> i32
// CHECK-NEXT: arith.constant 1 : i32
// CHECK: graph.update @partial_update of @partial(%v, %x) over (%ki = 0 to 8)
// CHECK: arith.muli
// CHECK: graph.store %{{.*}} into [%v, %x]
// CHECK: graph.update @u of @f(%x) over (%ko = 0 to 4)
// CHECK-DAG: graph.at @f[%x]
// CHECK-DAG: graph.at @partial[%ko, %x]
graph.def @factored {
  graph.placeholder @t : tensor<32xi32>
  graph.stage @f(%x) -> i32 {
    %0 = arith.constant 7 : i32
    graph.yield %0 : i32
  }
  graph.update @u of @f(%x) over (%k = 0 to 32) {
    %0 = graph.at @f[%x] : i32
    %1 = graph.at @t[%k] : i32
    %2 = arith.muli %0, %1 : i32
    graph.store %2 into [%x] : i32
  }
}

// Earlier directives hold for both updates.
// CHECK: schedule.stage @partial_update
// CHECK-NEXT: schedule.parallel x
// CHECK: schedule.stage @u
// CHECK-NEXT: schedule.parallel x
schedule.def @s for @factored {
  schedule.stage @u {
    schedule.parallel x
    schedule.split k into ko, ki by 8
    schedule.rfactor ko as @partial(v)
  }
}
