// RUN: %launch | FileCheck %s

!buffer = memref<64xi32>
!shared = memref<64xi32, #gpu.address_space<workgroup>>

gpu.module @kernels {
  // CHECK: coordinates: 0 1 10 11 100 101 110 111 1000 1001 1010 1011 1100 1101 1110 1111 16
  gpu.func @coordinates(%a: !buffer) kernel
      attributes {test.grid = [1, 2, 2], test.block = [2, 1, 2]} {
    %tx = gpu.thread_id x
    %tz = gpu.thread_id z
    %by = gpu.block_id y
    %bz = gpu.block_id z
    %i = affine.linearize_index [%bz, %by, %tz, %tx] by (2, 2, 2, 2) : index
    %digits = affine.linearize_index [%bz, %by, %tz, %tx] by (10, 10, 10, 10) : index
    %v = arith.index_cast %digits : index to i32
    memref.store %v, %a[%i] : !buffer
    gpu.return
  }

  gpu.func @past_the_end(%a: !buffer) kernel attributes {test.block = [65]} {
    %t = gpu.thread_id x
    %v = arith.index_cast %t : index to i32
    // expected-error @below {{out of bounds in kernel 'past_the_end': thread 64 of block 0 writes offset 256 of 256 bytes of global memory}}
    memref.store %v, %a[%t] : !buffer
    gpu.return
  }

  // No distance is far enough to reach the next array.
  gpu.func @shared() workgroup(%s: !shared, %next: !shared) kernel {
    %i = arith.constant -100000 : index
    %v = arith.constant 0 : i32
    // expected-error @below {{out of bounds in kernel 'shared': thread 0 of block 0 writes offset -400000 of 256 bytes of shared memory}}
    memref.store %v, %s[%i] : !shared
    gpu.return
  }

  gpu.func @local() kernel attributes {test.block = [2, 3]} {
    %registers = memref.alloca() : memref<3xindex>
    %x = gpu.thread_id x
    %y = gpu.thread_id y
    %i = arith.addi %x, %y : index
    // expected-error @below {{out of bounds in kernel 'local': thread (1, 2, 0) of block 0 writes offset 24 of 24 bytes of local memory}}
    memref.store %i, %registers[%i] : memref<3xindex>
    gpu.return
  }

  gpu.func @host(%a: !buffer) kernel attributes {test.buffers = ["host"]} {
    %t = gpu.thread_id x
    // expected-error @below {{out of bounds in kernel 'host': thread 0 of block 0 reads host memory}}
    %v = memref.load %a[%t] : !buffer
    memref.store %v, %a[%t] : !buffer
    gpu.return
  }

  gpu.func @freed(%a: !buffer) kernel attributes {test.buffers = ["freed"]} {
    %t = gpu.thread_id x
    %v = arith.constant 1 : i32
    // expected-error @below {{atomically updates memory that is freed or was never allocated}}
    memref.atomic_rmw addi %v, %a[%t] : (i32, !buffer) -> i32
    gpu.return
  }

  // Idle lanes touch nothing.
  // CHECK: masked: 62 63 -1 -1 9 5 -1 -1 8 9 10 {{.*}} 61 62 63
  gpu.func @masked(%a: !buffer) kernel {
    %c0 = arith.constant 0 : index
    %c4 = arith.constant 4 : index
    %c62 = arith.constant 62 : index
    %mask = vector.constant_mask [2] : vector<4xi1>
    %idle = arith.constant dense<-1> : vector<4xi32>
    %places = arith.constant dense<[9, 5, 99, -1]> : vector<4xi32>
    %v = vector.maskedload %a[%c62], %mask, %idle
      : !buffer, vector<4xi1>, vector<4xi32> into vector<4xi32>
    %w = vector.gather %a[%c0][%places], %mask, %idle
      : !buffer, vector<4xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32>
    vector.maskedstore %a[%c62], %mask, %v : !buffer, vector<4xi1>, vector<4xi32>
    vector.store %v, %a[%c0] : !buffer, vector<4xi32>
    vector.store %w, %a[%c4] : !buffer, vector<4xi32>
    gpu.return
  }

  gpu.func @scatter(%a: !buffer) kernel {
    %c0 = arith.constant 0 : index
    %mask = vector.constant_mask [3] : vector<4xi1>
    %places = arith.constant dense<[9, 5, 99, -1]> : vector<4xi32>
    // expected-error @below {{writes offset 396 of 256 bytes of global memory}}
    vector.scatter %a[%c0][%places], %mask, %places
      : !buffer, vector<4xi32>, vector<4xi1>, vector<4xi32>
    gpu.return
  }

  gpu.func @misaligned(%a: !buffer) kernel {
    %c2 = arith.constant 2 : index
    %c4 = arith.constant 4 : index
    %v = vector.load %a[%c4] {alignment = 16} : !buffer, vector<4xi32>
    // expected-error @below {{misaligned access in kernel 'misaligned': thread 0 of block 0 writes offset 8 of 256 bytes of global memory, which is not aligned to 16}}
    vector.store %v, %a[%c2] {alignment = 16} : !buffer, vector<4xi32>
    gpu.return
  }

  // An array is aligned only as well as it asks for.
  gpu.func @misaligned_array()
      workgroup(%good: !shared {llvm.align = 16}, %bad: !shared) kernel {
    %c0 = arith.constant 0 : index
    %v = arith.constant dense<1> : vector<4xi32>
    vector.store %v, %good[%c0] {alignment = 16} : !shared, vector<4xi32>
    // expected-error @below {{writes offset 0 of 256 bytes of shared memory, which is not aligned to 16}}
    vector.store %v, %bad[%c0] {alignment = 16} : !shared, vector<4xi32>
    gpu.return
  }

  gpu.func @assumption(%a: !buffer) kernel {
    %good = memref.assume_alignment %a, 256 : !buffer
    // expected-error @below {{false assumption in kernel 'assumption': thread 0 of block 0 assumes an alignment}}
    %bad = memref.assume_alignment %good, 512 : !buffer
    %t = gpu.thread_id x
    %v = arith.constant 1 : i32
    memref.store %v, %bad[%t] : !buffer
    gpu.return
  }
}
