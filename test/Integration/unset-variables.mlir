// RUN: weft-run %s --fetch ready --fetch value --then --fetch ready --fetch ready_after \
// RUN:   --then --fetch ready --fetch value | FileCheck %s
// RUN: weft-run %s --feed count=5 --fetch ready | FileCheck %s --check-prefix=FED

// CHECK:      ready : tensor<i1> = false
// CHECK-NEXT: value : tensor<i32> = 0
// CHECK-NEXT: ready : tensor<i1> = false
// CHECK-NEXT: ready_after : tensor<i1> = true
// CHECK-NEXT: ready : tensor<i1> = true
// CHECK-NEXT: value : tensor<i32> = 7
// FED: ready : tensor<i1> = true
graph.def @unset {
  graph.constant @seven = dense<7> : tensor<i32>
  graph.variable @count : tensor<i32>
  graph.assign @set(@count, @seven)
  graph.is_initialized @ready = @count
  graph.is_initialized @ready_after = @count after [@set]
  graph.read @value = @count or_zero
}
