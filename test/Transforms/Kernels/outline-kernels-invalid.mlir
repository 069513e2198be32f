// RUN: weft-opt %s --weft-outline-kernels=max-ops=2 --verify-diagnostics

nest.entry @run(%n: index, %value: f32, %out: memref<?xf32>) {
  // expected-error @below {{the loops of 'f' and of the stages inside them have 3 ops, but the limit is 2; compute some of those stages at root}}
  nest.produce {
    nest.for serial %x = %n to %n {
      memref.store %value, %out[%x] : memref<?xf32>
    } {owner = "f"}
  }
}
