// RUN: weft-run %s --threads 1 --trace %t.json --fetch out=/dev/null
// RUN: %python -c "import json, sys; [print(e['name'], *e['args'].values()) for e in json.load(sys.stdin)['traceEvents']]" \
// RUN:   < %t.json | FileCheck %s --match-full-lines

// The window warms up and slides, and the tail is shorter.
// CHECK:      ramp [0, 0] [1, 10]
// CHECK-NEXT: ramp [1, 0] [4, 10]
// CHECK-NEXT: pairs [0, 0] [4, 10]
// CHECK-NEXT: ramp [5, 0] [2, 10]
// CHECK-NEXT: pairs [4, 0] [2, 10]
// CHECK-NOT: {{.}}

// RUN: weft-run %s --trace %t.svg --fetch out=/dev/null && FileCheck %s --check-prefix=SVG < %t.svg
// SVG: ramp</text>{{.*}}[0:7, 0:10]: 3 boxes, 1.00x its points
// SVG-COUNT-5: <rect

// RUN: not weft-run %s --trace %t.png --fetch out 2>&1 | FileCheck %s --check-prefix=BAD
// BAD: must end in .json or .svg

graph.def @g {
  graph.stage @ramp(%y, %x) -> i32 {
    %v = arith.index_cast %y : index to i32
    graph.yield %v : i32
  }
  graph.stage @pairs(%y, %x) -> i32 {
    %a = graph.at @ramp[%y, %x] : i32
    %b = graph.at @ramp[%y + 1, %x] : i32
    %sum = arith.addi %a, %b : i32
    graph.yield %sum : i32
  }
  graph.realize @out = @pairs[6, 10] : tensor<6x10xi32>
}

schedule.def @strips for @g {
  schedule.stage @pairs {
    schedule.split y into strip, y by 4 tail guard
    schedule.vectorize x by 4
  }
  schedule.stage @ramp {
    schedule.store_root
    schedule.compute_at @pairs strip
  }
}
