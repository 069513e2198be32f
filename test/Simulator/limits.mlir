// RUN: %launch

gpu.module @launches {
  gpu.func @largest() kernel attributes {test.block = [16, 1, 64]} { gpu.return }

  // expected-error @below {{invalid launch in kernel 'empty': it has 0 blocks in x, and may have 1 to 2147483647}}
  gpu.func @empty() kernel attributes {test.grid = [0]} { gpu.return }

  // expected-error @below {{it has 65536 blocks in y, and may have 1 to 65535}}
  gpu.func @tall() kernel attributes {test.grid = [1, 65536]} { gpu.return }

  // expected-error @below {{it has 65 threads in z, and may have 1 to 64}}
  gpu.func @deep() kernel attributes {test.block = [1, 1, 65]} { gpu.return }

  // expected-error @below {{it has 1056 threads in a block, and may have 1 to 1024}}
  gpu.func @crowded() kernel attributes {test.block = [33, 32]} { gpu.return }

  // expected-error @below {{it has 64 threads in a block, and may have 1 to 32}}
  gpu.func @promised() kernel
      attributes {known_block_size = array<i32: 32, 1, 1>, test.block = [64]} {
    gpu.return
  }

  // expected-error @below {{it has 49156 bytes of shared memory, and may have 0 to 49152}}
  gpu.func @shared() workgroup(%a: memref<1xi8, 3>, %b: memref<12288xi32, 3>) kernel {
    gpu.return
  }

  // expected-error @below {{it has 524289 bytes of local memory, and may have 0 to 524288}}
  gpu.func @local() kernel {
    %a = memref.alloca() : memref<524289xi8>
    %t = gpu.thread_id x
    %v = arith.constant 0 : i8
    memref.store %v, %a[%t] : memref<524289xi8>
    gpu.return
  }
}

gpu.module @libdevice {
  gpu.func @exp(%a: memref<f32>) kernel {
    %x = memref.load %a[] : memref<f32>
    // expected-error @below {{cannot simulate a call of '__nv_expf', which the kernels do not define}}
    %y = math.exp %x : f32
    memref.store %y, %a[] : memref<f32>
    gpu.return
  }
}

gpu.module @unknown {
  gpu.func @clock(%a: memref<i32>) kernel {
    // expected-error @below {{cannot simulate 'nvvm.read.ptx.sreg.clock'}}
    %now = nvvm.read.ptx.sreg.clock : i32
    memref.store %now, %a[] : memref<i32>
    gpu.return
  }
}
