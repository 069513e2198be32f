// RUN: weft-opt %s --weft-outline-tasks --verify-diagnostics

func.func @sum(%n: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  // expected-error @below {{a parallel loop with a reduction is not supported}}
  %sum = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%c0) -> index {
    scf.reduce(%i : index) {
    ^bb0(%a: index, %b: index):
      %0 = arith.addi %a, %b : index
      scf.reduce.return %0 : index
    }
  }
  return %sum : index
}
