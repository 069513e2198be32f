// RUN: weft-opt %s --weft-legalize-arithmetic | mlir-opt --cse | FileCheck %s

// CHECK-LABEL: func @signed_division(
// CHECK-SAME:    %[[A:.*]]: i32, %[[B:.*]]: i32)
// CHECK:         %[[ONE:.*]] = arith.constant 1
// CHECK:         %[[NEXT:.*]] = arith.addi %[[B]], %[[ONE]]
// CHECK:         %[[TRAPS:.*]] = arith.cmpi ule, %[[NEXT]], %[[ONE]]
// CHECK:         %[[SAFE:.*]] = arith.select %[[TRAPS]], %[[ONE]], %[[B]]
// CHECK:         %[[Q:.*]] = arith.floordivsi %[[A]], %[[SAFE]]
// CHECK:         %[[PRODUCT:.*]] = arith.muli %[[A]], %[[B]]
// CHECK:         arith.select %[[TRAPS]], %[[PRODUCT]], %[[Q]]
func.func @signed_division(%a: i32, %b: i32) -> i32 {
  %q = arith.floordivsi %a, %b : i32
  return %q : i32
}

// CHECK-LABEL: func @harmless_ops_stay(
// CHECK-NEXT:    %[[C:.*]] = arith.constant 3 : index
// CHECK-NEXT:    %[[F:.*]] = arith.constant 3.0
// CHECK-NEXT:    arith.floordivsi %{{.*}}, %[[C]]
// CHECK-NEXT:    arith.remui %{{.*}}, %[[C]]
// CHECK-NEXT:    arith.shli %{{.*}}, %[[C]]
// CHECK-NEXT:    arith.muli %{{.*}}, %[[C]] overflow<nsw>
// CHECK-NEXT:    arith.divf %{{.*}}, %[[F]] : f32
// CHECK-NEXT:    return
func.func @harmless_ops_stay(%i: index, %x: f32) -> (index, f32) {
  %c = arith.constant 3 : index
  %f = arith.constant 3.0 : f32
  %0 = arith.floordivsi %i, %c : index
  %1 = arith.remui %0, %c : index
  %2 = arith.shli %1, %c : index
  %3 = arith.muli %2, %c overflow<nsw> : index
  %4 = arith.divf %x, %f : f32
  return %3, %4 : index, f32
}

// CHECK-LABEL: func @shift(
// CHECK-SAME:    %[[A:.*]]: i8, %[[B:.*]]: i8)
// CHECK:         %[[LIMIT:.*]] = arith.constant 7
// CHECK:         %[[AMOUNT:.*]] = arith.minui %[[B]], %[[LIMIT]]
// CHECK:         %[[SHIFTED:.*]] = arith.shli %[[A]], %[[AMOUNT]]
// CHECK:         %[[FITS:.*]] = arith.cmpi ule, %[[B]], %[[LIMIT]]
// CHECK:         arith.select %[[FITS]], %[[SHIFTED]], %c0_i8
func.func @shift(%a: i8, %b: i8) -> i8 {
  %s = arith.shli %a, %b : i8
  return %s : i8
}

// CHECK-LABEL: func @float_to_byte(
// CHECK-SAME:    %[[X:.*]]: f32)
// CHECK-DAG:     %[[LOW:.*]] = arith.constant 0.0
// CHECK-DAG:     %[[HIGH:.*]] = arith.constant 2.55
// CHECK-NEXT:    %[[ABOVE:.*]] = arith.cmpf ogt, %[[X]], %[[LOW]]
// CHECK-NEXT:    %[[RAISED:.*]] = arith.select %[[ABOVE]], %[[X]], %[[LOW]]
// CHECK-NEXT:    %[[BELOW:.*]] = arith.cmpf olt, %[[RAISED]], %[[HIGH]]
// CHECK-NEXT:    %[[CLAMPED:.*]] = arith.select %[[BELOW]], %[[RAISED]], %[[HIGH]]
// CHECK-NEXT:    arith.fptoui %[[CLAMPED]]
// CHECK-NEXT:    return
func.func @float_to_byte(%x: f32) -> i8 {
  %i = arith.fptoui %x : f32 to i8
  return %i : i8
}

