// Each failure is a value with a code and a message, and nothing is printed.
// RUN: weft-capi-errors %S/Inputs/model.mlir 2>&1 | count 0

#include "Check.h"

#define INVALID(call, text) FAILS(call, WeftErrorInvalidArgument, text)

static const char *input = "input", *squares = "squares", *nothing = NULL;
static int32_t numbers[] = {1, 2, 3, 4};

static void testLoading(void) {
  WeftGraph *graph = (WeftGraph *)numbers;
  FAILS(loadText("\n  graph.oops", (WeftOptions){0}, &graph),
        WeftErrorInvalidProgram, "text:2:3: error: custom op 'graph.oops'");
  REQUIRE(!graph);
  FAILS(loadText("graph.def @g { graph.entry @e fetches [@gone] }",
                 (WeftOptions){0}, &graph),
        WeftErrorInvalidProgram, "gone");
  FAILS(loadText("graph.def @g {}", (WeftOptions){.graph = "h"}, &graph),
        WeftErrorInvalidProgram,
        "no graph 'h'\ntext:1:1: note: it has the graph 'g'");
  FAILS(loadText("ML\xEFR\x0D", (WeftOptions){0}, &graph),
        WeftErrorInvalidProgram, "error: ");
  FAILS(weftGraphCreateFromBuffer(NULL, 0, NULL, NULL, &graph),
        WeftErrorInvalidProgram, "no 'graph.def'");
  FAILS(weftGraphCreateFromFiles((const char *[]){"absent"}, 1, NULL, &graph),
        WeftErrorInvalidProgram, "error: cannot read 'absent'");
}

static void testOptions(const char *path) {
  WeftGraph *graph;
  INVALID(weftGraphCreateFromFiles(&path, 1, &(WeftOptions){0}, &graph),
          "'size' is 0");
  INVALID(loadText("", (WeftOptions){.threads = 1025}, &graph), "1025 threads");
  INVALID(loadText("", (WeftOptions){.optLevel = 4}, &graph),
          "'optLevel' is 4");

  // A later header will do, as long as its new fields are not used.
  struct {
    WeftOptions known;
    int64_t added;
  } later = {{.size = sizeof(later)}, 0};
  SUCCEEDS(weftGraphCreateFromFiles(&path, 1, &later.known, &graph));
  weftGraphDestroy(graph);
  later.added = 1;
  INVALID(weftGraphCreateFromFiles(&path, 1, &later.known, &graph),
          "does not have");

  WeftOptions unknown[] = {{.schedule = "nonesuch"}, {.cpu = "nonesuch"}};
  for (int i = 0; i < 2; ++i) {
    graph = loadFile(path, unknown[i]);
    FAILS(weftGraphCompile(graph, &input, 1, &squares, 1), WeftErrorCompilation,
          "nonesuch");
    weftGraphDestroy(graph);
  }
}

static void testNulls(WeftGraph *graph, WeftSession *session) {
  WeftGraph *noGraph;
  INVALID(weftGraphCreateFromFiles(&input, 1, NULL, NULL), "'graph' is null");
  INVALID(weftGraphCreateFromFiles(NULL, 1, NULL, &noGraph), "'paths' is null");
  INVALID(weftGraphCreateFromFiles(NULL, 0, NULL, &noGraph), "is empty");
  INVALID(weftGraphCreateFromFiles(&nothing, 1, NULL, &noGraph), "'paths[0]'");
  INVALID(weftGraphCreateFromBuffer("", 0, NULL, NULL, NULL), "'graph'");
  INVALID(weftGraphCreateFromBuffer(NULL, 1, NULL, NULL, &noGraph), "'data'");
  INVALID(weftGraphCompile(NULL, NULL, 0, NULL, 0), "'graph'");
  INVALID(weftGraphCompile(graph, NULL, 1, &squares, 1), "'feeds'");
  INVALID(weftGraphCompile(graph, NULL, 0, &nothing, 1), "'fetches[0]'");
  REQUIRE(weftGraphGetNumNodes(NULL) == 0 && !weftGraphGetNode(NULL, 0));

  WeftSession *noSession;
  DLManagedTensor *result;
  INVALID(weftSessionCreate(NULL, &noSession), "'graph'");
  INVALID(weftSessionCreate(graph, NULL), "'session'");
  INVALID(runOne(NULL, NULL, NULL, squares, &result), "'session'");
  INVALID(runOne(session, NULL, NULL, squares, NULL), "'results'");
  INVALID(runOne(session, NULL, NULL, NULL, &result), "'fetches[0]'");
  INVALID(runOne(session, input, NULL, squares, &result), "'feeds[0].value'");
  INVALID(weftSessionRun(session, NULL, 1, NULL, 0, NULL), "'feeds'");
  INVALID(weftSessionRun(session, &(WeftFeed){0}, 1, NULL, 0, NULL),
          "'feeds[0].name'");
  weftGraphDestroy(noGraph);
  weftSessionDestroy(noSession);
}

