// Saving and restoring, and that a refused checkpoint changes nothing.
// RUN: cd %S/../Tools/weft-run/Inputs
// RUN: weft-capi-checkpoints pair.mlir %t 2>&1 | count 0

#include "Check.h"

#include <signal.h>

static void run(WeftSession *session, const char *fetch) {
  DLManagedTensor *result;
  SUCCEEDS(runOne(session, NULL, NULL, fetch, &result));
  if (result)
    result->deleter(result);
}

static bool holds(WeftSession *session, int32_t first, int32_t second) {
  DLManagedTensor *result;
  SUCCEEDS(runOne(session, NULL, NULL, "a", &result));
  return consume(result, (int32_t[]){first, second}, 2 * sizeof(int32_t));
}

/// Makes `b` false behind the checksum's back. It is checked after `a`.
static void damage(const char *path) {
  FILE *file = fopen(path, "r+b");
  REQUIRE(file && fseek(file, -1, SEEK_END) == 0);
  REQUIRE(fputc(0, file) == 0 && fclose(file) == 0);
}

int main(int argc, char **argv) {
  REQUIRE(argc == 3);
  const char *path = argv[2];
  signal(SIGINT, SIG_DFL);
  WeftGraph *graph =
      loadFile(argv[1], (WeftOptions){.optLevel = WeftOptLevel0});
  WeftSession *first = newSession(graph), *second = newSession(graph);
  FAILS(weftSessionSave(first, path), WeftErrorCheckpoint, "uninitialized");
  FAILS(weftSessionSave(NULL, path), WeftErrorInvalidArgument, "'session'");
  FAILS(weftSessionRestore(first, NULL), WeftErrorInvalidArgument, "'path'");

  run(first, "init");
  run(first, "double");
  SUCCEEDS(weftSessionSave(first, path));
  SUCCEEDS(weftSessionRestore(second, path));
  REQUIRE(holds(second, 2, 4));

  run(second, "double");
  damage(path);
  FAILS(weftSessionRestore(second, path), WeftErrorCheckpoint,
        "'b' is damaged");
  REQUIRE(holds(second, 4, 8));

  // The host's signals are its own.
  REQUIRE(signal(SIGINT, SIG_DFL) == SIG_DFL);
  weftSessionDestroy(first);
  weftSessionDestroy(second);
  weftGraphDestroy(graph);
  return 0;
}
