// RUN: weft-opt %s --weft-place-buffers --split-input-file --verify-diagnostics

nest.entry @parallel(%in: memref<8xf32>, %out: memref<8xf32>) {
  %c1 = arith.constant 1 : index
  // expected-error @below {{only serial loops and branches can hold a launch}}
  nest.for parallel %i = %c1 to %c1 {
    gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
        threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
      %x = memref.load %in[%tx] : memref<8xf32>
      memref.store %x, %out[%tx] : memref<8xf32>
      gpu.terminator
    }
  }
}

// -----

nest.entry @in_place(%in: memref<8xf32>, %state: memref<?xi8> {nest.role = #nest.role<state>}) {
  %c1 = arith.constant 1 : index
  %v = nest.variable %state[64] : memref<?xi8> to memref<8xf32>
  // expected-error @below {{a kernel cannot change a variable}}
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %x = memref.load %in[%tx] : memref<8xf32>
    memref.store %x, %v[%tx] : memref<8xf32>
    gpu.terminator
  }
}
