// DEFINE: %{cpu} = haswell
// DEFINE: %{run} = weft-opt %s --weft-select-processor="triple=x86_64-linux-gnu cpu=%{cpu}" \
// DEFINE:   --weft-bypass-full-masks
// RUN: %{run} | FileCheck %s
// REDEFINE: %{cpu} = skylake-avx512
// RUN: %{run} | not grep scf.if

// CHECK-LABEL: func.func @edge
// CHECK-NEXT:    %[[FULL:.*]] = vector.reduction <and>, %arg2
// CHECK-NEXT:    scf.if %[[FULL]] {
// CHECK-NEXT:      vector.store %arg3, %arg0[%arg1]
// CHECK-NEXT:    } else {
// CHECK-NEXT:      vector.maskedstore %arg0[%arg1], %arg2, %arg3
func.func @edge(%m: memref<?xf32>, %i: index, %mask: vector<8xi1>, %v: vector<8xf32>) {
  vector.maskedstore %m[%i], %mask, %v : memref<?xf32>, vector<8xi1>, vector<8xf32>
  return
}
