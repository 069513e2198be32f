// RUN: %launch | FileCheck %s

!buffer = memref<64xi32>
!shared = memref<64xi32, #gpu.address_space<workgroup>>

gpu.module @kernels {
  gpu.func @not_copied(%a: !buffer, %b: !buffer) kernel
      attributes {test.buffers = ["copied", "fresh"]} {
    %t = gpu.thread_id x
    // expected-error @below {{unwritten memory in kernel 'not_copied': thread 0 of block 0 reads offset 0 of 256 bytes of global memory, which nothing has written or copied}}
    %v = memref.load %b[%t] : !buffer
    memref.store %v, %a[%t] : !buffer
    gpu.return
  }

  // CHECK: poisoned: 7 -1 -1
  gpu.func @poisoned(%a: !buffer) kernel attributes {test.buffers = ["fresh"]} {
    %t = gpu.thread_id x
    %v = arith.constant 7 : i32
    memref.store %v, %a[%t] : !buffer
    gpu.return
  }

  // A block inherits nothing from the one before, whichever that is.
  gpu.func @stale(%a: !buffer) workgroup(%s: !shared) kernel
      attributes {test.grid = [2]} {
    %c0 = arith.constant 0 : index
    %zero = arith.constant 0 : i32
    %one = arith.constant 1 : i32
    %turn = memref.atomic_rmw addi %one, %a[%c0] : (i32, !buffer) -> i32
    %isFirst = arith.cmpi eq, %turn, %zero : i32
    scf.if %isFirst {
      memref.store %one, %s[%c0] : !shared
    } else {
      // expected-error @below {{reads offset 0 of 256 bytes of shared memory, which nothing has written}}
      %v = memref.load %s[%c0] : !shared
      memref.atomic_rmw addi %v, %a[%c0] : (i32, !buffer) -> i32
    }
    gpu.return
  }

  gpu.func @accumulator() kernel {
    %sum = memref.alloca() : memref<i32>
    // expected-error @below {{reads offset 0 of 4 bytes of local memory, which nothing has written}}
    %v = memref.load %sum[] : memref<i32>
    %w = arith.addi %v, %v : i32
    memref.store %w, %sum[] : memref<i32>
    gpu.return
  }

  // Lanes that a shuffle discards may be unwritten, and no others.
  gpu.func @surplus(%a: !buffer) workgroup(%s: !shared) kernel {
    %c0 = arith.constant 0 : index
    %c2 = arith.constant 2 : index
    %one = arith.constant 1 : i32
    memref.store %one, %s[%c0] : !shared
    memref.store %one, %s[%c2] : !shared
    %v = vector.load %s[%c0] : !shared, vector<4xi32>
    %even = vector.shuffle %v, %v [0, 6] : vector<4xi32>, vector<4xi32>
    vector.store %even, %a[%c0] : !buffer, vector<2xi32>
    // expected-error @below {{reads offset 12 of 256 bytes of shared memory}}
    %w = vector.load %s[%c0] : !shared, vector<4xi32>
    %ends = vector.shuffle %v, %w [0, 7] : vector<4xi32>, vector<4xi32>
    vector.store %ends, %a[%c0] : !buffer, vector<2xi32>
    gpu.return
  }
}
