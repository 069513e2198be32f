// Feeds, fetches and variables, and how long each handle lives.
// RUN: weft-capi-sessions %S/Inputs/model.mlir 2>&1 | count 0

#include "Check.h"

static int32_t numbers[] = {1, -2, 3};
static const int32_t squares[] = {1, 4, 9};

static void testVariables(WeftGraph *graph) {
  WeftSession *first = newSession(graph), *second = newSession(graph);
  DLTensor step = intTensor(&(int32_t){5}, NULL);
  DLManagedTensor unused, *result = &unused;
  SUCCEEDS(runOne(first, NULL, NULL, "init", &result));
  REQUIRE(!result);
  for (int total = 5; total <= 10; total += 5) {
    SUCCEEDS(runOne(first, "step", &step, "bump", &result));
    REQUIRE(consumeInt(result, total));
  }

  // Each session has its own.
  FAILS(runOne(second, "step", &step, "bump", &result), WeftErrorUninitialized,
        "'count'");

  // A run that fails changes none, and gives no result.
  DLTensor tooShort = intTensor(numbers, &(int64_t){2});
  DLManagedTensor *results[] = {&unused, &unused};
  FAILS(weftSessionRun(first,
                       (WeftFeed[]){{"step", &step}, {"input", &tooShort}}, 2,
                       (const char *[]){"bump", "three"}, 2, results),
        WeftErrorOutOfBounds, "'input'");
  REQUIRE(!results[0] && !results[1]);
  SUCCEEDS(runOne(first, NULL, NULL, "count", &result));
  REQUIRE(consumeInt(result, 10));

  weftSessionDestroy(first);
  weftSessionDestroy(second);
}

static void testOrderAndRepeats(WeftGraph *graph) {
  WeftSession *session = newSession(graph);
  DLTensor input = intTensor(numbers, &(int64_t){3});
  DLTensor size = intTensor(&(int32_t){2}, NULL);
  WeftFeed feeds[] = {{"input", &input}, {"size", &size}, {"input", &input}};
  const char *fetches[] = {"squares", "init", "sevens", "squares"};
  for (int start = 0; start < 2; ++start) {
    DLManagedTensor *results[4];
    SUCCEEDS(weftSessionRun(session, feeds + start, 2, fetches, 4, results));
    REQUIRE(results[0]->dl_tensor.data != results[3]->dl_tensor.data);
    REQUIRE(consume(results[0], squares, sizeof(squares)));
    REQUIRE(!results[1]);
    REQUIRE(consume(results[2], (int32_t[]){7, 7}, 2 * sizeof(int32_t)));
    REQUIRE(consume(results[3], squares, sizeof(squares)));
  }
  SUCCEEDS(weftSessionRun(session, NULL, 0, NULL, 0, NULL));
  weftSessionDestroy(session);
}

/// A read fails in the middle of a run. It is declared after the update, and
/// `%s` says whether it needs the update's result.
static const char lateFailure[] =
    "graph.def @g {\n"
    "  graph.constant @ones = dense<1> : tensor<3xi32>\n"
    "  graph.variable @v : tensor<3xi32> = @ones\n"
    "  graph.initializer @init\n"
    "  graph.assign_add @add(@v, @ones)\n"
    "  graph.placeholder @positions : tensor<3xi32>\n"
    "  graph.stage @lookup(%%x) -> i32 {\n"
    "    %%p = graph.at @positions[%%x] : i32\n"
    "    %%i = arith.index_cast %%p : i32 to index\n"
    "    %%v = graph.at @%s[%%i] : i32\n"
    "    graph.yield %%v : i32\n"
    "  }\n"
    "  graph.realize @found = @lookup[3] : tensor<3xi32>\n"
    "  graph.group @step after [@add, @found]\n"
    "}";

static void testLateFailure(const char *table) {
  char text[sizeof(lateFailure) + 8];
  snprintf(text, sizeof(text), lateFailure, table);
  WeftGraph *graph;
  SUCCEEDS(loadText(text, (WeftOptions){.optLevel = WeftOptLevel0}, &graph));
  WeftSession *session = newSession(graph);
  DLTensor inside = intTensor((int32_t[]){0, 1, 2}, &(int64_t){3});
  DLTensor outside = intTensor((int32_t[]){0, 1, 3}, &(int64_t){3});
  DLManagedTensor *result;
  SUCCEEDS(runOne(session, NULL, NULL, "init", &result));
  SUCCEEDS(runOne(session, "positions", &inside, "step", &result));
  FAILS(runOne(session, "positions", &outside, "step", &result),
        WeftErrorOutOfBounds, "out of bounds");
  SUCCEEDS(runOne(session, NULL, NULL, "v", &result));
  REQUIRE(consume(result, (int32_t[]){2, 2, 2}, 3 * sizeof(int32_t)));
  weftSessionDestroy(session);
  weftGraphDestroy(graph);
}

/// Destroys the graph.
static void testLifetimes(WeftGraph *graph) {
  WeftSession *session = newSession(graph);
  weftGraphDestroy(graph);
  DLTensor input = intTensor(numbers, &(int64_t){3});
  DLManagedTensor *result;
  SUCCEEDS(runOne(session, "input", &input, "squares", &result));
  weftSessionDestroy(session);
  REQUIRE(consume(result, squares, sizeof(squares)));
}

int main(int argc, char **argv) {
  REQUIRE(argc == 2);
  WeftGraph *graph = loadFile(argv[1], (WeftOptions){.threads = 2});
  testVariables(graph);
  testOrderAndRepeats(graph);
  testLifetimes(graph);
  testLateFailure("ones");
  testLateFailure("add");
  return 0;
}
