// Directives that change where values are kept, and never what they are.

graph.def @directives {
  graph.placeholder @input : tensor<?x?xi32>
  graph.placeholder @gain : tensor<i32>
  graph.stage @f(%y, %x) -> i32 {
    %0 = graph.at @input[%y, %x] : i32
    %1 = graph.at @gain[] : i32
    %2 = arith.muli %0, %1 : i32
    graph.yield %2 : i32
  }
  graph.stage @left(%y, %x) -> i32 {
    %0 = graph.at @f[%y, %x] : i32
    %1 = arith.constant 1 : i32
    %2 = arith.addi %0, %1 : i32
    graph.yield %2 : i32
  }
  graph.stage @g(%y, %x) -> i32 {
    %0 = graph.at @left[%y, %x] : i32
    %1 = graph.at @f[%y, %x + 1] : i32
    %2 = graph.at @input[%y, %x] : i32
    %3 = arith.muli %1, %2 : i32
    %4 = arith.subi %0, %3 : i32
    graph.yield %4 : i32
  }
  graph.realize @out = @g[dim(@input, 0), dim(@input, 1) - 1] : tensor<?x?xi32>
}

// DEFINE: %{run} = weft-run %s --threads 3 --check-memory \
// DEFINE:   --feed 'input=[[5, 15, 16, 8, 14, 11], [22, 1, 17, 1, 22, 11], [14, 8, 16, 15, 5, 9]]' \
// DEFINE:   --feed gain=2 --fetch out
// CHECK{LITERAL}: out : tensor<3x5xi32> = [[-139, -449, -223, -207, -279], [1, -31, 1, -41, -439], [-195, -239, -447, -119, -79]]

// RUN: %{run} --schedule none | FileCheck %s

// @f serves only @g now, so each covers 3 rows of 5.
// RUN: %{run} --schedule cloned --stats - | FileCheck %s \
// RUN:   --check-prefixes=CHECK,CLONED
// CLONED: "f": {
// CLONED-NEXT: "max_bytes": 60,
// CLONED-NEXT: "points": 15{{$}}
// CLONED: "twin": {
// CLONED-NEXT: "max_bytes": 20,
// CLONED-NEXT: "points": 15{{$}}
schedule.def @cloned for @directives {
  schedule.stage @f {
    schedule.compute_root
  }
  schedule.stage @left {
    schedule.compute_root
    schedule.clone @f as @twin
  }
  schedule.stage @twin {
    schedule.compute_at @left y
  }
}

// RUN: %{run} --schedule cached_stage --stats - | FileCheck %s \
// RUN:   --check-prefixes=CHECK,CACHED-STAGE
// CACHED-STAGE: "f": {
// CACHED-STAGE-NEXT: "max_bytes": 72,
// CACHED-STAGE-NEXT: "points": 18{{$}}
// CACHED-STAGE: "row": {
// CACHED-STAGE-NEXT: "max_bytes": 20,
// CACHED-STAGE-NEXT: "points": 15{{$}}
schedule.def @cached_stage for @directives {
  schedule.stage @f {
    schedule.compute_root
  }
  schedule.stage @g {
    schedule.cache @f(y, x) as @row
  }
  schedule.stage @row {
    schedule.compute_at @g y
  }
}

// RUN: %{run} --schedule cached_tensor --stats - | FileCheck %s \
// RUN:   --check-prefixes=CHECK,CACHED-TENSOR
// CACHED-TENSOR: "transposed": {
// CACHED-TENSOR-NEXT: "max_bytes": 60,
// CACHED-TENSOR-NEXT: "points": 15{{$}}
schedule.def @cached_tensor for @directives {
  schedule.stage @g {
    schedule.cache @input(y, x) as @transposed
  }
  schedule.stage @transposed {
    schedule.compute_root
    schedule.reorder_storage x, y
  }
}

