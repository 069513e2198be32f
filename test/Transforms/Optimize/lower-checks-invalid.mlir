// RUN: weft-opt %s --weft-lower-checks --verify-diagnostics

// expected-error @below {{a function with checks must be one block that returns an i32 status}}
func.func @no_status(%ok: i1) {
  nest.check %ok else 1 ["failed"]()
  return
}
