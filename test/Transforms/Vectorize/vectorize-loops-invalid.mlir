// RUN: weft-opt %s --weft-vectorize-loops=explain --split-input-file \
// RUN:   --verify-diagnostics

nest.kernel @unbounded(%from: index, %to: index) {
  // expected-error @below {{cannot vectorize 'x' of 'f': its extent has no constant bound}}
  nest.for vector %x = %from to %to {
  } {loop_name = "x", owner = "f"}
}

// -----

nest.kernel @parallel_inside() {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  nest.for vector %x = %c0 to %c4 {
    // expected-error @below {{a parallel loop cannot lie in a vector loop}}
    nest.for parallel %y = %c0 to %c4 {
    }
  }
}

// -----

nest.kernel @storage_inside() {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  nest.for vector %x = %c0 to %c4 {
    // expected-error @below {{storage must lie outside vector loops; run weft-flatten-storage first}}
    %p = nest.alloc "p"() : memref<f32>
  }
}

// -----

func.func private @opaque(index)

nest.kernel @call_inside() {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  nest.for vector %x = %c0 to %c4 {
    // expected-error @below {{'func.call' cannot be vectorized}}
    func.call @opaque(%x) : (index) -> ()
  }
}

// -----

nest.kernel @gathers(%t: memref<?x?xf32>, %strided: memref<?xf32, strided<[2]>>) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  nest.for vector %x = %c0 to %c4 {
    // expected-remark @below {{its innermost dimension is not dense}}
    %sparse = memref.load %strided[%x] : memref<?xf32, strided<[2]>>
    %key = arith.fptosi %sparse : f32 to i32
    %i = arith.index_cast %key : i32 to index
    // expected-remark @below {{its lanes are not at constant distances}}
    %found = memref.load %t[%c0, %i] : memref<?x?xf32>
    // expected-remark @below {{its lanes lie in different rows; 'reorder_storage' can make the vectorized dimension the innermost}}
    %column = memref.load %t[%x, %c0] : memref<?x?xf32>
    %far = affine.apply affine_map<(x) -> (x * 100)>(%x)
    // expected-remark @below {{scatter: its lanes are too far apart}}
    memref.store %found, %t[%c0, %far] : memref<?x?xf32>
    %half = affine.apply affine_map<(x) -> (x floordiv 2)>(%x)
    // expected-remark @below {{scatter: several lanes share an element}}
    memref.store %column, %t[%c0, %half] : memref<?x?xf32>
  }
}
