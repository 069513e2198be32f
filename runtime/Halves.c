//===- Halves.c - Conversions of f16 on x86 -------------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Without F16C, and from doubles even with it, LLVM calls helpers that libgcc
// has only since version 12. An f16 travels in the low bits of a float's
// register.
//
//===----------------------------------------------------------------------===//

#include "Runtime/Runtime.h"

static uint32_t getBits(float value) {
  return ((union {
           float value;
           uint32_t bits;
         }){value})
      .bits;
}

static float fromBits(uint32_t bits) {
  return ((union {
           uint32_t bits;
           float value;
         }){bits})
      .value;
}

float weftWidenHalf(float half) {
  uint32_t sign = (getBits(half) & 0x8000) << 16;
  uint32_t rest = getBits(half) & 0x7FFF;
  if (rest >= 0x7C00)
    return fromBits(sign | 0x7F800000 | rest << 13);
  if (rest < 0x400)
    return fromBits(sign | getBits((float)rest * 0x1p-24F));
  return fromBits(sign | ((rest << 13) + ((127 - 15) << 23)));
}

float weftNarrowDouble(double value) {
  uint64_t bits = ((union {
                    double value;
                    uint64_t bits;
                  }){value})
                      .bits;
  uint32_t sign = bits >> 48 & 0x8000;
  int exponent = (int)(bits >> 52 & 0x7FF) - 1023;
  uint64_t one = UINT64_C(1) << 52, fraction = bits & (one - 1);
  if (exponent > 15)
    return fromBits(sign | (exponent == 1024 && fraction ? 0x7E00 : 0x7C00));
  if (exponent < -25)
    return fromBits(sign);

  // The leading one, and any carry of the rounding, add to the exponent.
  int dropped = 42 + (exponent < -14 ? -14 - exponent : 0);
  uint64_t digits = one | fraction;
  digits += (UINT64_C(1) << (dropped - 1)) - 1 + (digits >> dropped & 1);
  uint32_t base = exponent < -14 ? 0 : (exponent + 14) << 10;
  return fromBits(sign | (base + (uint32_t)(digits >> dropped)));
}

float weftNarrowFloat(float value) { return weftNarrowDouble(value); }
