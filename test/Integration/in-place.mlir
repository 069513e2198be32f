// Which entries still copy a new value into its variable, and that all give the
// same results either way.

// RUN: weft-opt %s --weft-to-loops=schedule=guard | FileCheck %s --check-prefixes=CODE,GUARD
// RUN: weft-opt %s --weft-to-loops=schedule=shift | FileCheck %s --check-prefixes=CODE,SHIFT

// DEFINE: %{run} = weft-run %s --check-memory --threads 2 --fetch init \
// DEFINE:   --then --entry triple --then --entry show --then --entry momentum \
// DEFINE:   --then --entry show --then --entry swap --then --entry show \
// DEFINE:   --then --entry mirror --then --entry show \
// DEFINE:   --then --entry probe --feed table=[7,8,9] --then --entry show
// RUN: %{run} --schedule none | FileCheck %s
// RUN: %{run} --schedule guard | FileCheck %s
// RUN: %{run} --schedule shift | FileCheck %s
// CHECK:      v : tensor<6xi32> = [3, 6, 9, 12, 15, 18]
// CHECK-NEXT: w : tensor<6xi32> = [1, 2, 3, 4, 5, 6]
// CHECK-NEXT: v : tensor<6xi32> = [-1, -2, -3, -4, -5, -6]
// CHECK-NEXT: w : tensor<6xi32> = [4, 8, 12, 16, 20, 24]
// CHECK-NEXT: v : tensor<6xi32> = [4, 8, 12, 16, 20, 24]
// CHECK-NEXT: w : tensor<6xi32> = [-1, -2, -3, -4, -5, -6]
// CHECK-NEXT: v : tensor<6xi32> = [24, 20, 16, 12, 8, 4]
// CHECK-NEXT: w : tensor<6xi32> = [-1, -2, -3, -4, -5, -6]
// CHECK-NEXT: found : tensor<6xi32> = [9, 8, 7, 7, 7, 7]
// CHECK-NEXT: v : tensor<6xi32> = [72, 60, 48, 36, 24, 12]

graph.def @g {
  graph.constant @start = dense<[1, 2, 3, 4, 5, 6]> : tensor<6xi32>
  graph.variable @v : tensor<6xi32> = @start
  graph.variable @w : tensor<6xi32> = @start
  graph.initializer @init

  // CODE-LABEL: func.func @g_triple(
  // GUARD-NOT:  memref.copy
  // SHIFT:      memref.copy
  graph.stage @thrice(%x) -> i32 {
    %old = graph.at @v[%x] : i32
    %c3 = arith.constant 3 : i32
    %new = arith.muli %old, %c3 : i32
    graph.yield %new : i32
  }
  graph.realize @tripled = @thrice[6] : tensor<6xi32>
  graph.assign @set(@v, @tripled)
  graph.entry @triple fetches [@tripling]
  graph.group @tripling after [@set]

  // One new value feeds the next, and both are stored as vectors.
  // CODE-LABEL:   func.func @g_momentum(
  // CODE-NOT:     memref.copy
  // CODE:         arith.addi {{.*}} : vector<
  // CODE-NOT:     memref.copy
  // CODE:         arith.subi {{.*}} : vector<
  // CODE-NOT:     memref.copy
  graph.assign_add @speed(@w, @v)
  graph.assign_sub @move(@v, @speed)
  graph.group @moving after [@move]
  graph.entry @momentum fetches [@moving]

  // CODE-LABEL:   func.func @g_swap(
  // CODE-COUNT-3: memref.copy
  graph.assign @left(@v, @w)
  graph.assign @right(@w, @v)
  graph.group @swapping after [@left, @right]
  graph.entry @swap fetches [@swapping]

  // CODE-LABEL: func.func @g_mirror(
  // CODE:       memref.copy
  graph.stage @backwards(%x) -> i32 {
    %old = graph.at @v[5 - %x] : i32
    graph.yield %old : i32
  }
  graph.realize @mirrored = @backwards[6] : tensor<6xi32>
  graph.assign @turn(@v, @mirrored)
  graph.group @turning after [@turn]
  graph.entry @mirror fetches [@turning]

  // A read that may fail needs the new value.
  // CODE-LABEL: func.func @g_probe(
  // CODE:       memref.copy
  graph.placeholder @table : tensor<?xi32>
  graph.stage @lookup(%x) -> i32 {
    %new = graph.at @set[%x] : i32
    %position = arith.index_cast %new : i32 to index
    %value = graph.at @table[%position floordiv 60 + %position floordiv 72] : i32
    graph.yield %value : i32
  }
  graph.realize @found = @lookup[6] : tensor<6xi32>
  graph.entry @probe fetches [@found]

  // CODE-LABEL: func.func @g_show(
  graph.entry @show fetches [@v, @w]
}

schedule.def @guard for @g {
  schedule.stage @thrice {
    schedule.vectorize x by 4 tail guard
    schedule.parallel x
  }
}

schedule.def @shift for @g {
  schedule.stage @thrice {
    schedule.vectorize x by 4 tail shift
  }
}
