// RUN: weft-opt %s --weft-call-libm | FileCheck %s

// CHECK-LABEL: func @scalars
// CHECK-SAME:    (%[[X:.*]]: f32, %[[Y:.*]]: f64)
// CHECK:         llvm.call @sinf(%[[X]])
// CHECK:         llvm.call @pow(%[[Y]], %[[Y]])
// CHECK:         math.sqrt %[[X]]
func.func @scalars(%x: f32, %y: f64) -> (f32, f64, f32) {
  %0 = math.sin %x : f32
  %1 = math.powf %y, %y : f64
  %2 = math.sqrt %x : f32
  return %0, %1, %2 : f32, f64, f32
}

// CHECK-LABEL: func @lanes
// CHECK:         %[[X:.*]]:2 = vector.to_elements
// CHECK:         %[[A:.*]] = llvm.call @sinf(%[[X]]#0)
// CHECK:         %[[B:.*]] = llvm.call @sinf(%[[X]]#1)
// CHECK:         vector.from_elements %[[A]], %[[B]]
func.func @lanes(%x: vector<2xf32>) -> vector<2xf32> {
  %0 = math.sin %x : vector<2xf32>
  return %0 : vector<2xf32>
}

// CHECK:     llvm.func @sinf(f32) -> f32 {{.*}}passthrough = ["nobuiltin"]
// CHECK:     llvm.func @pow(f64, f64) -> f64 {{.*}}passthrough = ["nobuiltin"]
// CHECK-NOT: llvm.func
