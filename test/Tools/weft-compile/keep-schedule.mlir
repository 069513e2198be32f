// The schedule of a function, for the sizes that its argument suggests.
// RUN: weft-compile %s --cores 4 -o %t.mlir 2>&1 | count 0
// RUN: FileCheck %s < %t.mlir
// CHECK: schedule.def @kept for @grow {
// CHECK: schedule.parallel
// RUN: weft-run %s %t.mlir --feed 'arg0=[0, 0]' --fetch result0 | FileCheck %s --check-prefix=RESULT
// RESULT: result0 : tensor<2xf32> = [1.0, 1.0]

// RUN: weft-compile %s --cores 1 -o %t.mlir
// RUN: not grep parallel %t.mlir

// RUN: cp %s %t.mlir
// RUN: not weft-compile %t.mlir -o %t.mlir 2> %t
// RUN: cmp %s %t.mlir
// RUN: not weft-compile %s -o %t.mlir --header %t.h 2>> %t
// RUN: sed 's/array<i64: 1000000>}/"large"}/' %s | not weft-compile - -o %t.o 2>> %t
// RUN: sed 's/1000000>}/1, 2>}/' %s | not weft-compile - -o %t.o 2>> %t
// RUN: FileCheck %s --check-prefix=BAD < %t
// BAD: error: cannot write '{{.*}}.mlir': it is an input
// BAD: error: a schedule has no C interface
// BAD: error: 'graph.estimate' must be like
// BAD: error: the estimate has rank 2

func.func @grow(%x: tensor<?xf32> {graph.estimate = array<i64: 1000000>}) -> tensor<?xf32> {
  %y = math.exp %x : tensor<?xf32>
  return %y : tensor<?xf32>
}
