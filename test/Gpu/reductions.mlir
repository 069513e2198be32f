// Each schedule gives the reference's values, also for sizes that fill no tile.

// DEFINE: %{schedule} = none
// DEFINE: %{run} = weft-run %s --target gpu-sim --schedule %{schedule} \
// DEFINE:   --feed n=70 --feed m=300 --then --feed n=1 --feed m=5 --then --feed n=3 --feed m=0 --then --feed n=0 --feed m=9
// RUN: %{run} > %t
// RUN: FileCheck %s < %t
// REDEFINE: %{schedule} = gpu
// RUN: %{run} | diff %t -
// REDEFINE: %{schedule} = factored
// RUN: %{run} | diff %t -
// REDEFINE: %{schedule} = registers
// RUN: %{run} | diff %t -

// More rows than one launch has blocks.
// RUN: weft-run %s --schedule none --feed n=66000 --feed m=1 --fetch out=%t.none.npy
// RUN: weft-run %s --schedule tall --target gpu-sim --feed n=66000 --feed m=1 --fetch out=%t.tall.npy --stats %t.json
// RUN: cmp %t.none.npy %t.tall.npy
// RUN: FileCheck %s --check-prefix=TALL < %t.json
// TALL: "kernels": 2

// CHECK:      out : tensor<70xi64> = [44850, 45150,
// CHECK-NEXT: out : tensor<1xi64> = [10]
// CHECK-NEXT: out : tensor<3xi64> = [0, 0, 0]
// CHECK-NEXT: out : tensor<0xi64> = []
graph.def @sums {
  graph.placeholder @n : tensor<i32>
  graph.placeholder @m : tensor<i32>
  graph.stage @term(%y, %x) -> i64 {
    %sum = arith.addi %y, %x : index
    %term = arith.index_cast %sum : index to i64
    graph.yield %term : i64
  }
  graph.stage @sum(%y) -> i64 {
    %zero = arith.constant 0 : i64
    graph.yield %zero : i64
  }
  graph.update @add of @sum(%y) over (%k = 0 to value(@m)) {
    %old = graph.at @sum[%y] : i64
    %term = graph.at @term[%y, %k] : i64
    %new = arith.addi %old, %term : i64
    graph.store %new into [%y] : i64
  }
  graph.stage @total(%y) -> i64 {
    %sum = graph.at @sum[%y] : i64
    graph.yield %sum : i64
  }
  graph.realize @out = @total[value(@n)] : tensor<?xi64>
  graph.entry @run fetches [@out]
}

// Warp shuffles, between stages on the CPU.
schedule.def @gpu for @sums {
  schedule.stage @add {
    schedule.atomic
    schedule.split k into ko, k by 128
    schedule.split k into ki, kt by 64
    schedule.reorder y, ko, kt, ki
    schedule.gpu_blocks y, ko
    schedule.gpu_threads kt
  }
}

// Partial sums in shared memory, which one thread merges.
schedule.def @factored for @sums {
  schedule.stage @total { schedule.gpu_blocks y }
  schedule.stage @sum { schedule.compute_at @total y }
  schedule.stage @add {
    schedule.split k into ko, ki by 32
    schedule.rfactor ki as @partial(u)
  }
  schedule.stage @partial {
    schedule.compute_at @total y
    schedule.gpu_threads u
  }
  schedule.stage @partial_update {
    schedule.reorder y, u, ko
    schedule.gpu_threads u
  }
}

// Sums in registers, over terms that are staged through shared memory.
schedule.def @registers for @sums {
  schedule.stage @total {
    schedule.split y into yo, y by 32
    schedule.split y into yt, y by 2
    schedule.gpu_blocks yo
    schedule.gpu_threads yt
    schedule.unroll y
  }
  schedule.stage @sum {
    schedule.compute_at @total yo
    schedule.store_in registers
    schedule.split y into yt, y by 2
    schedule.gpu_threads yt
    schedule.unroll y
  }
  schedule.stage @add {
    schedule.split k into ko, k by 8
    schedule.split y into yt, y by 2
    schedule.reorder ko, yt, k, y
    schedule.gpu_threads yt
    schedule.unroll y
  }
  schedule.stage @term {
    schedule.compute_at @add ko
    schedule.gpu_threads y, x
  }
}

schedule.def @tall for @sums {
  schedule.stage @term {
    schedule.compute_root
    schedule.gpu_blocks y, x
  }
}
