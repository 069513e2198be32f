// A mutable global is a variable, so each run goes on from the last.
// RUN: weft-run %s --graph count --feed arg0=1 --then --feed arg0=5 | FileCheck %s
// CHECK: result0 : tensor<i64> = 1100
// CHECK: result0 : tensor<i64> = 1600
ml_program.global private mutable @total(dense<10> : tensor<i64>) : tensor<i64>
ml_program.global private @scale(dense<100> : tensor<i64>) : tensor<i64>
func.func @count(%step: tensor<i64>) -> tensor<i64> {
  %old = ml_program.global_load @total : tensor<i64>
  %new = arith.addi %old, %step : tensor<i64>
  ml_program.global_store @total = %new : tensor<i64>
  %again = ml_program.global_load @total : tensor<i64>
  %scale = ml_program.global_load_const @scale : tensor<i64>
  %r = arith.muli %again, %scale : tensor<i64>
  return %r : tensor<i64>
}

// RUN: not weft-run %s --graph get 2>&1 | FileCheck %s --check-prefix=SHARED
// SHARED: error: Weft cannot take this 'ml_program.global': two public functions share it
ml_program.global private mutable @shared(dense<0> : tensor<i64>) : tensor<i64>
func.func @get() -> tensor<i64> {
  %value = ml_program.global_load @shared : tensor<i64>
  return %value : tensor<i64>
}
func.func @set(%value: tensor<i64>) -> tensor<i64> {
  ml_program.global_store @shared = %value : tensor<i64>
  return %value : tensor<i64>
}

// RUN: weft-opt %s --weft-compile-functions 2>&1 | FileCheck %s --check-prefix=IN-PLACE
// IN-PLACE: remark: a part of 'count' is left as it is: the host keeps its mutable globals
// IN-PLACE: ml_program.global_store @total
