// RUN: weft-opt %s --weft-split-functions='max-size=2 part-size=2' | FileCheck %s

// LLVM would round a `bf16` that crosses a call with `__truncsfbf2`.
// CHECK: func private @chain.part{{.*}}vector<4xi16>{{.*}}) -> vector<4xi16>
// CHECK-NOT: func private {{.*}}bf16
// CHECK: func @chain(
func.func @chain(%c: i1, %a: vector<4xbf16>, %b: vector<4xbf16>) -> vector<4xbf16> {
  %0 = arith.select %c, %a, %b : vector<4xbf16>
  %1 = arith.select %c, %b, %0 : vector<4xbf16>
  %2 = arith.select %c, %0, %1 : vector<4xbf16>
  %3 = arith.select %c, %1, %2 : vector<4xbf16>
  return %3 : vector<4xbf16>
}
