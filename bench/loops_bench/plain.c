//===- plain.c - The programs in C with OpenMP
//------------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include <stdint.h>

// The three grids have a border of zeros, and `depth` is 0 in two dimensions.
// Returns which of them has the result.
int stencil(float *grids, long depth, long height, long width, long steps,
            int isWave, int threads) {
  long row = width + 2, plane = row * (height + 2);
  long size = plane * (depth ? depth + 2 : 1), count = 2 + isWave;
  float own = (isWave ? 2.0F : 1.0F) - (depth ? 0.75F : 0.5F);
#pragma omp parallel num_threads(threads)
  for (long t = 0; t < steps; ++t) {
#pragma omp for collapse(2)
    for (long z = depth > 0; z <= depth; ++z) {
      for (long y = 1; y <= height; ++y) {
        const float *at = grids + z * plane + y * row;
        const float *u = at + t % count * size;
        const float *before = at + (t + 2) % count * size;
        float *restrict next = (float *)at + (t + 1) % count * size;
#pragma omp simd
        for (long x = 1; x <= width; ++x) {
          float around = u[x - row] + u[x + row] + u[x - 1] + u[x + 1];
          if (depth)
            around = around + u[x - plane] + u[x + plane];
          float value = u[x] * own + around * 0.125F;
          next[x] = isWave ? value - before[x] : value;
        }
      }
    }
  }
  return (int)(steps % count);
}

void mandelbrot(const float *real, const float *imaginary, int32_t *counts,
                long height, long width, long steps) {
#pragma omp parallel for schedule(dynamic)
  for (long y = 0; y < height; ++y) {
    for (long x = 0; x < width; ++x) {
      float a = 0, b = 0;
      int32_t n = 0;
      for (; n < steps && a * a + b * b <= 4; ++n) {
        float next = a * a - b * b + real[x];
        b = 2 * a * b + imaginary[y];
        a = next;
      }
      counts[y * width + x] = n;
    }
  }
}

int editDistance(const uint8_t *first, const uint8_t *second, int32_t *row,
                 long length) {
  for (int32_t j = 0; j <= length; ++j)
    row[j] = j;
  for (int32_t i = 1; i <= length; ++i) {
    int32_t diagonal = i - 1, left = i;
    for (long j = 1; j <= length; ++j) {
      int32_t above = row[j],
              replaced = diagonal + (first[i - 1] != second[j - 1]);
      int32_t best = above + 1 < replaced ? above + 1 : replaced;
      row[j] = left = left + 1 < best ? left + 1 : best;
      diagonal = above;
    }
  }
  return row[length];
}

void gaussSeidel(float *u, long height, long width, long steps) {
  for (long t = 0; t < steps; ++t)
    for (long y = 1; y < height - 1; ++y)
      for (float *p = u + y * width + 1; p < u + (y + 1) * width - 1; ++p)
        *p = (p[-width] + p[width] + p[1] + p[-1]) * 0.25F;
}
