// A signal handler ends a loop that would never end. The variable keeps its
// value, and the session still runs.
// RUN: weft-capi-interrupts %S/Inputs/endless.mlir

#include "Check.h"

#include <signal.h>
#include <sys/time.h>

static WeftSession *session;

static void interrupt(int number) {
  (void)number;
  weftSessionInterrupt(session);
}

static WeftError *countTo(int32_t limit, DLManagedTensor **result) {
  DLTensor feed = intTensor(&limit, NULL);
  return runOne(session, "limit", &feed, "keep", result);
}

int main(int argc, char **argv) {
  REQUIRE(argc == 2);
  WeftGraph *graph = loadFile(argv[1], (WeftOptions){.graph = "count"});
  session = newSession(graph);
  DLManagedTensor *result;

  // This is forgotten, since nothing runs.
  weftSessionInterrupt(session);
  SUCCEEDS(countTo(7, &result));
  REQUIRE(weftGraphHasLoops(graph));
  REQUIRE(consumeInt(result, 7));

  signal(SIGALRM, interrupt);
  setitimer(ITIMER_REAL, &(struct itimerval){{0, 20000}, {0, 20000}}, NULL);
  FAILS(countTo(-1, &result), WeftErrorInterrupted, "interrupted");
  setitimer(ITIMER_REAL, &(struct itimerval){{0, 0}, {0, 0}}, NULL);

  SUCCEEDS(runOne(session, NULL, NULL, "total", &result));
  REQUIRE(consumeInt(result, 7));
  SUCCEEDS(countTo(9, &result));
  REQUIRE(consumeInt(result, 9));
  weftSessionDestroy(session);
  weftGraphDestroy(graph);
  return 0;
}
