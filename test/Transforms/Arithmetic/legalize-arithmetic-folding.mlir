// After the pass, canonicalization computes what the machine would.
// RUN: weft-opt %s --weft-legalize-arithmetic | mlir-opt --canonicalize | FileCheck %s

// CHECK-LABEL: func @integers(
// CHECK-DAG:     %[[ZERO:.*]] = arith.constant 0 : i8
// CHECK-DAG:     %[[MIN:.*]] = arith.constant -128 : i8
// CHECK-DAG:     %[[ALL:.*]] = arith.constant -1 : i8
// CHECK:         return %[[ZERO]], %[[ZERO]], %[[MIN]], %[[ZERO]], %[[ZERO]], %[[ALL]], %[[ALL]]
func.func @integers() -> (i8, i8, i8, i8, i8, i8, i8) {
  %zero = arith.constant 0 : i8
  %min = arith.constant -128 : i8
  %all = arith.constant -1 : i8
  %0 = arith.ceildivui %all, %zero : i8
  %1 = arith.remsi %min, %zero : i8
  %2 = arith.divsi %min, %all : i8
  %3 = arith.remsi %min, %all : i8
  %4 = arith.shrui %all, %min : i8
  %5 = arith.shrsi %min, %all : i8
  %6 = math.ipowi %all, %all : i8
  return %0, %1, %2, %3, %4, %5, %6 : i8, i8, i8, i8, i8, i8, i8
}

// CHECK-LABEL: func @floats(
// CHECK-DAG:     %[[NONE:.*]] = arith.constant 0 : i32
// CHECK-DAG:     %[[MAX:.*]] = arith.constant 2147483647 : i32
// CHECK-DAG:     %[[PLUS:.*]] = arith.constant 0.0
// CHECK-DAG:     %[[MINUS:.*]] = arith.constant -0.0
// CHECK:         return %[[NONE]], %[[MAX]], %[[PLUS]], %[[MINUS]]
func.func @floats() -> (i32, i32, f32, f32) {
  %nan = arith.constant 0x7FC00000 : f32
  %huge = arith.constant 1.0e20 : f32
  %plus = arith.constant 0.0 : f32
  %minus = arith.constant -0.0 : f32
  %0 = arith.fptosi %nan : f32 to i32
  %1 = arith.fptosi %huge : f32 to i32
  %2 = arith.maxnumf %plus, %minus : f32
  %3 = arith.minnumf %minus, %plus : f32
  return %0, %1, %2, %3 : i32, i32, f32, f32
}

// CHECK-LABEL: func @functions_are_not_folded(
// CHECK:         math.atan2
// CHECK:         math.exp
func.func @functions_are_not_folded() -> (f64, f64) {
  %zero = arith.constant 0.0 : f64
  %0 = math.atan2 %zero, %zero : f64
  %1 = math.exp %zero : f64
  return %0, %1 : f64, f64
}

// CHECK-LABEL: func @narrowing_is_kept(
// CHECK:         arith.trunci %{{.*}} : i64 to i8
// CHECK:         arith.sitofp %{{.*}} : i64 to f64
// CHECK:         arith.truncf %{{.*}} : f64 to f32
func.func @narrowing_is_kept(%i: index, %n: i64) -> (index, f32) {
  %byte = arith.index_cast %i : index to i8
  %back = arith.index_cast %byte : i8 to index
  %double = arith.sitofp %n : i64 to f64
  %single = arith.truncf %double : f64 to f32
  return %back, %single : index, f32
}

// CHECK-LABEL: func @conditions(
// CHECK:         return %false, %true, %false, %false, %true, %false
func.func @conditions() -> (i1, i1, i1, i1, i1, i1) {
  %nan = arith.constant 0x7FC00000 : f32
  %half = arith.constant 0.5 : f32
  %one = arith.constant 1.0 : f32
  %minus = arith.constant -1.0 : f32
  %0 = arith.fptoui %half : f32 to i1
  %1 = arith.fptoui %one : f32 to i1
  %2 = arith.fptoui %nan : f32 to i1
  %3 = arith.fptosi %one : f32 to i1
  %4 = arith.fptosi %minus : f32 to i1
  %5 = arith.fptosi %nan : f32 to i1
  return %0, %1, %2, %3, %4, %5 : i1, i1, i1, i1, i1, i1
}
