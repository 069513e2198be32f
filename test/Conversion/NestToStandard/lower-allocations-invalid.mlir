// RUN: weft-opt %s --weft-lower-allocations --split-input-file \
// RUN:   --verify-diagnostics

nest.kernel @dynamic_stack(%n: index) {
  // expected-error @below {{'store_in stack' does not fit 'p': its size has no constant bound; store it at an inner loop, or on the heap}}
  %p = nest.alloc "p"(%n) {memory = 0 : i32} : memref<?xf32>
  %v = memref.load %p[%n] : memref<?xf32>
}

// -----

nest.kernel @stack_budget(%x: index) {
  %p = nest.alloc "p"() {memory = 0 : i32} : memref<200000xf32>
  // expected-error @below {{'store_in stack' does not fit 'q': a function may use 1 MiB of stack}}
  %q = nest.alloc "q"() {memory = 0 : i32} : memref<200000xf32>
  %v = memref.load %p[%x] : memref<200000xf32>
  memref.store %v, %q[%x] : memref<200000xf32>
}
