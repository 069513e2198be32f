// RUN: weft-opt %s --weft-flatten-storage --split-input-file \
// RUN:   --verify-diagnostics

nest.entry @foreign_buffer(%p: !nest.buffer<0, f32>) {
  // expected-error @below {{this buffer is no 'nest.storage'}}
  %v = nest.load %p[] : <0, f32>
}

// -----

nest.entry @unbounded_hoist(%sizes: memref<?xindex>, %n: index) {
  %c0 = arith.constant 0 : index
  nest.for serial %x = %c0 to %n {
    %size = memref.load %sizes[%x] : memref<?xindex>
    // expected-error @below {{the storage of 'p' cannot move out of its loops, as its size has no bound there}}
    %p = nest.storage "p" [%c0 to %size] if %c0
        {dimensions = ["x"], hoist = 1 : i32} : <1, f32>
  }
}
