// Runs sums.mlir on tensors of all layouts, on either side, and from threads.

#include "StandIn.h"
#include "sums.h"

#include <pthread.h>
#include <string.h>

typedef enum { Dense, Crop, Flipped, Repeated } Layout;
enum { OnHost = -1, Padding = -7 };

typedef struct {
  weft_tensor view;
  int64_t shape[2], strides[2];
  /// The whole allocation, as the library sees it and as the test does.
  int32_t *memory, *elements;
  int64_t size, start;
} Matrix;

static int32_t *at(Matrix *matrix, int64_t row, int64_t column) {
  return &matrix->elements[matrix->start + row * matrix->strides[0] + column];
}

static Matrix *create(int64_t rows, int64_t columns, Layout layout, int gpu) {
  int64_t pitch = columns + (layout == Dense ? 0 : 3), size = rows * pitch + 1;
  int32_t *memory =
      gpu == OnHost ? malloc(4 * size) : standInAllocate(4 * size, gpu);
  int64_t start = layout == Flipped && rows ? (rows - 1) * pitch : 1;
  int64_t stride = layout == Flipped ? -pitch : layout == Repeated ? 0 : pitch;
  Matrix *matrix = malloc(sizeof(Matrix));
  *matrix = (Matrix){
      {memory + start, WEFT_I32, 2, matrix->shape, matrix->strides},
      {rows, columns},
      {stride, 1},
      memory,
      gpu == OnHost ? memory : standInReach((uint64_t)memory, 4 * size),
      size,
      start};
  for (int64_t i = 0; i < size; ++i)
    matrix->elements[i] = Padding;
  return matrix;
}

static void destroy(Matrix *matrix) {
  (matrix->memory == matrix->elements ? free : standInFree)(matrix->memory);
  free(matrix);
}

/// Checks the sums, and that nothing else is written. Destroys the matrices.
static void run(bool isMixed, Matrix *a, Matrix *b, Matrix *out) {
  for (int64_t i = 0; i < a->size; ++i)
    a->elements[i] = (int32_t)i;
  for (int64_t i = 0; i < b->size; ++i)
    b->elements[i] = (int32_t)(i * 100);
  weft_error error;
  weft_status status = (isMixed ? weft_sums_mixed : weft_sums_kernels)(
      &a->view, &b->view, &out->view, &error);
  REQUIRE(standInIsAtRest());
  if (status != WEFT_OK)
    printf("%d %s\n", status, error.message);
  for (int64_t y = 0; status == WEFT_OK && y < out->shape[0]; ++y) {
    for (int64_t x = 0; x < out->shape[1]; ++x) {
      REQUIRE(*at(out, y, x) ==
              2 * *at(a, y, x) + (1 + isMixed) * *at(b, y, x));
      *at(out, y, x) = Padding;
    }
  }
  for (int64_t i = 0; i < out->size; ++i)
    REQUIRE(out->elements[i] == Padding);
  destroy(a);
  destroy(b);
  destroy(out);
}

static void runAlike(bool isMixed, int64_t rows, int64_t columns, Layout layout,
                     int gpu) {
  run(isMixed, create(rows, columns, layout, gpu),
      create(rows, columns, layout, gpu), create(rows, columns, layout, gpu));
}

static void *runLayouts(void *unused) {
  for (int choice = 0; choice < 4 * 3 * 2 * 2 * 2; ++choice) {
    Layout in = choice % 4, out = choice / 4 % 3;
    int inSide = choice / 12 % 2 - 1, outSide = choice / 24 % 2 - 1;
    for (int64_t rows = 0; rows < 4; ++rows)
      for (int64_t columns = 0; columns < 4; ++columns)
        run(choice / 48, create(rows, columns, in, inSide),
            create(rows, columns, Crop, OnHost),
            create(rows, columns, out, outSide));
  }
  return unused;
}

int main(int argc, char **argv) {
  for (int i = 1; i < argc; ++i) {
    puts(argv[i]);
    int rows = 0, columns = 0;
    if (sscanf(argv[i], "%dx%d", &rows, &columns) == 2)
      runAlike(false, rows, columns, Dense, OnHost);
    else if (sscanf(argv[i], "flipped-%dx%d", &rows, &columns) == 2)
      runAlike(false, rows, columns, Flipped, OnHost);
    else if (strcmp(argv[i], "mixed") == 0)
      runAlike(true, 2, 3, Dense, OnHost);
    else if (strcmp(argv[i], "in-place") == 0)
      runAlike(false, 2, 3, Crop, 0);
    else if (strcmp(argv[i], "mixed-in-place") == 0)
      runAlike(true, 2, 3, Dense, 0);
    else if (strcmp(argv[i], "other-gpu") == 0)
      runAlike(false, 2, 3, Dense, 1);
    else {
      REQUIRE(strcmp(argv[i], "threads") == 0);
      pthread_t threads[4];
      for (int t = 0; t < 4; ++t)
        REQUIRE(pthread_create(&threads[t], NULL, runLayouts, NULL) == 0);
      for (int t = 0; t < 4; ++t)
        pthread_join(threads[t], NULL);
    }
  }
  puts("exit");
  return 0;
}
