// DEFINE: %{flags} = --check-memory
// DEFINE: %{run} = weft-run %s %{flags} --graph
// DEFINE: %{all} = %{run} shift --feed 'start=[1, 2, 3, 4, 5]' --feed n=7 \
// DEFINE:     --then --feed 'start=[1, 2, 3]' --feed n=0 \
// DEFINE:     --then --feed 'start=[1, 2, 3]' --feed n=-2 | FileCheck %s --check-prefix=SHIFT \
// DEFINE:   && %{run} fibonacci --feed limit=100 --then --feed limit=0 \
// DEFINE:     --then --feed limit=2000000000 | FileCheck %s --check-prefix=FIBONACCI \
// DEFINE:   && not %{run} shrink --feed 'start=[1, 2, 3]' 2>&1 | FileCheck %s --check-prefix=SHRINK
// RUN: %{all}
// REDEFINE: %{flags} = --check-memory --schedule none
// RUN: %{all}
// REDEFINE: %{flags} = --schedule auto --target gpu-sim
// RUN: %{all}

graph.def @rotate {
  graph.placeholder @u : tensor<?xi64>
  graph.placeholder @t : tensor<i64>
  graph.pad @ring(x) = @u wrap
  graph.stage @moved(%x) -> i64 {
    %v = graph.at @ring[%x - 1] : i64
    %t = graph.at @t[] : i64
    %sum = arith.addi %v, %t : i64
    graph.yield %sum : i64
  }
  graph.realize @next = @moved[dim(@u, 0)] : tensor<?xi64>
}

// SHIFT:      last : tensor<5xi64> = [25, 26, 22, 23, 24]
// SHIFT-NEXT: last : tensor<3xi64> = [1, 2, 3]
// SHIFT-NEXT: last : tensor<3xi64> = [1, 2, 3]
graph.def @shift {
  graph.placeholder @start : tensor<?xi64>
  graph.placeholder @n : tensor<i32>
  graph.iterate @last = @rotate() carry (@u = @start then @next : tensor<?xi64>)
      counter @t steps value(@n)
  graph.entry @run fetches [@last]
}

schedule.def @tiled for @shift {
  schedule.tile_steps @last by 3 tiles [2]
  schedule.stage @"last/moved" { schedule.vectorize x by 2 }
}

// One carried tensor becomes another, and the count limits the condition.
graph.def @add {
  graph.placeholder @a : tensor<i32>
  graph.placeholder @b : tensor<i32>
  graph.placeholder @bound : tensor<i32>
  graph.compute @sum(%a = @a : tensor<i32>, %b = @b : tensor<i32>, %bound = @bound : tensor<i32>)
      -> (tensor<i32>, tensor<i1>) {
    %sum = arith.addi %a, %b : tensor<i32>
    %done = arith.cmpi sgt, %b, %bound : tensor<i32>
    graph.yield %sum, %done : tensor<i32>, tensor<i1>
  }
  graph.result @done = @sum[1]
}

// FIBONACCI:      small : tensor<i32> = 89
// FIBONACCI-NEXT: large : tensor<i32> = 144
// FIBONACCI-NEXT: small : tensor<i32> = 1
// FIBONACCI-NEXT: large : tensor<i32> = 1
// FIBONACCI-NEXT: small : tensor<i32> = 10946
// FIBONACCI-NEXT: large : tensor<i32> = 17711
graph.def @fibonacci {
  graph.constant @one = dense<1> : tensor<i32>
  graph.placeholder @limit : tensor<i32>
  graph.iterate @small = @add(@bound = @limit)
      carry (@a = @one then @b : tensor<i32>, @b = @one then @sum : tensor<i32>)
      steps 20 until @done
  graph.result @large = @small[1]
  graph.entry @run fetches [@small, @large]
}

graph.def @drop_last {
  graph.placeholder @u : tensor<?xi32>
  graph.stage @same(%x) -> i32 {
    %v = graph.at @u[%x] : i32
    graph.yield %v : i32
  }
  graph.realize @next = @same[dim(@u, 0) - 1] : tensor<?xi32>
}

graph.def @shrink {
  graph.placeholder @start : tensor<?xi32>
  // SHRINK: iterate.mlir:[[#@LINE+1]]:{{.*}} must keep its shape, but 'last/u' has [3], and its next value [2]
  graph.iterate @last = @drop_last() carry (@u = @start then @next : tensor<?xi32>) steps 2
  graph.entry @run fetches [@last]
}

// A call's result is computed before a stage beside a loop reads it.
// RUN: weft-run %s --graph call_then_loop --schedule none --feed 'x=[1, 2, 3]' | FileCheck %s --check-prefix=CALLED
// RUN: weft-run %s --graph call_then_loop --feed 'x=[1, 2, 3]' --profile 2>&1 | FileCheck %s --check-prefix=CALLED
// CALLED: [24.0, 16.0, 8.0]
graph.def @doubling {
  graph.placeholder @x : tensor<?xf32>
  graph.stage @twice(%i) -> f32 {
    %v = graph.at @x[%i] : f32
    %sum = arith.addf %v, %v : f32
    graph.yield %sum : f32
  }
  graph.realize @out = @twice[dim(@x, 0)] : tensor<?xf32>
}

graph.def @call_then_loop {
  graph.placeholder @x : tensor<?xf32>
  graph.stage @backward(%i) -> f32 {
    %v = graph.at @once[2 - %i] : f32
    graph.yield %v : f32
  }
  graph.realize @start = @backward[dim(@x, 0)] : tensor<?xf32>
  graph.call @once = @doubling(@x = @x) -> (@out : tensor<?xf32>)
  graph.iterate @last = @doubling() carry (@x = @start then @out : tensor<?xf32>) steps 2
  graph.entry @run fetches [@last]
}
