// The pipelines leave only upstream dialects, which stock mlir-opt parses.

// RUN: weft-opt %s --weft-to-loops | mlir-opt | FileCheck %s \
// RUN:   --implicit-check-not='{{(graph|schedule|nest)\.}}'
// CHECK-LABEL: func.func @blur_run(
// CHECK-SAME: -> i32 attributes {llvm.emit_c_interface}
// CHECK: affine.parallel
// CHECK: memref.alloc(
// CHECK: affine.for
// CHECK: vector.load {{.*}} vector<8xf32>
// CHECK: arith.addf {{.*}} : vector<8xf32>
// CHECK: vector.store {{.*}} vector<8xf32>
// CHECK: memref.dealloc
// CHECK-LABEL: func.func @blur_run_shapes(

// RUN: weft-opt %s --weft-to-loops=schedule=none | mlir-opt | FileCheck %s \
// RUN:   --check-prefix=NONE --implicit-check-not='{{parallel|vector}}'
// NONE: affine.for
// NONE: arith.addf {{.*}} : f32

// RUN: weft-opt %s --weft-to-llvm | mlir-opt | FileCheck %s \
// RUN:   --check-prefix=LLVM \
// RUN:   --implicit-check-not='{{ (graph|schedule|nest|affine|scf|memref|arith|vector|func)\.}}'
// LLVM-DAG: llvm.func @_mlir_ciface_blur_run(
// LLVM-DAG: omp.parallel
// LLVM-DAG: llvm.fadd {{.*}} : vector<8xf32>

graph.def @blur {
  graph.placeholder @input : tensor<?x?xf32>
  graph.pad @edge(y, x) = @input edge
  graph.stage @rows(%y, %x) -> f32 {
    %0 = graph.at @edge[%y, %x - 1] : f32
    %1 = graph.at @edge[%y, %x + 1] : f32
    %2 = arith.addf %0, %1 : f32
    graph.yield %2 : f32
  }
  graph.stage @cols(%y, %x) -> f32 {
    %0 = graph.at @rows[%y - 1, %x] : f32
    %1 = graph.at @rows[%y + 1, %x] : f32
    %2 = arith.addf %0, %1 : f32
    graph.yield %2 : f32
  }
  graph.realize @out = @cols[dim(@input, 0), dim(@input, 1)] : tensor<?x?xf32>
  graph.entry @run fetches [@out]
}

schedule.def @fast for @blur {
  schedule.stage @cols {
    schedule.split y into yo, yi by 32
    schedule.parallel yo
    schedule.vectorize x by 8
  }
  schedule.stage @rows {
    schedule.store_at @cols yo
    schedule.compute_at @cols yi
    schedule.vectorize x by 8
  }
}
