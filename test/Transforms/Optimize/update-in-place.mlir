// RUN: weft-opt %s --weft-update-in-place | FileCheck %s

!vector = memref<20xf32>

// CHECK-LABEL: func.func @guarded_tail
// CHECK:      %[[V:.*]] = memref.view
// CHECK-NOT:  nest.alloc
// CHECK:      memref.load %[[V]][%[[X:.*]]]
// CHECK-NEXT: memref.store %{{.*}}, %[[V]][%[[X]]]
// CHECK-NOT:  memref.copy
func.func @guarded_tail(%state: memref<?xi8>) {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %v = memref.view %state[%c0][] : memref<?xi8> to !vector
  %new = nest.alloc "new"() : !vector
  nest.for parallel %xo = %c0 to %c3 {
    %lanes = affine.min affine_map<(xo) -> (8, 20 - 8 * xo)>(%xo)
    nest.for vector %xi = %c0 to %lanes {
      %x = affine.apply affine_map<(xo, xi) -> (8 * xo + xi)>(%xo, %xi)
      %old = memref.load %v[%x] : !vector
      memref.store %old, %new[%x] : !vector
    }
  }
  memref.copy %new, %v : !vector to !vector
  return
}

// CHECK-LABEL: func.func @shifted_tail
// CHECK: memref.copy
func.func @shifted_tail(%state: memref<?xi8>) {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %c8 = arith.constant 8 : index
  %v = memref.view %state[%c0][] : memref<?xi8> to !vector
  %new = nest.alloc "new"() : !vector
  nest.for serial %xo = %c0 to %c3 {
    nest.for vector %xi = %c0 to %c8 {
      %x = affine.min affine_map<(xo, xi) -> (8 * xo + xi, 12 + xi)>(%xo, %xi)
      %old = memref.load %v[%x] : !vector
      memref.store %old, %new[%x] : !vector
    }
  }
  memref.copy %new, %v : !vector to !vector
  return
}

// CHECK-LABEL: func.func @other_point
// CHECK: memref.copy
func.func @other_point(%state: memref<?xi8>) {
  %c0 = arith.constant 0 : index
  %c20 = arith.constant 20 : index
  %v = memref.view %state[%c0][] : memref<?xi8> to !vector
  %new = nest.alloc "new"() : !vector
  nest.for serial %x = %c0 to %c20 {
    %first = memref.load %v[%c0] : !vector
    memref.store %first, %new[%x] : !vector
  }
  memref.copy %new, %v : !vector to !vector
  return
}

// CHECK-LABEL: func.func @check_in_the_loop
// CHECK: memref.copy
func.func @check_in_the_loop(%state: memref<?xi8>, %value: f32, %ok: i1) {
  %c0 = arith.constant 0 : index
  %c20 = arith.constant 20 : index
  %v = memref.view %state[%c0][] : memref<?xi8> to !vector
  %new = nest.alloc "new"() : !vector
  nest.for serial %x = %c0 to %c20 {
    nest.check deferred %ok else 2 ["outside"]()
    memref.store %value, %new[%x] : !vector
  }
  memref.copy %new, %v : !vector to !vector
  return
}

// The loop waits for a reader of the old value, an allocation and a check.
// CHECK-LABEL: func.func @delayed
// CHECK:      %[[V:.*]] = memref.view
// CHECK:      memref.load %[[V]]
// CHECK-NEXT: memref.store
// CHECK-NEXT: nest.check
// CHECK-NEXT: nest.for
// CHECK-NEXT: memref.store %{{.*}}, %[[V]]
// CHECK-NOT:  memref.copy
func.func @delayed(%state: memref<?xi8>, %value: f32, %ok: i1) {
  %c0 = arith.constant 0 : index
  %c20 = arith.constant 20 : index
  %v = memref.view %state[%c0][] : memref<?xi8> to !vector
  %new = nest.alloc "new"() : !vector
  %other = nest.alloc "other"() : !vector
  nest.for serial %x = %c0 to %c20 {
    memref.store %value, %new[%x] : !vector
  }
  %old = memref.load %v[%c0] : !vector
  memref.store %old, %other[%c0] : !vector
  nest.check %ok else 2 ["outside"]()
  memref.copy %new, %v : !vector to !vector
  return
}

// It cannot wait for an allocation that needs its result.
// CHECK-LABEL: func.func @later_allocation
// CHECK: memref.copy
func.func @later_allocation(%state: memref<?xi8>, %value: f32) {
  %c0 = arith.constant 0 : index
  %c20 = arith.constant 20 : index
  %v = memref.view %state[%c0][] : memref<?xi8> to !vector
  %new = nest.alloc "new"() : !vector
  %other = nest.alloc "other"() : !vector
  nest.for serial %x = %c0 to %c20 {
    memref.store %value, %new[%x] : !vector
  }
  %first = memref.load %new[%c0] : !vector
  memref.store %first, %other[%c0] : !vector
  memref.copy %new, %v : !vector to !vector
  return
}

// Storage that must be on the stack cannot fail, and moves with its loop.
// CHECK-LABEL: func.func @own_stack_storage
// CHECK:     nest.alloc "later"
// CHECK:     nest.alloc "tile"
// CHECK-NOT: memref.copy
func.func @own_stack_storage(%state: memref<?xi8>, %step: f32) {
  %c0 = arith.constant 0 : index
  %c20 = arith.constant 20 : index
  %v = memref.view %state[%c0][] : memref<?xi8> to !vector
  %new = nest.alloc "new"() : !vector
  nest.for parallel %x = %c0 to %c20 {
    %tile = nest.alloc "tile"() {memory = 0 : i32} : memref<f32>
    memref.store %step, %tile[] : memref<f32>
    %value = memref.load %tile[] : memref<f32>
    memref.store %value, %new[%x] : !vector
  }
  %later = nest.alloc "later"() : memref<f32>
  memref.store %step, %later[] : memref<f32>
  memref.copy %new, %v : !vector to !vector
  return
}
