// RUN: weft-opt %s --weft-call-libm --split-input-file --verify-diagnostics

func.func @half(%x: f16) -> f16 {
  // expected-error @below {{the C library has no 'math.sin' for 'f16'; run 'weft-legalize-arithmetic' first}}
  %0 = math.sin %x : f16
  return %0 : f16
}

// -----

// expected-error @below {{the name 'sinf' is that of a library function}}
func.func @sinf(%x: f32) -> f32 {
  %0 = math.sin %x : f32
  return %0 : f32
}
