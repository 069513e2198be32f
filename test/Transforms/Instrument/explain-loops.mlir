// RUN: weft-opt %s --weft-explain-loops 2>&1 -o /dev/null | FileCheck %s

// CHECK: remark: the loops, with their extents:
// CHECK-NEXT: store p [x: 4 folded], 32 bytes
// CHECK-NEXT: parallel y: 8
// CHECK-NEXT: for x: up to 8
// CHECK-NEXT: vector lanes: 8
// CHECK-NOT: remark
nest.entry @loops() {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %p = nest.storage "p" [%c0 to %c8] if %c0
      {dimensions = ["x"], folds = array<i64: 4>} : <1, f64>
  nest.for parallel %y = %c0 to %c8 {
    nest.for serial %x = %y to %c8 {
      nest.for vector %lane = %c0 to %c8 {
      } {loop_name = "lanes", owner = "f"}
    } {loop_name = "x", owner = "f"}
  } {loop_name = "y", owner = "f"}
}

nest.entry @no_loops() {
  %c0 = arith.constant 0 : index
}
