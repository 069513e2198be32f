// Tiles and vectors in two dimensions, on images that are smaller than a tile,
// or no multiple of it.

graph.def @transpose {
  graph.placeholder @input : tensor<?x?xi32>
  graph.stage @f(%y, %x) -> i32 {
    %0 = graph.at @input[%y, %x] : i32
    %1 = arith.index_cast %x : index to i32
    %2 = arith.addi %0, %1 : i32
    graph.yield %2 : i32
  }
  graph.stage @g(%y, %x) -> i32 {
    %0 = graph.at @f[%x, %y] : i32
    %1 = arith.constant 2 : i32
    %2 = arith.muli %0, %1 : i32
    graph.yield %2 : i32
  }
  graph.realize @out = @g[dim(@input, 1), dim(@input, 0)] : tensor<?x?xi32>
}

// DEFINE: %{run} = weft-run %s --threads 3 --check-memory --feed 'input=[[]]' \
// DEFINE:   --fetch out \
// DEFINE:   --then --feed 'input=[[5]]' --fetch out \
// DEFINE:   --then --feed 'input=[[5, 15, 16], [8, 14, 11]]' --fetch out \
// DEFINE:   --then --feed 'input=[[5, 15, 16, 8, 14, 11, 22], [1, 17, 1, 22, 11, 14, 8], [16, 15, 5, 9, 4, 13, 13], [4, 9, 5, 15, 16, 8, 14], [11, 22, 1, 17, 1, 22, 11]]' \
// DEFINE:   --fetch out
// CHECK: out : tensor<0x1xi32> = []
// CHECK{LITERAL}: out : tensor<1x1xi32> = [[10]]
// CHECK{LITERAL}: out : tensor<3x2xi32> = [[10, 16], [32, 30], [36, 26]]
// CHECK{LITERAL}: out : tensor<7x5xi32> = [[10, 2, 32, 8, 22], [32, 36, 32, 20, 46], [36, 6, 14, 14, 6], [22, 50, 24, 36, 40], [36, 30, 16, 40, 10], [32, 38, 36, 26, 54], [56, 28, 38, 40, 34]]

// RUN: %{run} --schedule none | FileCheck %s

// RUN: %{run} --schedule nested_vectors | FileCheck %s
schedule.def @nested_vectors for @transpose {
  schedule.stage @g {
    schedule.tile y, x into yo, xo, yi, xi by 2, 4
    schedule.vectorize yi
    schedule.vectorize xi
  }
  schedule.stage @f {
    schedule.compute_at @g xo
    schedule.vectorize x
    schedule.unroll y
  }
}

// RUN: %{run} --schedule serial_in_vector | FileCheck %s
schedule.def @serial_in_vector for @transpose {
  schedule.stage @g {
    schedule.split y into yo, yi by 4
    schedule.vectorize yi
  }
  schedule.stage @f {
    schedule.compute_at @g x
  }
}

// RUN: %{run} --schedule fused_vector | FileCheck %s
schedule.def @fused_vector for @transpose {
  schedule.stage @g {
    schedule.fuse y, x into t
    schedule.vectorize t by 4
  }
}

// RUN: %{run} --schedule fused_tiles | FileCheck %s
schedule.def @fused_tiles for @transpose {
  schedule.stage @g {
    schedule.tile y, x into yo, xo, yi, xi by 3, 2 tail shift
    schedule.fuse yo, xo into t
    schedule.parallel t
  }
  schedule.stage @f {
    schedule.compute_at @g t
  }
}

// RUN: %{run} --schedule storage_layout | FileCheck %s
schedule.def @storage_layout for @transpose {
  schedule.stage @g {
    schedule.vectorize x by 4
  }
  schedule.stage @f {
    schedule.compute_root
    schedule.reorder_storage x, y
    schedule.align_storage y by 4
  }
}
