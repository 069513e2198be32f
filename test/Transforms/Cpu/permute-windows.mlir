// DEFINE: %{cpu} = x86-64-v4
// DEFINE: %{permute} = weft-opt %s --weft-select-processor="triple=x86_64-linux-gnu cpu=%{cpu}" --weft-permute-windows
// RUN: %{permute} | FileCheck %s --check-prefixes=CHECK,AVX512
// REDEFINE: %{cpu} = x86-64-v3
// RUN: %{permute} | FileCheck %s --check-prefixes=CHECK,AVX2
// REDEFINE: %{cpu} = x86-64-v2
// RUN: %{permute} | not grep llvm.x86

// CHECK-LABEL: func.func @table
// AVX512-COUNT-2: vector.maskedload {{.*}} into vector<16xf32>
// AVX512: llvm.x86.avx512.vpermi2var.d.512
// AVX2-COUNT-3: llvm.x86.avx2.permd
// AVX2: arith.constant dense<8>
// AVX2: arith.constant dense<16>
// CHECK-NOT: vector.gather
func.func @table(%t: memref<24xf32>, %i: vector<8xi32>, %mask: vector<8xi1>,
                 %rest: vector<8xf32>) -> vector<8xf32> {
  %c0 = arith.constant 0 : index
  %v = vector.gather %t[%c0] [%i], %mask, %rest
      : memref<24xf32>, vector<8xi32>, vector<8xi1>, vector<8xf32> into vector<8xf32>
  return %v : vector<8xf32>
}

// The mask keeps the load inside the row.
// CHECK-LABEL: func.func @edge
// AVX512: %[[MASK:.*]] = vector.create_mask %{{.*}} : vector<32xi1>
// AVX512: vector.maskedload %{{.*}}], %[[MASK]]
// AVX512: llvm.x86.avx512.permvar.hi.512
// AVX2: vector.gather
func.func @edge(%base: memref<i16>, %left: index, %i: vector<32xi32>,
                %mask: vector<32xi1>, %rest: vector<32xi16>) -> vector<32xi16> {
  %c0 = arith.constant 0 : index
  %c32 = arith.constant 32 : index
  %size = arith.minsi %left, %c32 : index
  %t = memref.reinterpret_cast %base to offset: [0], sizes: [%size], strides: [1]
      : memref<i16> to memref<?xi16>
  %v = vector.gather %t[%c0] [%i], %mask, %rest
      : memref<?xi16>, vector<32xi32>, vector<32xi1>, vector<32xi16> into vector<32xi16>
  return %v : vector<32xi16>
}

// CHECK-LABEL: func.func @too_long
// CHECK: vector.gather
func.func @too_long(%t: memref<257xf32>, %i: vector<16xi32>, %mask: vector<16xi1>,
                    %rest: vector<16xf32>) -> vector<16xf32> {
  %c0 = arith.constant 0 : index
  %v = vector.gather %t[%c0] [%i], %mask, %rest
      : memref<257xf32>, vector<16xi32>, vector<16xi1>, vector<16xf32> into vector<16xf32>
  return %v : vector<16xf32>
}
