// RUN: split-file %s %t
// RUN: weft-opt %t/parts.mlir --weft-compile-functions --verify-diagnostics | FileCheck %s
// RUN: weft-opt %t/scheduled.mlir --weft-compile-functions=explain -o /dev/null 2>&1 \
// RUN:   | FileCheck %s --check-prefix=SCHEDULED
// RUN: sed 's/compute_at @second/compute_at @third/' %t/scheduled.mlir \
// RUN:   | not weft-opt --weft-compile-functions 2>&1 | FileCheck %s --check-prefix=APART

//--- parts.mlir
!t = tensor<8xf32>
func.func private @opaque(!t) -> !t

// A producer sinks past an op that does not need it, to its consumer.
// CHECK-LABEL: func.func @sinks(
// CHECK-NEXT:    %[[OTHER:.*]] = call @opaque(%arg1)
// CHECK-NEXT:    memref.alloc
// CHECK-NEXT:    call @sinks_part(%arg0, %[[OTHER]],
// CHECK-NEXT:    bufferization.to_tensor
// CHECK-NEXT:    return
func.func @sinks(%a: !t, %b: !t) -> !t {
  %0 = math.sqrt %a : !t
  // expected-remark @below {{a part of 'sinks' is left as it is: Weft cannot take this 'func.call': 'opaque' has no body}}
  %1 = call @opaque(%b) : (!t) -> !t
  %2 = arith.addf %0, %1 : !t
  return %2 : !t
}

// CHECK-LABEL: func.func @nested(
// CHECK:         scf.for
// CHECK:           func.call @nested_part
// CHECK:           arith.extf {{.*}}f80
// CHECK:           scf.if
// CHECK:             func.call @nested_part
// CHECK-NOT:     arith.negf
// CHECK:         return
func.func @nested(%a: !t, %n: index, %c: i1) {
  scf.for %i = %n to %n step %n {
    %0 = arith.negf %a : !t
    // expected-remark @below {{it uses the type 'tensor<8xf80>'}}
    %1 = arith.extf %0 : !t to tensor<8xf80>
    // expected-remark @below {{Weft cannot take this 'arith.truncf'}}
    %2 = arith.truncf %1 : tensor<8xf80> to !t
    scf.if %c {
      %3 = arith.negf %2 : !t
      func.call @opaque(%3) : (!t) -> !t
    }
  }
  return
}

// A size that comes from data is the host's to read.
// CHECK-LABEL: func.func @sized(
// CHECK:         call @sized_part
// CHECK:         tensor.extract
// CHECK:         call @sized_shapes
// CHECK:         call @sized_part
func.func @sized(%a: tensor<2xindex>) -> tensor<?xindex> {
  %c0 = arith.constant 0 : index
  %0 = arith.addi %a, %a : tensor<2xindex>
  // expected-note @below {{this one does not}}
  %n = tensor.extract %0[%c0] : tensor<2xindex>
  // expected-remark @below {{a part of 'sized' is left as it is}}
  %1 = tensor.generate %n {
  ^bb0(%i: index):
    tensor.yield %i : index
  } : tensor<?xindex>
  return %1 : tensor<?xindex>
}

// CHECK-LABEL: func.func @blocks(
// CHECK:         call @blocks_part
// CHECK:         cf.br
// CHECK:         call @blocks_part
func.func @blocks(%a: !t) -> !t {
  %0 = arith.negf %a : !t
  cf.br ^next
^next:
  %1 = arith.mulf %0, %0 : !t
  return %1 : !t
}

// The store would change what the first op reads.
// CHECK-LABEL: func.func @store_between(
// CHECK:         call @store_between_part
// CHECK:         memref.store
// CHECK:         call @store_between_part
func.func @store_between(%m: memref<8xf32>, %i: index, %v: f32) -> !t {
  %a = bufferization.to_tensor %m restrict : memref<8xf32> to !t
  %0 = arith.negf %a : !t
  memref.store %v, %m[%i] : memref<8xf32>
  %1 = arith.mulf %0, %0 : !t
  return %1 : !t
}

//--- scheduled.mlir
!t = tensor<64xf32>
func.func private @opaque(!t) -> !t
func.func @f(%a: !t) -> !t {
  %0 = math.sqrt %a : !t loc("first")
  %1 = arith.negf %0 : !t loc("second")
  %2 = call @opaque(%1) : (!t) -> !t
  %3 = arith.negf %2 : !t loc("third")
  return %3 : !t
}
// SCHEDULED-DAG: store first [d0: 1]
// SCHEDULED-DAG: unrolled
// APART: error: 'third' is not in the same part as 'first'
schedule.def @s for @f {
  schedule.stage @first { schedule.compute_at @second d0 }
  schedule.stage @third { schedule.unroll d0 by 2 }
}
