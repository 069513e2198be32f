// Wherever values lie, each step must give what it gives on the CPU.

// DEFINE: %{run} = weft-run %s --opt-level 0 --fetch init \
// DEFINE:   --then --fetch grow --then --fetch swap --then --fetch a --fetch b \
// DEFINE:   --then --fetch to_both --then --fetch grow --then --fetch a --fetch b \
// DEFINE:   --then --fetch grow --fetch doubled --feed 'a=[1, 2, 3, 4]' \
// DEFINE:   --then --fetch load --feed 'keys=[3, 2, 1, 0]' --then --fetch grow \
// DEFINE:   --then --fetch tested --then --fetch set_late --then --fetch tested \
// DEFINE:   --then --fetch permute --feed 'keys=[1, 0, 3, 2]' \
// DEFINE:   --then --fetch tiled --feed 'keys=[5, 6, 7, 8]'
// RUN: %{run} --schedule none > %t.cpu
// RUN: %{run} --target gpu-sim > %t.gpu
// RUN: diff %t.cpu %t.gpu

// RUN: not weft-run %s --target gpu-sim --fetch init --then --fetch permute \
// RUN:   --feed 'keys=[1, 0, 4, 2]' 2>&1 | FileCheck %s
// CHECK: error: {{.*}}out of bounds

graph.def @placement {
  graph.placeholder @keys : tensor<4xi32>
  graph.constant @first = dense<[1, 2, 3, 4]> : tensor<4xi32>
  graph.constant @second = dense<[10, 20, 30, 40]> : tensor<4xi32>
  graph.variable @a : tensor<4xi32> = @first
  graph.variable @b : tensor<4xi32> = @second
  graph.variable @late : tensor<4xi32>
  graph.initializer @init

  graph.stage @twice(%x) -> i32 {
    %a = graph.at @a[%x] : i32
    %sum = arith.addi %a, %a : i32
    graph.yield %sum : i32
  }
  graph.realize @doubled = @twice[4] : tensor<4xi32>
  graph.assign @grow(@a, @doubled)

  graph.assign @a_from_b(@a, @b)
  graph.assign @b_from_a(@b, @a)
  graph.group @swap after [@a_from_b, @b_from_a]

  graph.assign @share(@b, @doubled)
  graph.group @to_both after [@grow, @share]

  graph.assign @load(@a, @keys)

  // A kernel reads a variable's flag, which stays on the host.
  graph.assign @set_late(@late, @doubled)
  graph.is_initialized @has_late = @late
  graph.stage @test(%x) -> i1 {
    %flag = graph.at @has_late[] : i1
    graph.yield %flag : i1
  }
  graph.realize @tested = @test[4] : tensor<4xi1>

  graph.stage @lookup(%x) -> i32 {
    %key = graph.at @keys[%x] : i32
    %index = arith.index_cast %key : i32 to index
    %a = graph.at @a[%index] : i32
    graph.yield %a : i32
  }
  graph.realize @found = @lookup[4] : tensor<4xi32>
  graph.assign @permute(@a, @found)

  // In each iteration of a loop, the CPU feeds a kernel that feeds the CPU.
  graph.stage @before(%x) -> i32 {
    %key = graph.at @keys[%x] : i32
    graph.yield %key : i32
  }
  graph.stage @between(%x) -> i32 {
    %key = graph.at @before[%x] : i32
    %a = graph.at @a[%x] : i32
    %sum = arith.addi %key, %a : i32
    graph.yield %sum : i32
  }
  graph.stage @after(%x) -> i32 {
    %left = graph.at @between[%x] : i32
    %right = graph.at @between[%x + 1] : i32
    %product = arith.muli %left, %right : i32
    graph.yield %product : i32
  }
  graph.realize @tiled = @after[3] : tensor<3xi32>
}

schedule.def @gpu for @placement {
  schedule.stage @twice {
    schedule.gpu_blocks x
  }
  schedule.stage @test {
    schedule.gpu_blocks x
  }
  schedule.stage @lookup {
    schedule.gpu_blocks x
  }
  schedule.stage @before {
    schedule.compute_at @after x
  }
  schedule.stage @between {
    schedule.store_root
    schedule.compute_at @after x
    schedule.gpu_blocks x
  }
}