// Rows of 6 take the room of 8.
// RUN: %{run} --schedule aligned --stats - | FileCheck %s \
// RUN:   --check-prefixes=CHECK,ALIGNED
// ALIGNED: "f": {
// ALIGNED-NEXT: "max_bytes": 96,
// ALIGNED-NEXT: "points": 18{{$}}
schedule.def @aligned for @directives {
  schedule.stage @f {
    schedule.compute_root
    schedule.align_storage x by 4
  }
}

// The 3 rows become the innermost dimension, and take the room of 4.
// RUN: %{run} --schedule reordered --stats - | FileCheck %s \
// RUN:   --check-prefixes=CHECK,REORDERED
// REORDERED: "f": {
// REORDERED-NEXT: "max_bytes": 96,
// REORDERED-NEXT: "points": 18{{$}}
schedule.def @reordered for @directives {
  schedule.stage @f {
    schedule.compute_root
    schedule.reorder_storage x, y
    schedule.align_storage y by 4
  }
}

// The bound is one column more than is needed, and lets the loop unroll.
// RUN: %{run} --schedule bounded --stats - | FileCheck %s \
// RUN:   --check-prefixes=CHECK,BOUNDED
// BOUNDED: "left": {
// BOUNDED-NEXT: "max_bytes": 72,
// BOUNDED-NEXT: "points": 18{{$}}
schedule.def @bounded for @directives {
  schedule.stage @left {
    schedule.compute_root
    schedule.bound x = 0 to 6
    schedule.unroll x
  }
}

// RUN: %{run} --schedule memories --stats - | FileCheck %s \
// RUN:   --check-prefixes=CHECK,MEMORIES
// MEMORIES: "f": {
// MEMORIES-NEXT: "max_bytes": 8,
// MEMORIES-NEXT: "points": 18{{$}}
// MEMORIES: "left": {
// MEMORIES-NEXT: "max_bytes": 4,
// MEMORIES-NEXT: "points": 15{{$}}
schedule.def @memories for @directives {
  schedule.stage @f {
    schedule.store_at @g y
    schedule.compute_at @g x
    schedule.store_in stack
  }
  schedule.stage @left {
    schedule.compute_at @g x
    schedule.store_in heap
  }
}

// RUN: %{run} --schedule streamed | FileCheck %s
schedule.def @streamed for @directives {
  schedule.stage @f {
    schedule.compute_root
    schedule.vectorize x by 4
    schedule.stream
  }
  schedule.stage @g {
    schedule.vectorize x by 2
    schedule.stream
  }
}

// Prefetching beyond the last row is harmless.
// RUN: %{run} --schedule prefetched | FileCheck %s
schedule.def @prefetched for @directives {
  schedule.stage @f {
    schedule.compute_root
    schedule.prefetch @input at y by 2
  }
  schedule.stage @g {
    schedule.prefetch @f at y by 1
  }
}

// The first specialization that holds is the one that runs. Its shifted tail
// shows in the count: two tiles of 4 in each row of 5.
// RUN: %{run} --schedule specialized --stats - | FileCheck %s \
// RUN:   --check-prefixes=CHECK,SPECIALIZED
// SPECIALIZED: "g": {
// SPECIALIZED-NEXT: "max_bytes"
// SPECIALIZED-NEXT: "points": 24{{$}}
schedule.def @specialized for @directives {
  schedule.stage @g {
    schedule.specialize value(@gain) == 1 {
      schedule.vectorize x by 2 tail shift
    }
    schedule.specialize value(@gain) == 2 and dim(@input, 1) > 4 {
      schedule.unroll x by 4 tail shift
    }
    schedule.specialize dim(@input, 0) > 0
  }
}

// RUN: %{run} --schedule unspecialized --stats - | FileCheck %s \
// RUN:   --check-prefixes=CHECK,UNSPECIALIZED
// UNSPECIALIZED: "g": {
// UNSPECIALIZED-NEXT: "max_bytes"
// UNSPECIALIZED-NEXT: "points": 15{{$}}
schedule.def @unspecialized for @directives {
  schedule.stage @g {
    schedule.specialize value(@gain) == 2 and dim(@input, 1) > 6 {
      schedule.unroll x by 4 tail shift
    }
  }
}
