// The expected values follow from the fragment layouts in the PTX manual.
// RUN: %launch | FileCheck %s

!buffer = memref<64xi32>
!shared = memref<64xi32, #gpu.address_space<workgroup>>
!four = !llvm.struct<(i32, i32, i32, i32)>

gpu.module @kernels {
  // Word n holds the 16-bit elements n and 0. A lane gets two neighbours in a row of
  // each matrix or, transposed, in a column.
  // CHECK:      load: 32 33 34 35 36 {{.*}} 62 63
  // CHECK-SAME: 262144 786440 1310736 1835032 0 0 0 0 327681 851977
  gpu.func @load(%a: !buffer) workgroup(%s: !shared {llvm.align = 16 : i64}) kernel attributes {test.block = [32]} {
    %t = gpu.thread_id x
    %other = affine.apply affine_map<(t) -> (t + 32)>(%t)
    %low = memref.load %a[%t] : !buffer
    %high = memref.load %a[%other] : !buffer
    memref.store %low, %s[%t] : !shared
    memref.store %high, %s[%other] : !shared
    gpu.barrier
    %base = memref.extract_aligned_pointer_as_index %s : !shared -> index
    %address = affine.apply affine_map<(t)[base] -> (base + t mod 16 * 16)>(%t)[%base]
    %word = arith.index_cast %address : index to i64
    %row = llvm.inttoptr %word : i64 to !llvm.ptr<3>
    %plain = nvvm.ldmatrix %row {num = 4 : i32, layout = #nvvm.mma_layout<row>,
      shape = #nvvm.ld_st_matrix_shape<m = 8, n = 8>, eltType = #nvvm.ld_st_matrix_elt_type<b16>}
      : (!llvm.ptr<3>) -> !four
    %turned = nvvm.ldmatrix %row {num = 4 : i32, layout = #nvvm.mma_layout<col>,
      shape = #nvvm.ld_st_matrix_shape<m = 8, n = 8>, eltType = #nvvm.ld_st_matrix_elt_type<b16>}
      : (!llvm.ptr<3>) -> !four
    %second = llvm.extractvalue %plain[1] : !four
    %first = llvm.extractvalue %turned[0] : !four
    memref.store %second, %a[%t] : !buffer
    memref.store %first, %a[%other] : !buffer
    gpu.return
  }

  // Rows 0 to 7 of A have 1 in the columns 0, 4, 8 and 12, and rows 8 to 15 have -1
  // there. B has 4n + q in row 4q of column n. So column n sums to 16n + 6, or minus that.
  // CHECK: multiply: 6 38 70 102 6 38 {{.*}} 102 -22 -54 -86 -118 -22
  gpu.func @multiply(%a: !buffer) kernel attributes {test.block = [32]} {
    %t = gpu.thread_id x
    %other = affine.apply affine_map<(t) -> (t + 32)>(%t)
    %lane = arith.index_cast %t : index to i32
    %zero = arith.constant 0 : i32
    %one = arith.constant 1 : i32
    %minus = arith.constant 255 : i32
    %sums = nvvm.mma.sync A[%one, %minus, %zero, %zero] B[%lane, %zero] C[%zero, %zero, %zero, %zero]
      {layoutA = #nvvm.mma_layout<row>, layoutB = #nvvm.mma_layout<col>,
       multiplicandAPtxType = #nvvm.mma_type<s8>, multiplicandBPtxType = #nvvm.mma_type<s8>,
       intOverflowBehavior = #nvvm.mma_int_overflow<wrapped>, shape = #nvvm.shape<m = 16, n = 8, k = 32>}
      : (i32, i32, i32) -> !four
    %first = llvm.extractvalue %sums[0] : !four
    %last = llvm.extractvalue %sums[3] : !four
    memref.store %first, %a[%t] : !buffer
    memref.store %last, %a[%other] : !buffer
    gpu.return
  }

  // CHECK: copy: 4 1 2 3
  gpu.func @copy(%a: !buffer) workgroup(%s: !shared {llvm.align = 16 : i64}) kernel {
    %c0 = arith.constant 0 : index
    %c4 = arith.constant 4 : index
    %token = nvgpu.device_async_copy %a[%c4], %s[%c0], 4 : !buffer to !shared
    %group = nvgpu.device_async_create_group %token
    nvgpu.device_async_wait %group
    %v = memref.load %s[%c0] : !shared
    memref.store %v, %a[%c0] : !buffer
    gpu.return
  }

  gpu.func @early_read(%a: !buffer) workgroup(%s: !shared {llvm.align = 16 : i64}) kernel {
    %c0 = arith.constant 0 : index
    %token = nvgpu.device_async_copy %a[%c0], %s[%c0], 4 : !buffer to !shared
    %group = nvgpu.device_async_create_group %token
    nvgpu.device_async_wait %group {numGroups = 1 : i32}
    // expected-error @below {{in kernel 'early_read'}}
    %v = memref.load %s[%c0] : !shared
    memref.store %v, %a[%c0] : !buffer
    gpu.return
  }
}
