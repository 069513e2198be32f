// RUN: weft-opt %s --weft-outline-launches --split-input-file --verify-diagnostics | FileCheck %s

// RUN: not weft-opt %s --weft-outline-launches=chip=sm_99 2>&1 | FileCheck %s --check-prefix=CHIP
// CHIP: error: no chip named 'sm_99'

// CHECK:      gpu.module @weft_kernels [#nvvm.target<O = 3, chip = "sm_75"
// CHECK-NEXT:   gpu.func @kernel0_a_b_(%{{.*}}: memref<f32> {llvm.noalias, llvm.readonly}, %{{.*}}: memref<f32> {llvm.noalias}) kernel
// CHECK:      gpu.launch_func @weft_kernels::@kernel0_a_b_
func.func @copy(%from: memref<f32>, %to: memref<f32>) {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%t, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) function(@"a/b;") {
    %v = memref.load %from[] : memref<f32>
    memref.store %v, %to[] : memref<f32>
    gpu.terminator
  }
  return
}
