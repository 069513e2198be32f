// RUN: weft-opt %s --weft-legalize-arithmetic --split-input-file --verify-diagnostics

func.func @vector(%a: vector<4xi32>) -> vector<4xi32> {
  // expected-error @below {{'arith.divsi' is not supported on 'vector<4xi32>'; expected a scalar}}
  %q = arith.divsi %a, %a : vector<4xi32>
  return %q : vector<4xi32>
}

// -----

func.func @exotic_float(%x: f32) -> f80 {
  // expected-error @below {{'arith.extf' is not supported on 'f80'}}
  %y = arith.extf %x : f32 to f80
  return %y : f80
}

// -----

func.func @scaling(%x: f16, %scale: f16) -> f32 {
  // expected-error @below {{'arith.scaling_extf' is not supported; convert and scale in two ops}}
  %y = arith.scaling_extf %x, %scale : f16, f16 to f32
  return %y : f32
}

// -----

func.func @directed_rounding(%x: f32) -> f16 {
  // expected-error @below {{the rounding mode 'upward' is not supported}}
  %y = arith.truncf %x upward : f32 to f16
  return %y : f16
}
