// RUN: weft-opt %s --weft-select-schedule \
// RUN:   | FileCheck %s --check-prefix=DEFAULT --implicit-check-not=schedule.def
// RUN: weft-opt %s --weft-select-schedule=schedule=small \
// RUN:   | FileCheck %s --check-prefix=NAMED --implicit-check-not=schedule.def
// RUN: weft-opt %s --weft-select-schedule=schedule=none \
// RUN:   | FileCheck %s --check-prefix=NONE --implicit-check-not=schedule.def
// RUN: weft-opt %s --weft-select-schedule=schedule=auto \
// RUN:   | FileCheck %s --check-prefix=AUTO --implicit-check-not=schedule.def

// DEFAULT: schedule.def @fast for @a
// DEFAULT: schedule.def @fast for @b
// DEFAULT: schedule.def @auto for @c generated

// NAMED: schedule.def @small for @a
// NAMED: schedule.def @fast for @b
// NAMED: schedule.def @auto for @c generated

// NONE:      schedule.def @none for @a generated {
// NONE-NEXT:   schedule.stage @p {
// NONE-NEXT:     schedule.compute_root
// NONE-NEXT:   }
// NONE-NEXT:   schedule.stage @f {
// NONE-NEXT:     schedule.compute_root
// NONE-NEXT:   }
// NONE-NEXT: }
// NONE:      schedule.def @none for @b
// NONE:      schedule.def @none for @c

// AUTO:      schedule.def @auto for @a generated {
// AUTO-NEXT:   schedule.auto
// AUTO-NEXT: }
// AUTO:      schedule.def @auto for @b
// AUTO:      schedule.def @auto for @c

graph.def @a {
  graph.placeholder @t : tensor<?xf32>
  graph.pad @p(x) = @t edge
  graph.stage @f(%x) -> f32 {
    %v = graph.at @p[%x] : f32
    graph.yield %v : f32
  }
}
schedule.def @fast for @a {
}
schedule.def @small for @a {
}

graph.def @b {
}
schedule.def @fast for @b {
}

graph.def @c {
}
