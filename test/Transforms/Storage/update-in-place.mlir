// RUN: weft-opt %s --weft-update-in-place | FileCheck %s

!vector = memref<20xf32>

// CHECK-LABEL: nest.entry @guarded_tail
// CHECK:      %[[V:.*]] = nest.variable
// CHECK-NOT:  nest.alloc
// CHECK:      memref.load %[[V]][%[[X:.*]]]
// CHECK-NEXT: memref.store %{{.*}}, %[[V]][%[[X]]]
// CHECK-NOT:  memref.copy
nest.entry @guarded_tail(%state: memref<?xi8>) {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %v = nest.variable %state[0] : memref<?xi8> to !vector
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
}

// CHECK-LABEL: nest.entry @shifted_tail
// CHECK: memref.copy
nest.entry @shifted_tail(%state: memref<?xi8>) {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %c8 = arith.constant 8 : index
  %v = nest.variable %state[0] : memref<?xi8> to !vector
  %new = nest.alloc "new"() : !vector
  nest.for serial %xo = %c0 to %c3 {
    nest.for vector %xi = %c0 to %c8 {
      %x = affine.min affine_map<(xo, xi) -> (8 * xo + xi, 12 + xi)>(%xo, %xi)
      %old = memref.load %v[%x] : !vector
      memref.store %old, %new[%x] : !vector
    }
  }
  memref.copy %new, %v : !vector to !vector
}

// CHECK-LABEL: nest.entry @other_point
// CHECK: memref.copy
nest.entry @other_point(%state: memref<?xi8>) {
  %c0 = arith.constant 0 : index
  %c20 = arith.constant 20 : index
  %v = nest.variable %state[0] : memref<?xi8> to !vector
  %new = nest.alloc "new"() : !vector
  nest.for serial %x = %c0 to %c20 {
    %first = memref.load %v[%c0] : !vector
    memref.store %first, %new[%x] : !vector
  }
  memref.copy %new, %v : !vector to !vector
}

// CHECK-LABEL: nest.entry @check_in_the_loop
// CHECK: memref.copy
nest.entry @check_in_the_loop(%state: memref<?xi8>, %value: f32, %ok: i1) {
  %c0 = arith.constant 0 : index
  %c20 = arith.constant 20 : index
  %v = nest.variable %state[0] : memref<?xi8> to !vector
  %new = nest.alloc "new"() : !vector
  nest.for serial %x = %c0 to %c20 {
    nest.check deferred %ok else 2 ["outside"]()
    memref.store %value, %new[%x] : !vector
  }
  memref.copy %new, %v : !vector to !vector
}

// The loop waits for a reader of the old value, an allocation and a check.
// CHECK-LABEL: nest.entry @delayed
// CHECK:      %[[V:.*]] = nest.variable
// CHECK:      memref.load %[[V]]
// CHECK-NEXT: memref.store
// CHECK-NEXT: nest.check
// CHECK-NEXT: nest.for
// CHECK-NEXT: memref.store %{{.*}}, %[[V]]
// CHECK-NOT:  memref.copy
nest.entry @delayed(%state: memref<?xi8>, %value: f32, %ok: i1) {
  %c0 = arith.constant 0 : index
  %c20 = arith.constant 20 : index
  %v = nest.variable %state[0] : memref<?xi8> to !vector
  %new = nest.alloc "new"() : !vector
  %other = nest.alloc "other"() : !vector
  nest.for serial %x = %c0 to %c20 {
    memref.store %value, %new[%x] : !vector
  }
  %old = memref.load %v[%c0] : !vector
  memref.store %old, %other[%c0] : !vector
  nest.check %ok else 2 ["outside"]()
  memref.copy %new, %v : !vector to !vector
}

// It cannot wait for an allocation that needs its result.
// CHECK-LABEL: nest.entry @later_allocation
// CHECK: memref.copy
nest.entry @later_allocation(%state: memref<?xi8>, %value: f32) {
  %c0 = arith.constant 0 : index
  %c20 = arith.constant 20 : index
  %v = nest.variable %state[0] : memref<?xi8> to !vector
  %new = nest.alloc "new"() : !vector
  %other = nest.alloc "other"() : !vector
  nest.for serial %x = %c0 to %c20 {
    memref.store %value, %new[%x] : !vector
  }
  %first = memref.load %new[%c0] : !vector
  memref.store %first, %other[%c0] : !vector
  memref.copy %new, %v : !vector to !vector
}

// Storage that must be on the stack cannot fail, and moves with its loop.
// CHECK-LABEL: nest.entry @own_stack_storage
// CHECK:     nest.alloc "later"
// CHECK:     nest.alloc "tile"
// CHECK-NOT: memref.copy
nest.entry @own_stack_storage(%state: memref<?xi8>, %step: f32) {
  %c0 = arith.constant 0 : index
  %c20 = arith.constant 20 : index
  %v = nest.variable %state[0] : memref<?xi8> to !vector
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
}
