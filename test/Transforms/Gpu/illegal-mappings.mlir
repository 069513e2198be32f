// RUN: not weft-opt %s --weft-to-loops="target=tpu" 2>&1 | FileCheck %s --check-prefix=TARGET
// TARGET: error: no target named 'tpu'

graph.def @g {
  graph.placeholder @in : tensor<64x64xi32>
  graph.stage @early(%y, %x) -> i32 {
    %v = graph.at @in[%y, %x] : i32
    graph.yield %v : i32
  }
  graph.stage @late(%y, %x) -> i32 {
    %v = graph.at @early[%y, %x] : i32
    graph.yield %v : i32
  }
  graph.update @sum of @late(%x) over (%k = 1 to 64) {
    %a = graph.at @late[0, %x] : i32
    %b = graph.at @in[%k, %x] : i32
    %c = arith.addi %a, %b : i32
    graph.store %c into [0, %x] : i32
  }
  graph.realize @out = @late[64, 64] : tensor<64x64xi32>
  graph.entry @run fetches [@out]
}

// RUN: not weft-opt %s --weft-to-nvvm=schedule=outside 2>&1 | FileCheck %s --check-prefix=OUTSIDE
// OUTSIDE: error: the gpu_threads loop 'y' of 'late' is in no block
schedule.def @outside for @g {
  schedule.stage @late {
    schedule.gpu_threads y
    schedule.gpu_blocks x
  }
}

// RUN: not weft-opt %s --weft-to-nvvm=schedule=apart 2>&1 | FileCheck %s --check-prefix=APART
// APART: error: the gpu_blocks loop 'x' of 'late' lies inside another, but not directly
schedule.def @apart for @g {
  schedule.stage @late {
    schedule.split x into xo, x by 8
    schedule.gpu_blocks y, x
  }
}

// RUN: not weft-opt %s --weft-to-nvvm=schedule=nested 2>&1 | FileCheck %s --check-prefix=NESTED
// NESTED: error: the gpu_threads loop 'x' of 'early' lies inside another
schedule.def @nested for @g {
  schedule.stage @late {
    schedule.gpu_blocks y
    schedule.gpu_threads x
  }
  schedule.stage @early {
    schedule.compute_at @late x
    schedule.gpu_threads x
  }
}

// RUN: not weft-opt %s --weft-to-nvvm=schedule=fourth 2>&1 | FileCheck %s --check-prefix=FOURTH
// FOURTH: error: the gpu_blocks loop 'x' of 'late' is the fourth of its kind
schedule.def @fourth for @g {
  schedule.stage @late {
    schedule.tile y, x into yo, xo, y, x by 8, 8
    schedule.gpu_blocks yo, xo, y
    schedule.gpu_blocks x
  }
}

// RUN: not weft-opt %s --weft-to-nvvm=schedule=around 2>&1 | FileCheck %s --check-prefix=AROUND
// AROUND: error: the gpu_blocks loop 'x' of 'late' lies inside a parallel loop
schedule.def @around for @g {
  schedule.stage @late {
    schedule.parallel y
    schedule.gpu_blocks x
  }
}

// RUN: not weft-opt %s --weft-to-nvvm=schedule=inside 2>&1 | FileCheck %s --check-prefix=INSIDE
// INSIDE: error: the parallel loop 'x' of 'late' lies inside a kernel
schedule.def @inside for @g {
  schedule.stage @late {
    schedule.gpu_blocks y
    schedule.parallel x
  }
}

// RUN: not weft-opt %s --weft-to-nvvm=schedule=between 2>&1 | FileCheck %s --check-prefix=BETWEEN
// BETWEEN: error: @late y lies between two gpu_blocks loops, where nothing can run; name the innermost, 'x'
schedule.def @between for @g {
  schedule.stage @late {
    schedule.gpu_blocks y, x
  }
  schedule.stage @early {
    schedule.compute_at @late y
  }
}

// RUN: not weft-opt %s --weft-to-nvvm=schedule=race 2>&1 | FileCheck %s --check-prefix=RACE
// RACE: error: the iterations of 'k' may touch the same point of 'late', so a gpu_threads loop would race
schedule.def @race for @g {
  schedule.stage @sum {
    schedule.gpu_blocks x
    schedule.gpu_threads k
  }
}

// RUN: not weft-opt %s --weft-to-nvvm=schedule=storage 2>&1 | FileCheck %s --check-prefix=STORAGE
// STORAGE: error: the iterations of the gpu_threads loop @late x would race for the storage of 'early'
schedule.def @storage for @g {
  schedule.stage @late {
    schedule.gpu_blocks y
    schedule.gpu_threads x
  }
  schedule.stage @early {
    schedule.compute_at @late x
    schedule.store_at @late y
  }
}

// RUN: not weft-opt %s --weft-to-nvvm=schedule=heap 2>&1 | FileCheck %s --check-prefix=HEAP
// HEAP: error: 'early' is stored inside a kernel, which has no heap
schedule.def @heap for @g {
  schedule.stage @late {
    schedule.gpu_blocks y
  }
  schedule.stage @early {
    schedule.compute_at @late y
    schedule.store_in heap
  }
}

// RUN: not weft-opt %s --weft-to-nvvm=schedule=registers 2>&1 | FileCheck %s --check-prefix=REGISTERS
// REGISTERS: error: 'early' is stored outside any kernel
schedule.def @registers for @g {
  schedule.stage @early {
    schedule.compute_root
    schedule.store_in registers
  }
}

// RUN: not weft-opt %s --weft-to-nvvm=schedule=stream 2>&1 | FileCheck %s --check-prefix=STREAM
// STREAM: error: 'stream' is for the CPU's caches, but 'late' runs in a kernel
schedule.def @stream for @g {
  schedule.stage @late {
    schedule.gpu_blocks y
    schedule.stream
  }
}