// CHECK-LABEL: func @cheap_min_and_max(
// CHECK-SAME:    %[[X:.*]]: f32, %[[Y:.*]]: f32)
// CHECK-NEXT:    %[[ZERO:.*]] = arith.constant 0.0
// CHECK-NEXT:    %[[LESS:.*]] = arith.cmpf olt, %[[X]], %[[Y]] : f32
// CHECK-NEXT:    %[[MIN:.*]] = arith.select %[[LESS]], %[[X]], %[[Y]]
// CHECK-NEXT:    %[[WINS:.*]] = arith.cmpf ugt, %[[MIN]], %[[ZERO]] : f32
// CHECK-NEXT:    arith.select %[[WINS]], %[[MIN]], %[[ZERO]]
// CHECK-NEXT:    return
func.func @cheap_min_and_max(%x: f32, %y: f32) -> f32 {
  %zero = arith.constant 0.0 : f32
  %min = arith.minnumf %x, %y fastmath<nnan> : f32
  %max = arith.maximumf %zero, %min : f32
  return %max : f32
}

// CHECK-LABEL: func @poison_flags_go(
// CHECK-NEXT:    arith.addf {{.*}} fastmath<reassoc,nsz,arcp,contract,afn> : f32
func.func @poison_flags_go(%x: f32) -> f32 {
  %y = arith.addf %x, %x fastmath<fast> : f32
  return %y : f32
}

// CHECK-LABEL: func @f16_rounds_after_each_op(
// CHECK-NEXT:    arith.extf %{{[^ ]*}} : f16 to f32
// CHECK-NEXT:    arith.mulf {{.*}} fastmath<contract> : f32
// CHECK-NEXT:    arith.truncf %{{[^ ]*}} : f32 to f16
// CHECK-NEXT:    arith.extf %{{[^ ]*}} : f16 to f32
// CHECK-NEXT:    arith.addf {{.*}} fastmath<contract> : f32
// CHECK-NEXT:    arith.truncf %{{[^ ]*}} : f32 to f16
func.func @f16_rounds_after_each_op(%x: f16) -> f16 {
  %p = arith.mulf %x, %x fastmath<contract> : f16
  %s = arith.addf %p, %x fastmath<contract> : f16
  return %s : f16
}

// CHECK-LABEL: func @bf16_is_only_bitcast(
// CHECK-NEXT:    arith.bitcast %{{.*}} : bf16 to i16
// CHECK-NOT:     bf16
// CHECK:         arith.addf {{.*}} : f32
// CHECK-NOT:     bf16
// CHECK:         arith.bitcast %{{.*}} : i16 to bf16
func.func @bf16_is_only_bitcast(%x: bf16) -> bf16 {
  %y = arith.addf %x, %x : bf16
  return %y : bf16
}

// CHECK-LABEL: func @polynomials(
// CHECK-NOT:     math.{{exp|log|tanh|erf|acos}}
// CHECK:         return
func.func @polynomials(%x: f32) -> f32 {
  %0 = math.exp %x : f32
  %1 = math.expm1 %0 : f32
  %2 = math.log %1 : f32
  %3 = math.log1p %2 : f32
  %4 = math.log2 %3 : f32
  %5 = math.tanh %4 : f32
  %6 = math.erf %5 : f32
  %7 = math.acos %6 : f32
  return %7 : f32
}

// CHECK-LABEL: func @to_condition(
// CHECK-NOT:     arith.fptoui
// CHECK:         %[[RESULT:.*]] = arith.cmpf oge
// CHECK-NEXT:    return %[[RESULT]]
func.func @to_condition(%x: f32) -> i1 {
  %0 = arith.fptoui %x : f32 to i1
  return %0 : i1
}
