// RUN: %launch | FileCheck %s

!buffer = memref<64xi32>
!shared = memref<64xi32, #gpu.address_space<workgroup>>

gpu.module @kernels {
  // Values live across the barriers in a loop.
  // CHECK: rotation: 6 9 12 15 {{.*}} 186 125 64 3
  gpu.func @rotation(%a: !buffer) workgroup(%s: !shared) kernel
      attributes {test.block = [64]} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c3 = arith.constant 3 : index
    %zero = arith.constant 0 : i32
    %t = gpu.thread_id x
    %next = affine.apply affine_map<(t) -> ((t + 1) mod 64)>(%t)
    %own = memref.load %a[%t] : !buffer
    %last, %total = scf.for %i = %c0 to %c3 step %c1
        iter_args(%v = %own, %sum = %zero) -> (i32, i32) {
      memref.store %v, %s[%t] : !shared
      gpu.barrier
      %w = memref.load %s[%next] : !shared
      gpu.barrier
      %more = arith.addi %sum, %w : i32
      scf.yield %w, %more : i32, i32
    }
    memref.store %total, %a[%t] : !buffer
    gpu.return
  }

  gpu.func @skipped_barrier() kernel attributes {test.block = [4]} {
    %c3 = arith.constant 3 : index
    %t = gpu.thread_id x
    %joins = arith.cmpi ult, %t, %c3 : index
    scf.if %joins {
      // expected-error @below {{divergent barrier in kernel 'skipped_barrier': thread 0 of block 0 waits for thread 3, which has ended}}
      gpu.barrier
    }
    gpu.return
  }

  gpu.func @two_barriers(%a: memref<index>) kernel attributes {test.block = [4]} {
    %c3 = arith.constant 3 : index
    %t = gpu.thread_id x
    %isEarly = arith.cmpi ult, %t, %c3 : index
    scf.if %isEarly {
      // expected-error @below {{thread 0 of block 0 waits for thread 3, which waits elsewhere}}
      gpu.barrier
    } else {
      // expected-note @below {{thread 3 waits here}}
      gpu.barrier
      memref.store %t, %a[] : memref<index>
    }
    gpu.return
  }

  // A lane that has no source keeps its value.
  // CHECK: shuffles: 1 0 3 2 0 0 1 2 1 2 3 3 1 1 1 1 1 1 1 0 20
  gpu.func @shuffles(%a: !buffer) kernel attributes {test.block = [4]} {
    %one = arith.constant 1 : i32
    %four = arith.constant 4 : i32
    %t = gpu.thread_id x
    %v = memref.load %a[%t] : !buffer
    %xor, %p = gpu.shuffle xor %v, %one, %four : i32
    %lanes = arith.constant 15 : i32
    %zero = arith.constant 0 : i32
    %up = nvvm.shfl.sync up %lanes, %v, %one, %zero : i32 -> i32
    %down, %hasNext = gpu.shuffle down %v, %one, %four : i32
    %idx, %r = gpu.shuffle idx %v, %one, %four : i32
    %flag = arith.extui %hasNext : i1 to i32
    %results = vector.from_elements %xor, %up, %down, %idx, %flag : vector<5xi32>
    %places = arith.constant dense<[0, 4, 8, 12, 16]> : vector<5xi32>
    %all = vector.constant_mask [5] : vector<5xi1>
    vector.scatter %a[%t][%places], %all, %results
      : !buffer, vector<5xi32>, vector<5xi1>, vector<5xi32>
    gpu.return
  }

  // A whole warp may skip a shuffle.
  // CHECK: one_warp: 1 0 3 2 {{.*}} 31 30 32 33
  gpu.func @one_warp(%a: !buffer) kernel attributes {test.block = [64]} {
    %c32 = arith.constant 32 : index
    %one = arith.constant 1 : i32
    %width = arith.constant 32 : i32
    %t = gpu.thread_id x
    %joins = arith.cmpi ult, %t, %c32 : index
    scf.if %joins {
      %v = memref.load %a[%t] : !buffer
      %w, %valid = gpu.shuffle xor %v, %one, %width : i32
      memref.store %w, %a[%t] : !buffer
    }
    gpu.barrier
    gpu.return
  }

  gpu.func @skipped_shuffle() kernel attributes {test.block = [32]} {
    %c31 = arith.constant 31 : index
    %one = arith.constant 1 : i32
    %lanes = arith.constant -1 : i32
    %last = arith.constant 31 : i32
    %t = gpu.thread_id x
    %joins = arith.cmpi ult, %t, %c31 : index
    scf.if %joins {
      // expected-error @below {{divergent shuffle in kernel 'skipped_shuffle': thread 0 of block 0 waits for thread 31, which has ended}}
      %w = nvvm.shfl.sync bfly %lanes, %one, %one, %last : i32 -> i32
    }
    gpu.return
  }

  gpu.func @partial_warp() kernel attributes {test.block = [35]} {
    %one = arith.constant 1 : i32
    %lanes = arith.constant -1 : i32
    %last = arith.constant 31 : i32
    // expected-error @below {{thread 34 of block 0 waits for lane 3, which does not exist}}
    %w = nvvm.shfl.sync bfly %lanes, %one, %one, %last : i32 -> i32
    gpu.return
  }

  gpu.func @outside_mask() kernel attributes {test.block = [3]} {
    %one = arith.constant 1 : i32
    %lanes = arith.constant 3 : i32
    %last = arith.constant 1 : i32
    // expected-error @below {{thread 2 of block 0 needs lane 2, which its mask 0x00000003 leaves out}}
    %w = nvvm.shfl.sync bfly %lanes, %one, %one, %last : i32 -> i32
    gpu.return
  }
}
