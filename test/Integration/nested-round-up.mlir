// The surplus lanes of an inner vector loop stay masked, though the outer one
// may overrun its rows.

// RUN: weft-opt %s --weft-to-loops --mlir-print-ir-after=weft-flatten-storage -o /dev/null 2>&1 \
// RUN:   | FileCheck %s --check-prefix=IR
// IR-NOT: nest.overrun
// RUN: weft-run %s --check-memory --feed 'x=[[1, 2, 3], [4, 5, 6]]' | FileCheck %s
// CHECK{LITERAL}: [[1, 2, 3], [4, 5, 6]]
graph.def @nested {
  graph.placeholder @x : tensor<?x?xi32>
  graph.stage @inner(%y, %x) -> i32 {
    %v = graph.at @x[%y, %x] : i32
    graph.yield %v : i32
  }
  graph.stage @outer(%y, %x) -> i32 {
    %v = graph.at @inner[%y, %x] : i32
    graph.yield %v : i32
  }
  graph.realize @out = @outer[dim(@x, 0), dim(@x, 1)] : tensor<?x?xi32>
  graph.entry @run fetches [@out]
}

schedule.def @columns for @nested {
  schedule.stage @inner {
    schedule.compute_root
    schedule.reorder x, y
    schedule.vectorize x by 4 tail round_up
    schedule.vectorize y by 4 tail round_up
  }
}
