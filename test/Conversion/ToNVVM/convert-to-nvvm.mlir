// RUN: weft-opt %s --weft-convert-to-nvvm | FileCheck %s --implicit-check-not=__nv_

// CHECK-LABEL: llvm.func @kernel
// CHECK-SAME:  nvvm.kernel
// CHECK:       nvvm.read.ptx.sreg.tid.x
// CHECK:       llvm.intr.sqrt
// CHECK:       llvm.intr.fabs
// CHECK:       nvvm.barrier
// CHECK:       llvm.atomicrmw fadd {{.*}} syncscope("device") monotonic
gpu.module @kernels {
  gpu.func @kernel(%m: memref<?xf32>, %v: f32) kernel {
    %t = gpu.thread_id x
    %root = math.sqrt %v : f32
    %size = math.absf %root : f32
    gpu.barrier
    %old = memref.atomic_rmw addf %size, %m[%t] : (f32, memref<?xf32>) -> f32
    gpu.return
  }
}
