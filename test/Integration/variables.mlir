graph.def @state {
  graph.constant @one = dense<1> : tensor<i32>
  graph.constant @two = dense<2> : tensor<i32>
  graph.variable @v : tensor<i32> = @one
  graph.variable @w : tensor<i32> = @two
  graph.variable @derived : tensor<i32> = @next
  graph.initializer @init
  graph.initializer @init_v for [@v]
  graph.stage @plus_one() -> i32 {
    %0 = graph.at @v[] : i32
    %1 = arith.constant 1 : i32
    %2 = arith.addi %0, %1 : i32
    graph.yield %2 : i32
  }
  graph.realize @next = @plus_one[] : tensor<i32>
  graph.assign @bump(@v, @next)
  graph.assign_add @add(@v, @two)
  graph.assign_sub @sub(@v, @one)
  graph.read @after_add = @v after [@add]
  graph.read @final = @v last
  graph.assign @left(@v, @w)
  graph.assign @right(@w, @v)
  graph.group @swap after [@left, @right]
  graph.placeholder @table : tensor<?xi32>
  graph.stage @lookup() -> i32 {
    %0 = graph.at @add[] : i32
    %1 = arith.index_cast %0 : i32 to index
    %2 = graph.at @table[%1] : i32
    graph.yield %2 : i32
  }
  graph.realize @looked_up = @lookup[] : tensor<i32>
}

// DEFINE: %{run} = weft-run %s --check-memory --fetch init

// Nothing but variables is kept between runs.
// RUN: %{run} \
// RUN:   --then --fetch next --repeat 2 \
// RUN:   --then --fetch bump --repeat 2 | FileCheck %s --check-prefix=KEPT
// KEPT-COUNT-2: next : tensor<i32> = 2
// KEPT-NEXT: bump : tensor<i32> = 2
// KEPT-NEXT: bump : tensor<i32> = 3

// An initial value sees other variables initialized, not as they were.
// RUN: %{run} \
// RUN:   --then --fetch add \
// RUN:   --then --fetch init \
// RUN:   --then --fetch derived | FileCheck %s --check-prefix=INITIAL
// INITIAL: derived : tensor<i32> = 2

// Assigns run in declaration order, and direct uses see the start of the run.
// RUN: %{run} \
// RUN:   --then --fetch sub --fetch after_add --fetch v --fetch final \
// RUN:   | FileCheck %s --check-prefix=ORDER
// ORDER: sub : tensor<i32> = 2
// ORDER-NEXT: after_add : tensor<i32> = 3
// ORDER-NEXT: v : tensor<i32> = 1
// ORDER-NEXT: final : tensor<i32> = 2

// RUN: %{run} \
// RUN:   --then --fetch swap \
// RUN:   --then --fetch v --fetch w | FileCheck %s --check-prefix=SWAP
// SWAP: v : tensor<i32> = 2
// SWAP-NEXT: w : tensor<i32> = 1

// A feed cuts the graph, so the assign that it replaces does not run.
// RUN: %{run} \
// RUN:   --then --feed add=7 --fetch after_add \
// RUN:   --then --feed next=40 --fetch bump | FileCheck %s --check-prefix=CUT
// CUT: after_add : tensor<i32> = 1
// CUT-NEXT: bump : tensor<i32> = 40

// A scalar that the run computes can be a subscript.
// RUN: %{run} \
// RUN:   --then --feed 'table=[10, 11, 12, 13]' --fetch looked_up | FileCheck \
// RUN:   %s --check-prefix=COMPUTED
// COMPUTED: looked_up : tensor<i32> = 13

// RUN: not weft-run %s --fetch init_v \
// RUN:   --then --fetch swap 2>&1 | FileCheck %s --check-prefix=UNSET
// UNSET: error: the variable 'w' is uninitialized
// UNSET: note: first run an initializer or an assign that sets it
