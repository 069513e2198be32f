// RUN: weft-opt %s --weft-map-threads --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-LABEL: nest.entry @shapes
// CHECK:       nest.for gpu_blocks
// CHECK:         nest.for gpu_blocks
// CHECK:           nest.for gpu_threads
// CHECK:             nest.for gpu_threads
// CHECK:             } {id_count = 8 : i64, id_stride = 1 : i64}
// CHECK-NEXT:      } {id_count = 3 : i64, id_stride = 8 : i64}
// One thread runs the store that is in no thread loop.
// CHECK:           nest.for gpu_threads
// CHECK-NEXT:        memref.store
// CHECK-NEXT:      } {id_count = 1 : i64, id_stride = 1 : i64}
// CHECK-NEXT:    }{{$}}
// CHECK-NEXT:  } {axis = 1 : i64}
nest.entry @shapes(%out: memref<?xf32>, %n: index, %v: f32) {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %width = affine.min affine_map<(n) -> (n, 8)>(%n)
  nest.for gpu_blocks %yo = %c0 to %n {
    nest.for gpu_blocks %xo = %c0 to %n {
      nest.for gpu_threads %y = %c0 to %c3 {
        nest.for gpu_threads %x = %c0 to %width {
          memref.store %v, %out[%x] : memref<?xf32>
        }
      }
      memref.store %v, %out[%xo] : memref<?xf32>
    }
  }
}

// -----

nest.entry @unbounded(%n: index) {
  %c0 = arith.constant 0 : index
  nest.for gpu_blocks %b = %c0 to %n {
    // expected-error @below {{cannot map 'x' of 'f' onto threads: its extent has no constant bound}}
    nest.for gpu_threads %x = %c0 to %n {
    } {loop_name = "x", owner = "f"}
  }
}

// -----

nest.entry @too_many(%n: index) {
  %c0 = arith.constant 0 : index
  %c33 = arith.constant 33 : index
  nest.for gpu_blocks %b = %c0 to %n {
    // expected-error @below {{'f' needs 33 x 33 threads, but a block has at most 1024}}
    nest.for gpu_threads %y = %c0 to %c33 {
      nest.for gpu_threads %x = %c0 to %c33 {
      }
    } {owner = "f"}
  }
}
