// Calls model.mlir.

#include "model.h"

#include <stdio.h>

static weft_error error;

static void show(const char *label, weft_status status) {
  printf("%s: %d %s\n", label, status, status ? error.message : "fine");
}

int main(void) {
  // Each row of the weights is followed by a gap.
  float padded[2][2][4] = {{{1, 2, 3, -1}, {4, 5, 6, -1}},
                           {{7, 8, 9, -1}, {10, 11, 12, -1}}};
  float dense[12], results[2];
  int32_t keyData[] = {2, 0}, count = 0;
  const int64_t two = 2, shape[] = {2, 2, 3}, strides[] = {8, 4, 1};
  weft_tensor weights = {padded, WEFT_F32, 3, shape, strides};
  weft_tensor copy = {dense, WEFT_F32, 3, shape, NULL};
  weft_tensor keys = {keyData, WEFT_I32, 1, &two, NULL};
  weft_tensor found = {results, WEFT_F32, 1, &two, NULL};
  weft_tensor calls = {&count, WEFT_I32, 0, NULL, NULL};

  weft_model_state *state = weft_model_state_create();
  weft_model_state *other = weft_model_state_create();
  show("start", weft_model_start(state, &error));
  show("look", weft_model_look(&keys, &calls, &found, state, &error));
  show("set", weft_model_state_set(state, "weights", &weights, &error));
  show("look", weft_model_look(&keys, &calls, &found, state, &error));
  printf("call %d found %g %g\n", count, results[0], results[1]);

  keyData[1] = 3;
  show("look", weft_model_look(&keys, &calls, &found, state, &error));
  show("get", weft_model_state_get(state, "calls", &calls, &error));
  show("get", weft_model_state_get(state, "weights", &copy, &error));
  printf("calls %d, weights", count);
  for (int i = 0; i < 12; ++i)
    printf(" %g", dense[i]);
  puts("");

  show("other", weft_model_state_get(other, "calls", &calls, &error));
  show("null", weft_model_start(NULL, &error));
  show("null", weft_model_state_get(NULL, "calls", &calls, &error));
  show("null", weft_model_state_get(state, NULL, &calls, &error));
  show("name", weft_model_state_set(state, "%s", &calls, &error));
  show("type", weft_model_state_set(state, "weights", &calls, &error));
  weights.strides = (const int64_t[]){0, 0, 2};
  show("stride", weft_model_state_set(state, "weights", &weights, &error));
  weights.shape = (const int64_t[]){2, 2, 4};
  show("shape", weft_model_state_set(state, "weights", &weights, &error));

  weft_model_state_destroy(state);
  weft_model_state_destroy(other);
  weft_model_state_destroy(NULL);
  return 0;
}
