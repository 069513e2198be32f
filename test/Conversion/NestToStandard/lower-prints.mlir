// RUN: weft-opt %s --weft-phase-graph --weft-phase-entries --weft-phase-loops --weft-lower-prints \
// RUN:   | FileCheck %s --check-prefix=IR
// IR: llvm.call @dprintf
// IR: llvm.mlir.global private constant @weft.format("%lld: %.7g, %.15g, %lld%%\0A\00")

// Each lane prints, in each run, although the stage is constant.
// DEFINE: %{twice} = weft-run %s --fetch out=/dev/null --repeat 2
// RUN: %{twice} 2>&1 | FileCheck %s --match-full-lines
// RUN: %{twice} --schedule none 2>&1 | FileCheck %s --match-full-lines
// RUN: %{twice} --schedule auto --target gpu-sim 2>&1 | FileCheck %s --match-full-lines
// CHECK:      4: 0.4, 0.400000005960464, 1%
// CHECK-NEXT: 5: 0.5, 0.5, 1%
// CHECK-NEXT: 4: 0.4, 0.400000005960464, 1%
// CHECK-NEXT: 5: 0.5, 0.5, 1%
// CHECK-NOT: {{.}}

// RUN: not weft-run %s --fetch out --schedule kernel --target gpu-sim 2>&1 | FileCheck %s --check-prefix=GPU
// GPU: error: a GPU's kernel cannot print

graph.def @g {
  graph.stage @tenths(%x) -> f32 {
    %i = arith.index_cast %x : index to i32
    %real = arith.sitofp %i : i32 to f32
    %ten = arith.constant 10.0 : f32
    %v = arith.divf %real, %ten : f32
    %wide = arith.extf %v : f32 to f64
    %three = arith.constant 3 : i32
    %late = arith.cmpi sgt, %i, %three : i32
    graph.print "{}: {}, {}, {}%" (%x, %v, %wide, %late : index, f32, f64, i1) if %late
    graph.yield %v : f32
  }
  graph.stage @copy(%x) -> f32 {
    %v = graph.at @tenths[%x] : f32
    graph.yield %v : f32
  }
  graph.realize @out = @copy[6] : tensor<6xf32>
  graph.entry @run fetches [@out]
}

schedule.def @lanes for @g {
  schedule.stage @tenths {
    schedule.compute_root
    schedule.vectorize x by 4 tail guard
  }
}

schedule.def @kernel for @g {
  schedule.stage @copy { schedule.gpu_blocks x }
}
