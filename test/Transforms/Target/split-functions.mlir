// RUN: weft-opt %s --weft-split-functions='max-size=30 part-size=16' | FileCheck %s

// The last part is cut first. It takes its stack slot along.
// CHECK-LABEL: func private @two_loops.part0
// CHECK-SAME:    (%{{.*}}: memref<index>, %[[COUNT:.*]]: index)
// CHECK-SAME:    "noinline"
// CHECK-DAG:     memref.alloca
// CHECK-DAG:     arith.constant 0
// CHECK:         scf.for %{{.*}} to %[[COUNT]]

// CHECK-LABEL: func private @two_loops.part1
// CHECK:         %[[SUM:.*]] = scf.for
// CHECK:         return %[[SUM]]

// CHECK-LABEL: func @two_loops
// CHECK-NEXT:    %[[SUM:.*]] = call @two_loops.part1
// CHECK-NEXT:    call @two_loops.part0(%{{.*}}, %[[SUM]])
// CHECK-NEXT:    return
func.func @two_loops(%n: index, %out: memref<index>) {
  %slot = memref.alloca() : memref<index>
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %sum = scf.for %i = %c0 to %n step %c1 iter_args(%partial = %c0) -> index {
    %next = arith.addi %partial, %i : index
    scf.yield %next : index
  }
  scf.for %i = %c0 to %sum step %c1 {
    memref.store %i, %slot[] : memref<index>
    %value = memref.load %slot[] : memref<index>
    memref.store %value, %out[] : memref<index>
  }
  return
}

// A slot that carries a value from one iteration to the next stays outside.
// CHECK-LABEL: func private @carried.part0
// CHECK-NOT:     memref.alloca
// CHECK-LABEL: func @carried(
// CHECK-NEXT:    memref.alloca
func.func @carried(%n: index, %first: i1) {
  %slot = memref.alloca() : memref<index>
  scf.for %i = %n to %n step %n {
    scf.if %first {
      memref.store %i, %slot[] : memref<index>
    } else {
      %old = memref.load %slot[] : memref<index>
      %0 = arith.addi %old, %i : index
      %1 = arith.muli %0, %0 : index
      %2 = arith.muli %1, %1 : index
      %3 = arith.muli %2, %2 : index
      memref.store %3, %slot[] : memref<index>
    }
  }
  return
}

// CHECK-LABEL: func @small
// CHECK-NEXT:    arith.addi
func.func @small(%n: index) -> index {
  %0 = arith.addi %n, %n : index
  return %0 : index
}
