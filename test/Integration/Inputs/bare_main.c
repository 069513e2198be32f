// Calls access-patterns.mlir on AArch64 Linux, where no C library is installed.
// The exit status is 0 if the result is EXPECTED.

#include <stddef.h>
#include <stdint.h>

typedef struct {
  int32_t *allocated, *data;
  int64_t offset;
} Scalar;

int32_t _mlir_ciface_patterns_run(const Scalar *width, const Scalar *out);

void *malloc(size_t size) {
  static char heap[16 << 20];
  static size_t used;
  used += size;
  return used <= sizeof(heap) ? heap + used - size : NULL;
}
void free(void *block) {}
void *aligned_alloc(size_t alignment, size_t size) { return NULL; }
int madvise(void *block, size_t size, int advice) { return -1; }

void *memcpy(void *target, const void *source, size_t size) {
  for (size_t i = 0; i < size; ++i)
    ((char *)target)[i] = ((const char *)source)[i];
  return target;
}

void _start(void) {
  int32_t width = 203, hash = 0;
  int32_t status = _mlir_ciface_patterns_run(&(Scalar){&width, &width, 0},
                                             &(Scalar){&hash, &hash, 0});
  register long code __asm__("x0") = status != 0 || hash != EXPECTED;
  register long exitCall __asm__("x8") = 93;
  __asm__ volatile("svc 0" : : "r"(code), "r"(exitCall));
}
