// DEFINE: %{target} = triple=x86_64-linux-gnu cpu=haswell
// DEFINE: %{select} = weft-opt %s --pass-pipeline="builtin.module(weft-select-processor{%{target}},func.func(weft-select-dot-products))"
// RUN: %{select} | FileCheck %s
// REDEFINE: %{target} = triple=aarch64-linux-gnu cpu=neoverse-n1
// RUN: %{select} | not grep call_intrinsic

!words = vector<12xi32>

// CHECK-COUNT-2: llvm.call_intrinsic "llvm.x86.avx2.pmadd.wd"
// CHECK-NOT: llvm.call_intrinsic
func.func @pairs(%old: !words, %a: !words, %b: !words) -> (!words, !words) {
  %half = arith.constant dense<16> : !words
  %raisedA = arith.shli %a, %half : !words
  %raisedB = arith.shli %b, %half : !words
  %a0 = arith.shrsi %raisedA, %half : !words
  %b0 = arith.shrsi %raisedB, %half : !words
  %a1 = arith.shrsi %a, %half : !words
  %b1 = arith.shrsi %b, %half : !words
  %first = arith.muli %a0, %b0 : !words
  %second = arith.muli %a1, %b1 : !words
  %dot = arith.addi %first, %second : !words
  %new = arith.addi %old, %dot : !words

  %unsigned = arith.shrui %b, %half : !words
  %mixed = arith.muli %a1, %unsigned : !words
  %sum = arith.addi %first, %mixed : !words
  %other = arith.addi %old, %sum : !words
  return %new, %other : !words, !words
}
