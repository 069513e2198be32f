// A pass that runs too early names what is missing.

// RUN: not weft-opt %s --weft-emit-entries 2>&1 | FileCheck %s \
// RUN:   --check-prefix=UNPRUNED
// UNPRUNED: error: run weft-expand-variables, weft-prune-to-entries and weft-order-state first

// RUN: not weft-opt %s --weft-check-bounds 2>&1 | FileCheck %s \
// RUN:   --check-prefix=NO-PIPELINE
// NO-PIPELINE: error: this graph has no pipeline; run weft-emit-entries first

// DEFINE: %{entries} = not weft-opt %s --weft-prune-to-entries \
// DEFINE:   --weft-order-state --weft-emit-entries
// RUN: %{entries} --weft-order-realizations --weft-materialize-loops 2>&1 \
// RUN:   | FileCheck %s --check-prefix=NO-LIMITS
// NO-LIMITS: error: run weft-relax-schedule, weft-limit-regions and weft-inline-stages first

// RUN: %{entries} --weft-limit-regions --weft-materialize-loops 2>&1 \
// RUN:   | FileCheck %s --check-prefix=NO-ORDER
// NO-ORDER: error: the schedule's order is missing or out of date; run weft-order-realizations

graph.def @g {
  graph.stage @f(%x) -> i32 {
    %0 = arith.index_cast %x : index to i32
    graph.yield %0 : i32
  }
  graph.realize @out = @f[4] : tensor<4xi32>
  graph.entry @run fetches [@out]
}

schedule.def @s for @g {
}
