// The stand-in cannot run PTX. It takes each kernel for one that adds up
// matrices of i32 into its last, and the tests' graphs have no others.

#include "StandIn.h"

#include <string.h>

/// A memref's descriptor, as the parameters spell it.
typedef struct {
  int64_t allocated, aligned, offset, rows, columns, rowStride, columnStride;
} Matrix;

static int32_t *getElement(const Matrix *matrix, int64_t row, int64_t column) {
  int64_t index =
      matrix->offset + row * matrix->rowStride + column * matrix->columnStride;
  int32_t *element = standInReach(matrix->aligned + 4 * index, 4);
  REQUIRE(element);
  return element;
}

void standInRunKernel(const char *entry, void **parameters) {
  int64_t words[128];
  size_t numWords = 0;
  const char *end = strchr(entry, ')');
  for (const char *at = entry; (at = strstr(at + 1, ".param ")) && at < end;
       ++numWords) {
    REQUIRE(numWords < 128);
    bool isWord = strncmp(at + strlen(".param .u"), "64", 2) == 0;
    words[numWords] = isWord ? *(int64_t *)parameters[numWords] : 0;
  }

  Matrix matrices[8];
  size_t count = 0;
  for (size_t i = 0; i + 7 <= numWords; ++i) {
    if (!standInReach(words[i], 0))
      continue;
    REQUIRE(count < 8);
    memcpy(&matrices[count++], &words[i], sizeof(Matrix));
    i += 6;
  }

  REQUIRE(count >= 2);
  const Matrix *result = &matrices[count - 1];
  for (int64_t row = 0; row < result->rows; ++row) {
    for (int64_t column = 0; column < result->columns; ++column) {
      int32_t sum = 0;
      for (const Matrix *term = matrices; term != result; ++term)
        sum += *getElement(term, row, column);
      *getElement(result, row, column) = sum;
    }
  }
}
