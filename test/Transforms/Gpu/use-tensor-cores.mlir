// RUN: weft-compile %s --schedule gpu --target cuda --chip sm_80 -o %t.ptx
// RUN: FileCheck %s --implicit-check-not=.local --implicit-check-not=fma.rn < %t.ptx

// Three slots of 64 by 32 values for each factor.
// CHECK-COUNT-2: .shared .align {{.*}}[12288]
// CHECK-DAG:     cp.async.cg.shared.global
// CHECK-DAG:     cp.async.wait_group 1
// CHECK-DAG:     ldmatrix.sync.aligned.m8n8.x4.shared.b16
// CHECK-DAG:     ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16
// CHECK-DAG:     mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32

// DEFINE: %{edit} = s/^$//
// DEFINE: %{refuse} = sed '%{edit}' %s | not weft-opt --weft-to-nvvm='chip=sm_80 schedule=gpu' 2>> %t.log
// RUN: not weft-opt %s --weft-to-nvvm='chip=sm_75 schedule=gpu' 2> %t.log
// ERROR: error: 'tensor_cores' needs the chip sm_80 or a later one, and not sm_75

graph.def @g fastmath<reassoc> {
  graph.placeholder @a : tensor<256x256xf16>
  graph.placeholder @b : tensor<256x256xf16>
  graph.stage @dot(%i, %j) -> f32 {
    %zero = arith.constant 0.0 : f32
    graph.yield %zero : f32
  }
  graph.update @terms of @dot(%i, %j) over (%k = 0 to 256) {
    %partial = graph.at @dot[%i, %j] : f32
    %a = graph.at @a[%i, %k] : f16
    %b = graph.at @b[%k, %j] : f16
    %left = arith.extf %a : f16 to f32
    %right = arith.extf %b : f16 to f32
    %term = arith.mulf %left, %right : f32
    %sum = arith.addf %partial, %term : f32
    graph.store %sum into [%i, %j] : f32
  }
  graph.realize @out = @dot[256, 256] : tensor<256x256xf32>
  graph.entry @run fetches [@out]
}

// REDEFINE: %{edit} = s/fastmath<reassoc>//
// RUN: %{refuse}
// ERROR: error: tensor cores cannot compute 'terms': it is no sum of products that may be regrouped

// An f32 never becomes TF32.
// REDEFINE: %{edit} = s/extf\( %.\) : f16 to/negf\1 :/; s/f16/f32/
// RUN: %{refuse}
// ERROR: error: tensor cores cannot compute 'terms': its factors are not both f16, both bf16 or both 8-bit integers

// REDEFINE: %{edit} = s/@b\[%k, %j\]/@b[%i, %j]/
// RUN: %{refuse}
// ERROR: error: tensor cores cannot compute 'terms': one factor must be the same along 'j'

// REDEFINE: %{edit} = s/cores i, j, k$/cores j, i, k/
// RUN: %{refuse}
// ERROR: error: the loops that 'tensor_cores' names in 'terms' must be its innermost, in this order

// REDEFINE: %{edit} = s/schedule.gpu_blocks io, jo$//
// RUN: %{refuse}
// ERROR: error: the tensor_cores loop 'i' of 'terms' is in no block

// REDEFINE: %{edit} = s/gpu_blocks io, jo$/gpu_blocks io schedule.gpu_threads jo/
// RUN: %{refuse}
// ERROR: error: {{.*}} lies inside a gpu_threads loop, but needs a whole block

// REDEFINE: %{edit} = s/by 64, 64$/by 256, 256/
// RUN: %{refuse}
// ERROR: error: a tile of 'terms' has 256 x 256 points
// RUN: FileCheck %s --check-prefix=ERROR < %t.log
schedule.def @gpu for @g {
  schedule.stage @terms {
    schedule.tile i, j into io, jo, i, j by 64, 64
    schedule.split k into ko, k by 32
    schedule.reorder io, jo, ko, i, j, k
    schedule.gpu_blocks io, jo
    schedule.tensor_cores i, j, k
  }
}