static WeftError *feed(WeftSession *session, DLTensor value) {
  DLManagedTensor *result;
  return runOne(session, input, &value, squares, &result);
}

static void testMalformedTensors(WeftSession *session) {
  DLDataType i32 = scalarType(kDLInt, 32);
  int64_t size = 3;
  INVALID(feed(session, intTensor(NULL, &size)), "data is null");
  INVALID(feed(session, denseTensor(numbers, i32, 1, NULL)), "shape is null");
  INVALID(feed(session, denseTensor(numbers, i32, -1, &size)), "rank is -1");
  INVALID(feed(session, intTensor(numbers, &(int64_t){-4})), "extent -4");
  FAILS(feed(session, intTensor(numbers, &(int64_t){INT64_MAX})),
        WeftErrorTooLarge, "overflows");

  DLTensor value = intTensor(numbers, &size);
  value.strides = &(int64_t){INT64_MIN};
  INVALID(feed(session, value), "strides overflow");
  value.strides = NULL;
  value.device.device_type = kDLCUDA;
  INVALID(feed(session, value), "is on GPU 0, but the target is 'cpu'");
  value.device.device_type = kDLVulkan;
  INVALID(feed(session, value), "not on the CPU or a CUDA device");

  DLDataType unknown[] = {{kDLComplex, 64, 1},
                          {kDLInt, 32, 4},
                          {kDLInt, 12, 1},
                          {kDLFloat, 8, 1},
                          {kDLInt, 0, 1}};
  for (int i = 0; i < 5; ++i)
    FAILS(feed(session, denseTensor(numbers, unknown[i], 1, &size)),
          WeftErrorWrongType, "no element type");
}

static void testRuns(WeftGraph *graph, WeftSession *session) {
  DLManagedTensor *result;
  DLTensor scalar = intTensor(numbers, NULL);
  FAILS(runOne(session, NULL, NULL, "sqares", &result), WeftErrorWrongName,
        "no node 'sqares' to fetch\n");
  FAILS(runOne(session, "init", &scalar, squares, &result), WeftErrorWrongName,
        "cannot feed 'init'");
  FAILS(weftGraphCompile(graph, (const char *[]){input, input}, 2, &squares, 1),
        WeftErrorWrongName, "fed twice");
  // The second caller hears the reason too.
  for (int i = 0; i < 2; ++i)
    FAILS(runOne(session, NULL, NULL, squares, &result), WeftErrorCompilation,
          "'input'");

  FAILS(
      feed(session, scalar), WeftErrorWrongShape,
      "model.mlir:2:3: error: cannot feed 'input': the value has the shape []");
  FAILS(feed(session,
             denseTensor(numbers, scalarType(kDLFloat, 32), 1, &(int64_t){3})),
        WeftErrorWrongType, "f32 does not convert");
  FAILS(feed(session, intTensor(numbers, &(int64_t){4})),
        WeftErrorBrokenPromise, "'square'");
  DLTensor huge =
      denseTensor(&(int64_t){INT64_MAX / 2}, scalarType(kDLInt, 64), 0, NULL);
  FAILS(runOne(session, "size", &huge, "sevens", &result), WeftErrorTooLarge,
        "'sevens'");
}

int main(int argc, char **argv) {
  REQUIRE(argc == 2);
  testLoading();
  testOptions(argv[1]);
  WeftGraph *graph = loadFile(argv[1], (WeftOptions){.schedule = "promise"});
  WeftSession *session = newSession(graph);
  testNulls(graph, session);
  testMalformedTensors(session);
  testRuns(graph, session);
  weftSessionDestroy(session);
  weftGraphDestroy(graph);
  return 0;
}
