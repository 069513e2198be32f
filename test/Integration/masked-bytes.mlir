// Seven bytes under a mask, right before a guard page. No further lane may load.
// RUN: weft-run %s --threads 1 --check-memory --feed 'in1=[[57]]' | FileCheck %s
// CHECK{LITERAL}: out9 : tensor<1x1xf32> = [[57.0]]

graph.def @g {
  graph.placeholder @in1 : tensor<?x?xi8>
  graph.pad @pad2(y, x) = @in1 wrap
  graph.stage @f3(%y, %x) -> i16 {
    %0 = graph.at @pad2[1, %x] : i8
    %1 = arith.extsi %0 : i8 to i16
    graph.yield %1 : i16
  }
  graph.stage @f4(%y, %x) -> i32 {
    %0 = graph.at @f3[%y, %x] : i16
    %1 = arith.extsi %0 : i16 to i32
    graph.yield %1 : i32
  }
  graph.stage @f5(%y, %x) -> (i8, i32) {
    %0 = graph.at @f4[%y, %x] : i32
    %1 = arith.trunci %0 : i32 to i8
    %2 = arith.constant 1 : i32
    graph.yield %1, %2 : i8, i32
  }
  graph.stage @f6(%y, %x) -> f32 {
    %0, %1 = graph.at @f5[%y - %x, %x] : i8, i32
    %2 = arith.sitofp %0 : i8 to f32
    graph.yield %2 : f32
  }
  graph.stage @f8(%y, %x) -> i8 {
    %0 = arith.constant 1 : i8
    graph.yield %0 : i8
  }
  graph.realize @out9 = @f6[dim(@in1, 1), dim(@in1, 1)] : tensor<?x?xf32>
  graph.realize @out10 = @f8[3, 1] : tensor<3x?xi8>
  graph.entry @run fetches [@out9, @out10]
}

schedule.def @fuzzed for @g {
  schedule.stage @f8 {
    schedule.split x into x1, x2 by 3 tail shift
    schedule.tile x1, x2 into x3, x5, x4, x6 by 4, 4 tail shift
  }
  schedule.stage @f6 {
    schedule.split x into x1, x2 by 3 tail shift
    schedule.tile x1, x2 into x3, x5, x4, x6 by 4, 4 tail shift
    schedule.compute_with @f8 x4
  }
  schedule.stage @f3 {
    schedule.compute_at @f8 y
    schedule.split x into x1, x2 by 7 tail shift
    schedule.vectorize x2
  }
}
