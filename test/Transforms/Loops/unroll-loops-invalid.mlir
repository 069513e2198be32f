// RUN: weft-opt %s --weft-unroll-loops=max-ops=100 --split-input-file \
// RUN:   --verify-diagnostics

nest.kernel @unbounded(%from: index, %to: index) {
  // expected-error @below {{cannot unroll 'x' of 'f': its extent has no constant bound; add 'by' and a factor, or 'bound' the dimension}}
  nest.for unrolled %x = %from to %to {
  } {loop_name = "x", owner = "f"}
}

// -----

// Either loop alone would fit.
nest.kernel @nested() {
  %c0 = arith.constant 0 : index
  %c20 = arith.constant 20 : index
  // expected-error @below {{cannot unroll 'y' of 'f': it may run 20 times, and here the limit is 4; use 'by' with a smaller factor}}
  nest.for unrolled %y = %c0 to %c20 {
    nest.for unrolled %x = %c0 to %c20 {
    } {loop_name = "x", owner = "f"}
  } {loop_name = "y", owner = "f"}
}
