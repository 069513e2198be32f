// RUN: weft-opt %s --split-input-file --transform-interpreter --verify-diagnostics | FileCheck %s
// RUN: weft-opt %s --split-input-file | weft-opt --split-input-file | FileCheck %s --check-prefix=PRINTED

!t = tensor<64xf32>
!op = !transform.any_op

// Only the ops of the target go, and upstream's ops take the rest afterwards.
// CHECK-LABEL: func.func @some(
// CHECK:         call @some_part
// CHECK-NOT:     linalg.exp
// CHECK:         scf.for
// CHECK:           linalg.abs
// PRINTED: transform.weft.compile %{{.*}} [@e(x) = %{{.*}} : !transform.any_op] options "cores=2" : (!transform.any_op) -> !transform.any_op {
module attributes {transform.with_named_sequence} {
  func.func @some(%a: !t) -> !t {
    %empty = tensor.empty() : !t
    %0 = linalg.exp ins(%a : !t) outs(%empty : !t) -> !t
    %1 = linalg.abs ins(%0 : !t) outs(%empty : !t) -> !t
    return %1 : !t
  }
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %exp = transform.structured.match ops{["linalg.exp"]} in %root : (!op) -> !op
    %abs = transform.structured.match ops{["linalg.abs"]} in %root : (!op) -> !op
    %call = transform.weft.compile %exp [@e(x) = %exp : !op] options "cores=2" : (!op) -> !op {
      schedule.stage @e { schedule.vectorize x by 8 }
    }
    transform.match.operation_name %call ["func.call"] : !op
    %tiled, %loop = transform.structured.tile_using_for %abs tile_sizes [8] : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----

!t = tensor<64xf32>
!op = !transform.any_op

// A failure that is silenced leaves everything as it was.
// CHECK:      module
// CHECK-NEXT:   func.func @kept(
// CHECK-NEXT:     linalg.exp ins(%arg0 : tensor<64xf32>) outs(%arg0
// CHECK-NEXT:     return
// CHECK-NEXT:   }
// CHECK-NEXT:   transform.named_sequence
// CHECK-NOT:    func.func private
// CHECK-LABEL: func.func @refused
module attributes {transform.with_named_sequence} {
  func.func @kept(%a: !t) -> !t {
    %0 = linalg.exp ins(%a : !t) outs(%a : !t) -> !t
    return %0 : !t
  }
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    transform.sequence %root : !op failures(suppress) {
    ^bb0(%module: !op):
      %exp = transform.structured.match ops{["linalg.exp"]} in %module : (!op) -> !op
      transform.weft.compile %exp [@e = %exp : !op] : (!op) -> !op {
        schedule.stage @e { schedule.compute_inline }
      }
    }
    transform.yield
  }
  func.func @refused() { return }
}

// -----

!t = tensor<64xf32>
!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  func.func @illegal(%a: !t) -> !t {
    %0 = linalg.exp ins(%a : !t) outs(%a : !t) -> !t
    return %0 : !t
  }
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %exp = transform.structured.match ops{["linalg.exp"]} in %root : (!op) -> !op
    transform.weft.compile %exp [@e = %exp : !op] : (!op) -> !op {
      // expected-error @below {{has no loop}}
      // expected-note @below {{d0}}
      schedule.stage @e { schedule.parallel y }
    }
    transform.yield
  }
}

// -----

!t = tensor<64xf80>
!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  func.func @wide(%a: !t) -> !t {
    // expected-note @below {{this is the op}}
    %0 = linalg.exp ins(%a : !t) outs(%a : !t) -> !t
    return %0 : !t
  }
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %exp = transform.structured.match ops{["linalg.exp"]} in %root : (!op) -> !op
    // expected-error @below {{Weft cannot take this 'linalg.exp': it uses the type}}
    transform.weft.compile %exp : (!op) -> !op
    transform.yield
  }
}

// -----

!t = memref<64xf32>
!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  func.func @consumed(%a: !t, %b: !t) {
    // expected-note @below {{ancestor payload op}}
    // expected-note @below {{nested payload op}}
    linalg.exp ins(%a : !t) outs(%b : !t)
    return
  }
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    // expected-note @below {{handle to invalidated ops}}
    %exp = transform.structured.match ops{["linalg.exp"]} in %root : (!op) -> !op
    // expected-note @below {{invalidated by this transform op}}
    transform.weft.compile %exp : (!op) -> !op
    // expected-error @below {{uses a handle invalidated}}
    transform.print %exp : !op
    transform.yield
  }
}
