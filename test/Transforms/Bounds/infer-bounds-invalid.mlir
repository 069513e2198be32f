// RUN: weft-opt %s --weft-infer-bounds --verify-diagnostics

nest.entry @idle_prefetch(%t: memref<?xf32>, %from: index, %to: index) {
  nest.for serial %x = %from to %to {
    // expected-error @below {{nothing in this loop reads what it would prefetch}}
    nest.prefetch %t [%from to %to] ahead 2 : memref<?xf32>
  }
}
