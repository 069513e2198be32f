// RUN: weft-opt %s --weft-call-runtime | FileCheck %s

module attributes {gpu.container_module} {
  gpu.module @weft_kernels {
    llvm.mlir.global internal @tile() {addr_space = 3 : i32} : !llvm.array<40 x f32>
    llvm.func @fill(%allocated: !llvm.ptr, %aligned: !llvm.ptr, %offset: i64, %x: f32)
        attributes {gpu.kernel} {
      %tile = llvm.mlir.addressof @tile : !llvm.ptr<3>
      llvm.return
    }
  }

  // CHECK-LABEL: func.func @launch
  // CHECK:      %[[MODULE:.*]] = llvm.mlir.addressof @weft.gpu.module
  // CHECK-NEXT: llvm.call @weftGpuBegin(%[[MODULE]])
  // CHECK-COUNT-4: llvm.store
  // CHECK:      %[[KERNEL:.*]] = llvm.mlir.addressof @weft.gpu.kernel
  // CHECK:      llvm.call @weftGpuLaunch(%[[KERNEL]],
  // CHECK:      %[[STATUS:.*]] = llvm.call @weftGpuEnd(%arg3)
  // CHECK-NEXT: return %[[STATUS]]
  func.func @launch(%out: memref<f32>, %x: f32, %n: index, %status: i32) -> i32 {
    gpu.launch_func @weft_kernels::@fill blocks in (%n, %n, %n) threads in (%n, %n, %n)
        args(%out : memref<f32>, %x : f32)
    return %status : i32
  }

  // A copy's last argument has its direction, and whether it counts.
  // CHECK-LABEL: func.func @memory
  // CHECK:      llvm.call @weftGpuAllocate
  // CHECK:      %[[UP:.*]] = llvm.mlir.constant(2 : i64)
  // CHECK:      llvm.call @weftGpuCopy({{.*}}, %[[UP]])
  // CHECK:      %[[DOWN:.*]] = llvm.mlir.constant(5 : i64)
  // CHECK:      llvm.call @weftGpuCopy({{.*}}, %[[DOWN]])
  // CHECK:      llvm.call @weftGpuFree
  func.func @memory(%host: memref<?xf32>, %n: index, %status: i32) -> i32 {
    %device = gpu.alloc(%n) : memref<?xf32, 1>
    gpu.memcpy %device, %host : memref<?xf32, 1>, memref<?xf32>
    gpu.memcpy %host, %device : memref<?xf32>, memref<?xf32, 1> {offload.uncounted}
    gpu.dealloc %device : memref<?xf32, 1>
    return %status : i32
  }

  // CHECK-LABEL: func.func @cpu_only
  // CHECK-NEXT:    return
  func.func @cpu_only() {
    return
  }

  // The kernel's record has its name and its shared memory.
  // CHECK: constant @weft.gpu.name("fill\00")
  // CHECK: llvm.mlir.global private @weft.gpu.kernel
  // CHECK: llvm.mlir.constant(160 : i64)
}
