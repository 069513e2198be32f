// RUN: weft-opt %s --weft-normalize-arithmetic | FileCheck %s
// RUN: weft-opt %s --weft-normalize-arithmetic --canonicalize --cse \
// RUN:   | FileCheck %s --check-prefix=FOLD

// CHECK-LABEL: graph.def @relaxed {
// CHECK:         arith.mulf {{.*}} fastmath<nnan,contract> : f32
// CHECK-NEXT:    math.sqrt {{.*}} fastmath<contract> : f32
// CHECK:         arith.addf {{.*}} fastmath<contract> : f32
graph.def @relaxed fastmath<contract> {
  graph.placeholder @p : tensor<f32>
  graph.stage @f() -> f32 {
    %p = graph.at @p[] : f32
    %square = arith.mulf %p, %p fastmath<nnan> : f32
    %root = math.sqrt %square : f32
    graph.yield %root : f32
  }
  graph.update @double of @f() {
    %old = graph.at @f[] : f32
    %new = arith.addf %old, %old : f32
    graph.store %new into [] : f32
  }
}

// CHECK-LABEL: graph.def @strict {
// CHECK-NOT:     {{overflow|exact|fastmath}}
// CHECK:         graph.yield
graph.def @strict {
  graph.stage @f(%x) -> f32 {
    %0 = arith.muli %x, %x overflow<nsw, nuw> : index
    %1 = arith.index_cast %0 : index to i32
    %2 = arith.divsi %1, %1 exact : i32
    %3 = arith.shrui %2, %1 exact : i32
    %4 = arith.trunci %3 overflow<nsw> : i32 to i8
    %5 = arith.sitofp %4 : i8 to f32
    %6 = arith.negf %5 : f32
    graph.yield %6 : f32
  }
}

// Upstream would fold each of these to another value than Weft gives it.
// FOLD-LABEL: graph.def @unfolded {
// FOLD:         arith.muli
// FOLD:         arith.divsi
// FOLD:         arith.index_cast %{{.*}} : index to i8
// FOLD:         arith.index_cast %{{.*}} : i8 to index
// FOLD:         math.exp
// FOLD:         arith.sitofp %{{.*}} to f32
// FOLD:         arith.truncf
graph.def @unfolded {
  graph.stage @f(%x, %y) -> (f32, bf16) {
    %product = arith.muli %x, %y overflow<nsw> : index
    %quotient = arith.divsi %product, %y : index
    %byte = arith.index_cast %quotient : index to i8
    %back = arith.index_cast %byte : i8 to index
    %half = arith.constant 0.5 : f32
    %power = math.exp %half : f32
    %wide = arith.index_cast %back : index to i64
    %real = arith.sitofp %wide : i64 to f32
    %short = arith.truncf %real : f32 to bf16
    graph.yield %power, %short : f32, bf16
  }
}

// Code outside graphs keeps its flags.
// CHECK-LABEL: func @outside
// CHECK-NEXT:    arith.muli {{.*}} overflow<nsw>
func.func @outside(%i: index) -> index {
  %0 = arith.muli %i, %i overflow<nsw> : index
  return %0 : index
}

// A read may fail the run, so it stays although a fold leaves it unused.
// FOLD-LABEL: graph.def @cancelled
// FOLD:         graph.at @p[1]
// FOLD-NOT:     arith.xori
graph.def @cancelled {
  graph.placeholder @p : tensor<?xi8>
  graph.stage @f() -> i8 {
    %p = graph.at @p[1] : i8
    %zero = arith.xori %p, %p : i8
    graph.yield %zero : i8
  }
}
