// A race is found whichever access comes first.
// RUN: %launch 1 | FileCheck %s
// RUN: %launch 2 | FileCheck %s
// RUN: %launch 3 | FileCheck %s

!buffer = memref<64xi32>
!shared = memref<64xi32, #gpu.address_space<workgroup>>

gpu.module @kernels {
  // CHECK: reversal: 63 62 61 {{.*}} 2 1 0
  gpu.func @reversal(%a: !buffer) kernel attributes {test.block = [64]} {
    %t = gpu.thread_id x
    %u = affine.apply affine_map<(t) -> (63 - t)>(%t)
    %v = memref.load %a[%t] : !buffer
    gpu.barrier
    memref.store %v, %a[%u] : !buffer
    gpu.return
  }

  gpu.func @no_barrier(%a: !buffer) kernel attributes {test.block = [2]} {
    %t = gpu.thread_id x
    %u = affine.apply affine_map<(t) -> (1 - t)>(%t)
    // expected-error-re @below {{race in kernel 'no_barrier': thread {{.}} of block 0 reads offset {{.}} of 256 bytes of global memory, which thread {{.}} of block 0 writes, with no barrier in between}}
    %v = memref.load %a[%t] : !buffer
    // expected-note @below {{of block 0 writes it here}}
    memref.store %v, %a[%u] : !buffer
    gpu.return
  }

  // All threads read, and then one of them writes. A shuffle orders nothing.
  gpu.func @overwrite(%a: !buffer) workgroup(%s: !shared) kernel
      attributes {test.block = [2]} {
    %c0 = arith.constant 0 : index
    %one = arith.constant 1 : i32
    %two = arith.constant 2 : i32
    memref.store %one, %s[%c0] : !shared
    gpu.barrier
    // expected-note @below {{thread 1 of block 0 reads it here}}
    %v = memref.load %s[%c0] : !shared
    %w, %valid = gpu.shuffle xor %v, %one, %two : i32
    %t = gpu.thread_id x
    %isFirst = arith.cmpi eq, %t, %c0 : index
    scf.if %isFirst {
      // expected-error @below {{thread 0 of block 0 writes offset 0 of 256 bytes of shared memory, which thread 1 of block 0 reads}}
      memref.store %w, %s[%c0] : !shared
    }
    gpu.return
  }

  // A barrier does not order blocks.
  gpu.func @blocks(%a: !buffer) kernel attributes {test.grid = [2]} {
    %c0 = arith.constant 0 : index
    %b = gpu.block_id x
    %v = arith.index_cast %b : index to i32
    gpu.barrier
    // expected-error-re @below {{race in kernel 'blocks': thread 0 of block {{.}} writes offset 0 of 256 bytes of global memory, which thread 0 of block {{.}} writes with another value}}
    // expected-note @below {{writes it here}}
    memref.store %v, %a[%c0] : !buffer
    gpu.barrier
    gpu.return
  }

  // CHECK: equal_values: 7 1 2
  gpu.func @equal_values(%a: !buffer) kernel
      attributes {test.grid = [3], test.block = [5]} {
    %c0 = arith.constant 0 : index
    %v = arith.constant 7 : i32
    memref.store %v, %a[%c0] : !buffer
    gpu.return
  }

  // Neighbors in one word are no rivals, but the word and its bytes are.
  gpu.func @bytes(%a: memref<256xi8>) kernel attributes {test.block = [4]} {
    %c0 = arith.constant 0 : index
    %t = gpu.thread_id x
    %words = memref.view %a[%c0][] : memref<256xi8> to !buffer
    %word = arith.constant 0 : i32
    memref.store %word, %words[%t] : !buffer
    gpu.barrier
    %byte = arith.index_cast %t : index to i8
    // expected-note @below {{writes it here}}
    memref.store %byte, %a[%t] : memref<256xi8>
    %one = arith.constant 1 : i32
    %lanes = arith.constant 15 : i32
    %x = nvvm.shfl.sync bfly %lanes, %one, %one, %lanes : i32 -> i32
    // expected-error @below {{reads offset 0 of 256 bytes of global memory, which thread}}
    %v = memref.load %words[%c0] : !buffer
    %next = affine.apply affine_map<(t) -> (t + 8)>(%t)
    memref.store %v, %words[%next] : !buffer
    gpu.return
  }

  // The second is a loop of compare-and-swaps, which starts with a plain load.
  // CHECK: atomics: 30 32768 2
  gpu.func @atomics(%a: !buffer) kernel
      attributes {test.grid = [3], test.block = [5]} {
    %c0 = arith.constant 0 : index
    %two = arith.constant 2 : i32
    memref.atomic_rmw addi %two, %a[%c0] : (i32, !buffer) -> i32
    %base = memref.extract_aligned_pointer_as_index %a : !buffer -> index
    %bits = arith.index_cast %base : index to i64
    %first = llvm.inttoptr %bits : i64 to !llvm.ptr
    %p = llvm.getelementptr %first[1] : (!llvm.ptr) -> !llvm.ptr, i32
    %guess = llvm.load %p : !llvm.ptr -> i32
    cf.br ^retry(%guess : i32)
  ^retry(%old: i32):
    %new = arith.muli %old, %two : i32
    %pair = llvm.cmpxchg %p, %old, %new acq_rel monotonic : !llvm.ptr, i32
    %seen = llvm.extractvalue %pair[0] : !llvm.struct<(i32, i1)>
    %done = llvm.extractvalue %pair[1] : !llvm.struct<(i32, i1)>
    cf.cond_br %done, ^end, ^retry(%seen : i32)
  ^end:
    gpu.return
  }

  gpu.func @atomic_and_plain(%a: !buffer) kernel attributes {test.grid = [2]} {
    %c0 = arith.constant 0 : index
    // expected-error-re @below {{reads offset 0 of 256 bytes of global memory, which thread 0 of block {{.}} atomically updates}}
    %v = memref.load %a[%c0] : !buffer
    // expected-note @below {{atomically updates it here}}
    memref.atomic_rmw addi %v, %a[%c0] : (i32, !buffer) -> i32
    gpu.return
  }
}
