// RUN: weft-opt %s --weft-convert-to-affine --verify-diagnostics

nest.kernel @vector_loop(%from: index, %to: index) {
  // expected-error @below {{run weft-unroll-loops and weft-vectorize-loops first}}
  nest.for vector %x = %from to %to {
  }
}
