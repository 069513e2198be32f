// RUN: weft-opt %s --split-input-file --weft-inline-math=gpu --verify-diagnostics

func.func @half(%x: f16) -> f16 {
  // expected-error @below {{there is no formula for 'math.sin' on 'f16'; run 'weft-legalize-arithmetic' first}}
  %0 = math.sin %x : f16
  return %0 : f16
}

// -----

func.func @scalable(%x: vector<[4]xf32>) -> vector<[4]xf32> {
  // expected-error @below {{there is no formula for 'arith.remf' on 'vector<[4]xf32>'}}
  %0 = arith.remf %x, %x : vector<[4]xf32>
  return %0 : vector<[4]xf32>
}
