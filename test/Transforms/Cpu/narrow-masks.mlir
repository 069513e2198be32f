// RUN: weft-opt %s --weft-select-processor="triple=x86_64-linux-gnu cpu=x86-64-v4" \
// RUN:   --weft-narrow-masks | FileCheck %s --check-prefixes=CHECK,BITS
// RUN: weft-opt %s --weft-select-processor="triple=x86_64-linux-gnu cpu=x86-64-v3" \
// RUN:   --weft-narrow-masks | FileCheck %s --check-prefixes=CHECK,LANES

// CHECK: %[[POSITIVE:.*]] = arith.maxsi %arg0, %c0
// CHECK: arith.minsi %[[POSITIVE]], %c16
// BITS: arith.shli
// BITS: llvm.bitcast %{{.*}} : i16 to vector<16xi1>
// LANES: arith.cmpi slt, {{.*}} : vector<16xi32>
func.func @tail(%n: index) -> vector<16xi1> {
  %mask = vector.create_mask %n : vector<16xi1>
  return %mask : vector<16xi1>
}

// Eight lanes are always compared, to avoid a fault of LLVM's.
// CHECK-LABEL: func.func @short_tail
// CHECK-NOT: llvm.bitcast
// CHECK: arith.cmpi slt, {{.*}} : vector<8xi32>
func.func @short_tail(%n: index) -> vector<8xi1> {
  %mask = vector.create_mask %n : vector<8xi1>
  return %mask : vector<8xi1>
}
