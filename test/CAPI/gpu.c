// Sessions keep their variables on a GPU, each its own.
// RUN: rm -rf %t && mkdir %t && echo > %t/libcuda.so.1
// RUN: env LD_LIBRARY_PATH=%t weft-capi-gpu %S/../Runtime/Inputs/train.mlir \
// RUN:   %t/saved 2>&1 | count 0

#include "Check.h"

static WeftError *step(WeftSession *session) {
  int32_t ones[] = {1, 1, 1, 1, 1, 1};
  DLTensor x = denseTensor(ones, scalarType(kDLInt, 32), 2, (int64_t[]){2, 3});
  DLManagedTensor *result;
  return runOne(session, "x", &x, "both", &result);
}

static bool holds(WeftSession *session, int32_t v) {
  DLManagedTensor *result;
  SUCCEEDS(runOne(session, NULL, NULL, "v", &result));
  return consume(result, (int32_t[]){v, v, v, v, v, v}, 6 * sizeof(v));
}

static WeftSession *start(WeftGraph *graph) {
  WeftSession *session = newSession(graph);
  DLManagedTensor *result;
  SUCCEEDS(runOne(session, NULL, NULL, "init", &result));
  return session;
}

int main(int argc, char **argv) {
  REQUIRE(argc == 3);
  WeftOptions options = {.optLevel = WeftOptLevel0, .target = "gpu-sim"};
  WeftGraph *graph = loadFile(argv[1], options);
  WeftSession *first = start(graph), *second = start(graph);
  weftGraphDestroy(graph);
  SUCCEEDS(step(first));
  SUCCEEDS(step(second));
  SUCCEEDS(step(first));
  REQUIRE(holds(first, 3) && holds(second, 2));

  // A checkpoint replaces what the device has.
  SUCCEEDS(step(first));
  SUCCEEDS(weftSessionSave(first, argv[2]));
  SUCCEEDS(step(second));
  SUCCEEDS(weftSessionRestore(second, argv[2]));
  SUCCEEDS(step(second));
  REQUIRE(holds(first, 4) && holds(second, 5));
  weftSessionDestroy(first);
  weftSessionDestroy(second);

  options.target = "cuda";
  graph = loadFile(argv[1], options);
  first = start(graph);
  FAILS(step(first), WeftErrorNoGpuDriver, "cannot load NVIDIA's driver");
  REQUIRE(holds(first, 1));
  weftSessionDestroy(first);
  weftGraphDestroy(graph);
  return 0;
}
