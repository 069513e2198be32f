// Calls differences.mlir with good and bad arguments.

#include "differences.h"

#include <stdio.h>

static float pixels[3][4] = {{0, 5, 0, 9}, {1, 2, 3, 9}, {9, 9, 9, 9}};
static float result[2][5];
static const int64_t inputShape[] = {2, 3}, outputShape[] = {2, 2};
static const int64_t inputStrides[] = {4, 1}, outputStrides[] = {-5, 1};

static void run(const char *label, const weft_tensor *input,
                const weft_tensor *out) {
  weft_error error = {"untouched"};
  weft_status status = weft_differences_run(input, out, &error);
  if (weft_differences_run(input, out, NULL) != status)
    puts("the status depends on the error argument");
  printf("%s: %d %s\n", label, status, error.message);
}

#define RUN_WITH(change)                                                       \
  do {                                                                         \
    weft_tensor in = input, out = output;                                      \
    change;                                                                    \
    run(#change, &in, &out);                                                   \
  } while (0)
#define PAIR(first, second) ((const int64_t[]){first, second})

int main(void) {
  const weft_tensor input = {pixels, WEFT_F32, 2, inputShape, inputStrides};
  const weft_tensor output = {&result[1][1], WEFT_F32, 2, outputShape,
                              outputStrides};
  run("crops", &input, &output);
  for (int y = 0; y < 2; ++y)
    printf("%g %g %g %g\n", result[y][0], result[y][1], result[y][2],
           result[y][3]);
  RUN_WITH((in.strides = out.strides = NULL, out.data = result));
  printf("%g %g %g %g\n", result[0][0], result[0][1], result[0][2],
         result[0][3]);

  weft_error error;
  int64_t shape[2] = {0, 0};
  weft_tensor bare = {NULL, WEFT_F32, 2, PAIR(7, 10), NULL};
  weft_status status = weft_differences_run_shapes(&bare, shape, &error);
  printf("shapes: %d %d %d\n", status, (int)shape[0], (int)shape[1]);
  status = weft_differences_run_shapes(&bare, NULL, &error);
  printf("shapes: %d %s\n", status, error.message);

  run("null", NULL, &output);
  RUN_WITH(in.type = WEFT_UI8);
  RUN_WITH(out.type = (weft_type)-1);
  RUN_WITH(in.rank = 1);
  RUN_WITH(in.shape = NULL);
  RUN_WITH(in.shape = PAIR(-2, 3));
  RUN_WITH(in.shape = PAIR(1LL << 40, 1LL << 40));
  RUN_WITH(out.data = NULL);
  RUN_WITH(in.data = (char *)pixels + 2);
  RUN_WITH(out.shape = PAIR(2, 3));
  RUN_WITH(in.strides = PAIR(6, 2));
  RUN_WITH(out.strides = PAIR(1, 1));
  RUN_WITH((out.data = &pixels[1][2], out.strides = NULL));
  RUN_WITH(in.strides = PAIR(0, 1));
  RUN_WITH((in.shape = out.shape = PAIR(0, 0), in.data = out.data = NULL));
  return 0;
}
