// RUN: weft-opt %s --weft-normalize-arithmetic --weft-pin-decisions | FileCheck %s

graph.def @g fastmath<fast> {
  graph.placeholder @p : tensor<?xf32>

  // Another stage rounds this one, and all copies must agree with that one.
  // CHECK-LABEL: graph.stage @place
  // CHECK:         arith.mulf {{.*}} fastmath<nnan,ninf>
  graph.stage @place(%x) -> f32 {
    %p = graph.at @p[%x] : f32
    %square = arith.mulf %p, %p : f32
    graph.yield %square : f32
  }

  // CHECK-LABEL: graph.stage @weight
  // CHECK:         math.floor {{.*}} fastmath<nnan,ninf>
  // CHECK:         arith.subf {{.*}} fastmath<fast>
  graph.stage @weight(%x) -> f32 {
    %place = graph.at @place[%x] : f32
    %floor = math.floor %place : f32
    %rest = arith.subf %place, %floor : f32
    graph.yield %rest : f32
  }

  graph.stage @sum() -> f32 {
    %zero = arith.constant 0.0 : f32
    graph.yield %zero : f32
  }
  // A stored sum has one value, and may still be regrouped.
  // CHECK-LABEL: graph.update @add
  // CHECK:         arith.addf {{.*}} fastmath<fast>
  graph.update @add of @sum() over (%r = 0 to 8) {
    %sum = graph.at @sum[] : f32
    %weight = graph.at @weight[%r] : f32
    %next = arith.addf %sum, %weight : f32
    graph.store %next into [] : f32
  }

  // CHECK-LABEL: graph.stage @mask
  // CHECK:         arith.divf {{.*}} fastmath<nnan,ninf>
  graph.stage @mask(%x) -> i1 {
    %p = graph.at @p[%x] : f32
    %sum = graph.at @sum[] : f32
    %share = arith.divf %p, %sum : f32
    %above = arith.cmpf ogt, %share, %p : f32
    graph.yield %above : i1
  }

  // A rectifier and a picture's last rounding decide nothing.
  // CHECK-LABEL: graph.stage @bytes
  // CHECK:         arith.mulf {{.*}} fastmath<fast>
  graph.stage @bytes(%x) -> i8 {
    %p = graph.at @p[%x] : f32
    %zero = arith.constant 0.0 : f32
    %square = arith.mulf %p, %p : f32
    %below = arith.cmpf olt, %square, %zero : f32
    %level = arith.select %below, %zero, %square : f32
    %byte = arith.fptoui %level : f32 to i8
    graph.yield %byte : i8
  }
}
