// RUN: weft-opt %s --weft-verify-phase=phase=kernels --split-input-file --verify-diagnostics
// RUN: echo | not weft-opt --weft-verify-phase=phase=kernel 2>&1 | FileCheck %s
// CHECK: error: no phase named 'kernel'
// CHECK: note: did you mean 'kernels'?

nest.entry @late(%feed: memref<f32> {nest.role = #nest.role<feed>}) {
  // expected-error @below {{'nest.produce' cannot be left after the phase 'kernels': the phase 'kernels' removes it}}
  nest.produce {
  }
}

// -----

nest.entry @early(%feed: memref<f32> {nest.role = #nest.role<feed>}) {
  // expected-error @below {{'offload.wait' cannot be left after the phase 'kernels': only the phase 'launches' creates it}}
  %ok = offload.wait
}

// -----

// expected-error @below {{argument 0 of this entry has no 'nest.role'}}
nest.entry @roles(%feed: memref<f32>) {
}

// -----

nest.kernel @effects(%value: f32, %buffer: memref<f32>) {
  // expected-error @below {{this writes argument 1 of its kernel, which is not 'nest.written'}}
  memref.store %value, %buffer[] : memref<f32>
}
