// RUN: weft-compile %s --schedule gpu --target cuda -o %t.ptx
// RUN: FileCheck %s < %t.ptx
// CHECK-DAG: ld.global.nc.v
// CHECK-DAG: shfl.sync.up
// CHECK-DAG: shfl.sync.down

// Blocks in the middle share, and those at the ends do not.
// RUN: weft-run %s --schedule gpu --target gpu-sim --fetch out=%t.gpu.npy
// RUN: weft-run %s --schedule none --fetch out=%t.cpu.npy
// RUN: cmp %t.gpu.npy %t.cpu.npy

graph.def @g {
  graph.stage @squares(%y, %x) -> i32 {
    %place = arith.addi %y, %x : index
    %v = arith.index_cast %place : index to i32
    %square = arith.muli %v, %v : i32
    graph.yield %square : i32
  }
  graph.realize @in = @squares[3, 1000] : tensor<3x1000xi32>
  graph.pad @padded(y, x) = @in edge
  graph.stage @filtered(%y, %x) -> i32 {
    %left = graph.at @padded[%y, %x - 2] : i32
    %middle = graph.at @padded[%y, %x] : i32
    %right = graph.at @padded[%y, %x + 1] : i32
    %sum = arith.addi %left, %middle : i32
    %mixed = arith.xori %sum, %right : i32
    graph.yield %mixed : i32
  }
  graph.realize @out = @filtered[3, 1000] : tensor<3x1000xi32>
  graph.entry @run fetches [@out]
}

schedule.def @gpu for @g {
  schedule.stage @filtered {
    schedule.split x into block, x by 256
    schedule.split x into thread, x by 4
    schedule.gpu_blocks y, block
    schedule.gpu_threads thread
    schedule.vectorize x
  }
}
