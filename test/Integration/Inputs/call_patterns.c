// Calls access-patterns.mlir, and prints its result as weft-run does.

#include <stdint.h>
#include <stdio.h>

typedef struct {
  int32_t *allocated, *data;
  int64_t offset;
} Scalar;

int32_t _mlir_ciface_patterns_run(const Scalar *width, const Scalar *out);

int main(void) {
  int32_t width = 203, hash = 0;
  int32_t status = _mlir_ciface_patterns_run(&(Scalar){&width, &width, 0},
                                             &(Scalar){&hash, &hash, 0});
  printf("%d\n", hash);
  return status;
}
