// Fails each call of the driver in turn, in a process of its own. A step that
// fails must say why, change no variable, and succeed when it is tried again.

#include "StandIn.h"
#include "train.h"

#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static weft_train_state *state;
static weft_error error;
static int32_t values[6];
static const weft_tensor tensor = {values, WEFT_I32, 2, (int64_t[]){2, 3},
                                   NULL};

static void fill(int32_t value) {
  for (int i = 0; i < 6; ++i)
    values[i] = value;
}

static void expect(int32_t value) {
  for (int i = 0; i < 6; ++i)
    REQUIRE(values[i] == value);
}

static bool hasReported;

static bool succeeded(weft_status status) {
  REQUIRE(standInIsAtRest());
  if (status == WEFT_OK)
    return true;
  REQUIRE(status == WEFT_GPU_FAILED && !hasReported);
  REQUIRE(strstr(error.message, ": as ordered (ERROR_719)"));
  hasReported = true;
  return false;
}

static void expectVariable(const char *name, int32_t value) {
  while (!succeeded(weft_train_state_get(state, name, &tensor, &error)))
    continue;
  expect(value);
}

/// What the variables should hold.
static int32_t v = 1, w = 1;

static void step(int32_t x, bool fetches) {
  int32_t feed[] = {x, x, x, x, x, x};
  weft_tensor fed = tensor;
  fed.data = feed;
  while (!succeeded(
      fetches ? weft_train_step_and_fetch(&fed, &tensor, state, &error)
              : weft_train_step(&fed, state, &error))) {
    expectVariable("v", v);
    expectVariable("w", w);
  }
  v += x;
  w += v + 100;
  if (fetches)
    expect(w);
}

/// Returns whether the failure came to pass.
static bool train(int failingCall) {
  double milliseconds = 0;
  standInFailAt(failingCall);
  state = weft_train_state_create();
  REQUIRE(succeeded(weft_train_start(state, &error)));
  step(2, /*fetches=*/false);
  step(3, /*fetches=*/true);
  while (!succeeded(weft_train_look(&tensor, state, &error)))
    continue;
  expect(v);

  fill(w = 7);
  REQUIRE(succeeded(weft_train_state_set(state, "w", &tensor, &error)));
  weft_train_time_kernels(&milliseconds);
  step(4, /*fetches=*/false);
  REQUIRE(milliseconds == 2);
  weft_train_time_kernels(NULL);
  expectVariable("v", v);
  expectVariable("w", w);
  weft_train_state_destroy(state);

  REQUIRE(hasReported == standInHasFailed());
  standInFailAt(-1);
  return hasReported;
}

int main(void) {
  enum { HasFailed = 0, WasNotReached = 2 };
  for (int call = 1;; ++call) {
    if (fork() == 0)
      return train(call) ? HasFailed : WasNotReached;
    int status = 0;
    wait(&status);
    if (status == 0)
      continue;
    printf("stopped at call %d\n", call);
    return !WIFEXITED(status) || WEXITSTATUS(status) != WasNotReached;
  }
}
