// RUN: weft-opt %s --weft-phase-graph --weft-phase-entries --weft-phase-loops \
// RUN:   --weft-phase-storage | FileCheck %s --implicit-check-not=memref.copy

// A run that fails after it has stored its row puts the old one back.
// RUN: rm -rf %t && mkdir %t
// RUN: weft-compile %s --graph cache -o %t/libcache.so --header %t/libcache.h
// RUN: %cc -I %t %S/Inputs/patch-in-place.c %t/libcache.so -o %t/main
// RUN: %t/main | FileCheck %s --check-prefix=STATE

// STATE: status 0, value 5, rows 0 5 0 0
// STATE: status 2, value 5, rows 0 5 0 0
// STATE: status 0, value 5, rows 0 5 0 7

// CHECK-LABEL: nest.entry @cache_run(
// CHECK:      %[[V:.*]] = nest.variable
// CHECK:      memref.load %[[V]]
// CHECK-NEXT: memref.store %{{.*}}, %[[OLD:.*]][
// CHECK:      nest.savepoint
// CHECK:      memref.store %{{.*}}, %[[V]][
// CHECK:      nest.failed_since
// CHECK:      memref.load %[[OLD]][
// CHECK-NEXT: memref.store %{{.*}}, %[[V]][
graph.def @cache {
  graph.placeholder @position : tensor<i32>
  graph.placeholder @row : tensor<1xi32>
  graph.placeholder @key : tensor<1xi32>
  graph.variable @rows : tensor<4x1xi32>
  graph.read @old = @rows or_zero
  graph.stage @new(%y, %x) -> i32 {
    %value = graph.at @old[%y, %x] : i32
    graph.yield %value : i32
  }
  graph.update @insert of @new(%x) {
    %position = graph.at @position[] : i32
    %y = arith.index_cast %position : i32 to index
    %value = graph.at @row[%x] : i32
    graph.store %value into [%y, %x] : i32
  }
  graph.realize @next = @new[4, 1] : tensor<4x1xi32>
  graph.assign @set(@rows, @next)
  graph.group @done after [@set]
  graph.stage @lookup() -> i32 {
    %key = graph.at @key[0] : i32
    %y = arith.index_cast %key : i32 to index
    %value = graph.at @next[%y, 0] : i32
    graph.yield %value : i32
  }
  graph.realize @found = @lookup[] : tensor<i32>
  graph.entry @run fetches [@found, @done]
}

// CHECK-LABEL: nest.entry @selected_run(
// CHECK:      nest.savepoint
// CHECK:      scf.if
// CHECK-NEXT: memref.store
// CHECK:      nest.failed_since
graph.def @selected {
  graph.placeholder @position : tensor<i32>
  graph.variable @rows : tensor<4x32xi32>
  graph.stage @new(%y, %x) -> i32 {
    %position = graph.at @position[] : i32
    %row = arith.index_cast %position : i32 to index
    %isHere = arith.cmpi eq, %y, %row : index
    %old = graph.at @rows[%y, %x] : i32
    %value = arith.select %isHere, %position, %old : i32
    graph.yield %value : i32
  }
  graph.realize @next = @new[4, 32] : tensor<4x32xi32>
  graph.assign @set(@rows, @next)
  graph.group @done after [@set]
  graph.entry @run fetches [@done]
}
