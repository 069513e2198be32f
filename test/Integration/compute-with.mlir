// Fused stages with different regions each compute exactly their own: 4 by 3
// for @p, 4 by 5 for @q and 2 by 3 for @r.

graph.def @uneven {
  graph.stage @p(%y, %x) -> i32 {
    %0 = arith.index_cast %y : index to i32
    %1 = arith.constant 11 : i32
    %2 = arith.muli %0, %1 : i32
    %3 = arith.index_cast %x : index to i32
    %4 = arith.addi %2, %3 : i32
    graph.yield %4 : i32
  }
  graph.stage @q(%y, %x) -> i32 {
    %0 = arith.index_cast %y : index to i32
    %1 = arith.index_cast %x : index to i32
    %2 = arith.muli %0, %1 : i32
    graph.yield %2 : i32
  }
  graph.stage @r(%y, %x) -> i32 {
    %0 = arith.index_cast %y : index to i32
    %1 = arith.index_cast %x : index to i32
    %2 = arith.subi %0, %1 : i32
    graph.yield %2 : i32
  }
  graph.stage @sum(%y, %x) -> i32 {
    %0 = graph.at @p[%y - 3, %x] : i32
    %1 = graph.at @q[%y + 2, %x * 2] : i32
    %2 = graph.at @r[%y floordiv 2, %x - 5] : i32
    %3 = arith.muli %1, %2 : i32
    %4 = arith.addi %0, %3 : i32
    graph.yield %4 : i32
  }
  graph.realize @out = @sum[4, 3] : tensor<4x3xi32>
}

// DEFINE: %{run} = weft-run %s --threads 3 --check-memory --fetch out
// CHECK{LITERAL}: out : tensor<4x3xi32> = [[-33, -16, -7], [-22, 3, 16], [-11, 30, 55], [0, 51, 82]]

// RUN: %{run} --schedule none | FileCheck %s

// RUN: %{run} --schedule align_none --stats - | FileCheck %s \
// RUN:   --check-prefixes=CHECK,ALIGN-NONE
// ALIGN-NONE: "p": {
// ALIGN-NONE-NEXT: "max_bytes"
// ALIGN-NONE-NEXT: "points": 12{{$}}
// ALIGN-NONE: "q": {
// ALIGN-NONE-NEXT: "max_bytes"
// ALIGN-NONE-NEXT: "points": 20{{$}}
// ALIGN-NONE: "r": {
// ALIGN-NONE-NEXT: "max_bytes"
// ALIGN-NONE-NEXT: "points": 6{{$}}
schedule.def @align_none for @uneven {
  schedule.stage @p {
    schedule.compute_root
  }
  schedule.stage @q {
    schedule.compute_root
    schedule.compute_with @p x
  }
  schedule.stage @r {
    schedule.compute_root
    schedule.compute_with @q y
  }
}

// RUN: %{run} --schedule align_start --stats - | FileCheck %s \
// RUN:   --check-prefixes=CHECK,ALIGN-START
// ALIGN-START: "p": {
// ALIGN-START-NEXT: "max_bytes"
// ALIGN-START-NEXT: "points": 12{{$}}
// ALIGN-START: "q": {
// ALIGN-START-NEXT: "max_bytes"
// ALIGN-START-NEXT: "points": 20{{$}}
// ALIGN-START: "r": {
// ALIGN-START-NEXT: "max_bytes"
// ALIGN-START-NEXT: "points": 6{{$}}
schedule.def @align_start for @uneven {
  schedule.stage @p {
    schedule.compute_root
    schedule.parallel y
  }
  schedule.stage @q {
    schedule.compute_root
    schedule.parallel y
    schedule.compute_with @p x align start
  }
  schedule.stage @r {
    schedule.compute_root
    schedule.parallel y
    schedule.compute_with @q y align start
  }
}

// RUN: %{run} --schedule align_end --stats - | FileCheck %s \
// RUN:   --check-prefixes=CHECK,ALIGN-END
// ALIGN-END: "p": {
// ALIGN-END-NEXT: "max_bytes"
// ALIGN-END-NEXT: "points": 12{{$}}
// ALIGN-END: "q": {
// ALIGN-END-NEXT: "max_bytes"
// ALIGN-END-NEXT: "points": 20{{$}}
// ALIGN-END: "r": {
// ALIGN-END-NEXT: "max_bytes"
// ALIGN-END-NEXT: "points": 6{{$}}
schedule.def @align_end for @uneven {
  schedule.stage @p {
    schedule.compute_root
    schedule.vectorize x by 2 tail guard
  }
  schedule.stage @q {
    schedule.compute_root
    schedule.vectorize x by 2 tail guard
    schedule.compute_with @p x align end
  }
  schedule.stage @r {
    schedule.compute_root
    schedule.compute_with @q y align end
  }
}

// Row by row, each row of @r is computed twice.
// RUN: %{run} --schedule inside_consumer --stats - | FileCheck %s \
// RUN:   --check-prefixes=CHECK,INSIDE-CONSUMER
// INSIDE-CONSUMER: "p": {
// INSIDE-CONSUMER-NEXT: "max_bytes"
// INSIDE-CONSUMER-NEXT: "points": 12{{$}}
// INSIDE-CONSUMER: "q": {
// INSIDE-CONSUMER-NEXT: "max_bytes"
// INSIDE-CONSUMER-NEXT: "points": 20{{$}}
// INSIDE-CONSUMER: "r": {
// INSIDE-CONSUMER-NEXT: "max_bytes"
// INSIDE-CONSUMER-NEXT: "points": 12{{$}}
schedule.def @inside_consumer for @uneven {
  schedule.stage @p {
    schedule.compute_at @sum y
  }
  schedule.stage @q {
    schedule.compute_at @sum y
    schedule.compute_with @p x align start
  }
  schedule.stage @r {
    schedule.compute_at @sum y
    schedule.compute_with @q y
  }
}
