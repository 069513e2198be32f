// Threads compile, run and fail at once on one graph. Each must see only its
// own variables, errors and remarks.
// RUN: weft-capi-threads %S/Inputs/model.mlir 2>&1 | count 0

#include "Check.h"

#include <pthread.h>

enum { NumThreads = 8, NumRounds = 200, Length = 40 };

static const char *path;
static WeftGraph *graph;
static pthread_barrier_t start;
/// Has a value on each worker, and on no thread of Weft's.
static pthread_key_t workerKey;

/// No lock is held here, so it may use the graph.
static void countRemark(WeftSeverity severity, const char *message,
                        void *userData) {
  (void)userData;
  int *count = pthread_getspecific(workerKey);
  REQUIRE(count);
  REQUIRE(severity == WeftSeverityRemark && strstr(message, "remark: "));
  ++*count;
  FAILS(weftGraphCompile(graph, NULL, 0, (const char *[]){"inner"}, 1),
        WeftErrorWrongName, "'inner'");
}

/// Like `FAILS`, but no other error may have joined the message.
static void checkOnlyError(WeftError *error, WeftErrorCode code,
                           const char *text) {
  const char *first = strstr(weftErrorGetMessage(error), "error: ");
  REQUIRE(first && !strstr(first + 1, "error: "));
  FAILS(error, code, text);
}

static void runSquares(WeftSession *session, int seed, const char *fetch,
                       int64_t size) {
  int32_t numbers[Length], squares[Length];
  for (int i = 0; i < size; ++i) {
    numbers[i] = seed + i;
    squares[i] = numbers[i] * numbers[i];
  }
  DLTensor input = intTensor(numbers, &size);
  DLManagedTensor *result;
  SUCCEEDS(runOne(session, "input", &input, fetch, &result));
  REQUIRE(consume(result, squares, size * sizeof(int32_t)));
}

static void runFailures(WeftSession *session, int id, int round) {
  char name[32];
  snprintf(name, sizeof(name), "absent_%d_%d", id, round);
  DLManagedTensor *result;
  checkOnlyError(runOne(session, NULL, NULL, name, &result), WeftErrorWrongName,
                 name);
  DLTensor tooShort = intTensor(&id, &(int64_t){1});
  checkOnlyError(runOne(session, "input", &tooShort, "three", &result),
                 WeftErrorOutOfBounds, "'input'");
  if (round % 100 == id)
    checkOnlyError(runOne(session, NULL, NULL, "sevens", &result),
                   WeftErrorCompilation, "'size'");
}

/// Graphs share no lock, so this compiles while others do.
static void runOwnGraph(int seed) {
  WeftGraph *own = loadFile(path, (WeftOptions){.threads = 1});
  WeftSession *session = newSession(own);
  runSquares(session, seed, "squares", Length);
  weftSessionDestroy(session);
  weftGraphDestroy(own);
}

typedef struct {
  pthread_t thread;
  int id, remarks;
} Worker;

static void *work(void *argument) {
  Worker *worker = argument;
  int id = worker->id;
  REQUIRE(!pthread_setspecific(workerKey, &worker->remarks));
  WeftSession *session = newSession(graph);
  DLTensor step = intTensor(&id, NULL);
  DLManagedTensor *result;
  pthread_barrier_wait(&start);

  // The threads reach each signature at different times.
  if (id % 4 == 0)
    runOwnGraph(id);
  if (id % 2)
    runSquares(session, id, "three", 3);
  SUCCEEDS(runOne(session, NULL, NULL, "init", &result));
  for (int round = 1; round <= NumRounds; ++round) {
    if (round >= id)
      runSquares(session, id * round, "squares", (id + round) % Length);
    runFailures(session, id, round);
    SUCCEEDS(runOne(session, "step", &step, "bump", &result));
    REQUIRE(consumeInt(result, id * round));
  }
  weftSessionDestroy(session);
  return NULL;
}

int main(int argc, char **argv) {
  REQUIRE(argc == 2);
  path = argv[1];
  graph = loadFile(
      path,
      (WeftOptions){.threads = 2, .explain = true, .onMessage = countRemark});
  REQUIRE(!pthread_key_create(&workerKey, NULL));
  REQUIRE(!pthread_barrier_init(&start, NULL, NumThreads));
  Worker workers[NumThreads] = {0};
  for (int i = 0; i < NumThreads; ++i) {
    workers[i].id = i + 1;
    REQUIRE(!pthread_create(&workers[i].thread, NULL, work, &workers[i]));
  }
  int remarks = 0;
  for (int i = 0; i < NumThreads; ++i) {
    REQUIRE(!pthread_join(workers[i].thread, NULL));
    remarks += workers[i].remarks;
  }
  REQUIRE(remarks > 0);
  weftGraphDestroy(graph);
  return 0;
}
