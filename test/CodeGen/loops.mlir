// What LLVM is told, and what it may not do, on loops written by hand.
// RUN: weft-compile %s -o %t.ll && FileCheck %s < %t.ll

// CHECK-LABEL: define {{.*}} @keeps_constants_opaque(
// CHECK-NOT:     sqrt
// CHECK:         ret float
func.func @keeps_constants_opaque(%x: f32) -> f32 {
  %half = arith.constant 0.5 : f32
  %0 = math.powf %x, %half : f32
  return %0 : f32
}

// CHECK-LABEL: define {{.*}} @stays_scalar(
// CHECK-NOT:     x float>
// CHECK:         fadd float
// CHECK-NOT:     fadd
// CHECK:         {{^}}}
func.func @stays_scalar(%a: memref<?xf32>, %n: index) {
  affine.for %i = 0 to %n {
    %x = affine.load %a[%i] : memref<?xf32>
    %y = arith.addf %x, %x : f32
    affine.store %y, %a[%i] : memref<?xf32>
  }
  return
}

// The accumulator of a parallel iteration lives in a register.
// CHECK-LABEL: define internal {{.*}} @accumulates.task0{{.*}}(
// CHECK-NOT:     alloca {{.*}}float
// CHECK:         phi <8 x float>
// CHECK:         load <8 x float>, ptr %{{.*}}, align 4
func.func @accumulates(%a: memref<?x8xf32>, %out: memref<?x8xf32>, %n: index)
    attributes {llvm.emit_c_interface} {
  %c0 = arith.constant 0 : index
  %zero = arith.constant dense<0.0> : vector<8xf32>
  affine.parallel (%i) = (0) to (symbol(%n)) {
    %sum = memref.alloca() : memref<8xf32>
    vector.store %zero, %sum[%c0] : memref<8xf32>, vector<8xf32>
    affine.for %k = 0 to %n {
      %old = vector.load %sum[%c0] : memref<8xf32>, vector<8xf32>
      %row = vector.load %a[%k, %c0] : memref<?x8xf32>, vector<8xf32>
      %new = arith.addf %old, %row : vector<8xf32>
      vector.store %new, %sum[%c0] : memref<8xf32>, vector<8xf32>
    }
    %total = vector.load %sum[%c0] : memref<8xf32>, vector<8xf32>
    vector.store %total, %out[%i, %c0] : memref<?x8xf32>, vector<8xf32>
  }
  return
}

// CHECK: "prefer-vector-width"="512" "probe-stack"="inline-asm" "target-cpu"=
