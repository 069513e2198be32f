// Windows, their query, and extern stages.
// RUN: weft-capi-windows %S/../Tools/Inputs/windows.mlir 2>&1 | count 0

#include "Check.h"

static void testWindows(WeftGraph *graph) {
  WeftSession *session = newSession(graph);
  int64_t whole[] = {3, 4}, origin[] = {2, 2}, shape[] = {1, 2};
  DLTensor value = denseTensor(NULL, scalarType(kDLInt, 32), 2, whole);
  WeftPart part = {"in", &value, NULL, NULL};
  WeftWindow window = {"out", 2, origin, shape}, needs, all;
  FAILS(weftSessionQuery(session, &part, 1, &window, 1, &needs, &all),
        WeftErrorNotCompiled, "first");
  SUCCEEDS(weftGraphCompileForWindows(graph, &part, 1, &window, 1));
  SUCCEEDS(weftSessionQuery(session, &part, 1, &window, 1, &needs, &all));
  REQUIRE(all.ndim == 2 && !memcmp(all.shape, whole, sizeof(whole)));
  REQUIRE(needs.origin[0] == 1 && needs.origin[1] == 2);
  REQUIRE(needs.shape[0] == 2 && needs.shape[1] == 2);

  int64_t start[] = {1, 2}, extents[] = {2, 2};
  value = denseTensor((int32_t[]){30, 40, 300, 400}, value.dtype, 2, extents);
  part = (WeftPart){"in", &value, start, whole};
  DLManagedTensor *result;
  SUCCEEDS(weftSessionRunWindows(session, &part, 1, &window, 1, NULL, &result));
  REQUIRE(consume(result, (int32_t[]){430, 440}, 2 * sizeof(int32_t)));

  window.shape = NULL;
  FAILS(weftSessionRunWindows(session, &part, 1, &window, 1, NULL, &result),
        WeftErrorOutOfBounds, "need [0 to 3, 0 to 4] of 'in'");
  window = (WeftWindow){"out", 1, origin, shape};
  FAILS(weftSessionRunWindows(session, &part, 1, &window, 1, NULL, &result),
        WeftErrorWrongShape, "has rank 2, but its window has 1");
  whole[0] = -3;
  FAILS(weftSessionQuery(session, &part, 1, &window, 1, NULL, NULL),
        WeftErrorWrongShape, "no tensor can have the shape");
  FAILS(weftSessionQuery(session, &part, 1, NULL, 0, NULL, NULL),
        WeftErrorInvalidArgument, "'fetches' is empty");
  weftSessionDestroy(session);
}

static int count(const weft_part *inputs, const weft_part *outputs) {
  static int32_t calls = 0;
  (void)inputs;
  *(int32_t *)outputs->tensor.data = ++calls;
  return calls == 2;
}

static void testExterns(void) {
  const char *text = "graph.def @g {\n"
                     "  graph.stage @next() -> i32 {\n"
                     "    %v = graph.extern \"count\"() : i32\n"
                     "    graph.yield %v : i32\n"
                     "  }\n"
                     "  graph.realize @number = @next[] : tensor<i32>\n"
                     "  graph.variable @kept : tensor<i32>\n"
                     "  graph.assign @keep(@kept, @number)\n"
                     "}";
  WeftGraph *graph;
  WeftOptions options = {.externs = &(WeftExtern){"count", count},
                         .numExterns = 1};
  SUCCEEDS(loadText(text, options, &graph));
  WeftSession *session = newSession(graph);
  DLManagedTensor *result;
  SUCCEEDS(runOne(session, NULL, NULL, "keep", &result));
  REQUIRE(consume(result, &(int32_t){1}, sizeof(int32_t)));
  FAILS(runOne(session, NULL, NULL, "keep", &result), WeftErrorExternFailed,
        "'count' has returned 1");
  SUCCEEDS(runOne(session, NULL, NULL, "kept", &result));
  REQUIRE(consume(result, &(int32_t){1}, sizeof(int32_t)));
  weftSessionDestroy(session);
  weftGraphDestroy(graph);

  options.externs = &(WeftExtern){"count", NULL};
  FAILS(loadText(text, options, &graph), WeftErrorInvalidArgument,
        "needs a name and a function");
}

int main(int argc, char **argv) {
  REQUIRE(argc == 2);
  WeftGraph *graph =
      loadFile(argv[1], (WeftOptions){.compilesOnRequest = true});
  testWindows(graph);
  weftGraphDestroy(graph);
  testExterns();
  return 0;
}
