// Python loads libraries with RTLD_LOCAL. Compiled code must still find OpenMP.
// RUN: weft-capi-dlopen %S/Inputs/model.mlir 2>&1 | count 0

#include "Check.h"

#include <dlfcn.h>

/// Shadows a function with a pointer into the library.
#define LOAD(function)                                                         \
  __typeof__(function) *function;                                              \
  REQUIRE((*(void **)&function = dlsym(library, #function)))

int main(int argc, char **argv) {
  REQUIRE(argc == 2);
  void *library = dlopen(LIBRARY, RTLD_NOW | RTLD_LOCAL);
  REQUIRE(library);
  LOAD(weftGraphCreateFromFiles);
  LOAD(weftGraphDestroy);
  LOAD(weftSessionCreate);
  LOAD(weftSessionRun);
  LOAD(weftSessionDestroy);

  WeftGraph *graph;
  WeftSession *session;
  DLManagedTensor *result;
  DLTensor input = intTensor(&(int32_t){-7}, &(int64_t){1});
  REQUIRE(
      !weftGraphCreateFromFiles((const char *[]){argv[1]}, 1, NULL, &graph));
  REQUIRE(!weftSessionCreate(graph, &session));
  REQUIRE(!weftSessionRun(session, &(WeftFeed){"input", &input}, 1,
                          (const char *[]){"squares"}, 1, &result));
  weftSessionDestroy(session);
  weftGraphDestroy(graph);

  // The result outlives even the library's handle.
  REQUIRE(!dlclose(library));
  REQUIRE(consumeInt(result, 49));
  return 0;
}
