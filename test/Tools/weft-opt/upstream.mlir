// Upstream's dialects, their extensions and their passes are all there.
// RUN: weft-opt %s --one-shot-bufferize=bufferize-function-boundaries \
// RUN:   --convert-linalg-to-loops --convert-scf-to-cf --convert-to-llvm \
// RUN:   | FileCheck %s

// CHECK-LABEL: llvm.func @fill
// CHECK: llvm.store
func.func @fill(%value: f32, %old: tensor<8xf32>) -> tensor<8xf32> {
  %new = linalg.fill ins(%value : f32) outs(%old : tensor<8xf32>) -> tensor<8xf32>
  return %new : tensor<8xf32>
}
