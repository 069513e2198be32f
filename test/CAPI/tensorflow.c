// A TensorFlow graph is compiled for the shapes and the sizes that it is fed.
// RUN: weft-capi-tensorflow %S/../Tools/weft-run/Inputs/session.pbtxt

#include "Check.h"

static float numbers[] = {1, 2, 3};

static DLTensor floatTensor(int64_t *size) {
  return denseTensor(numbers, scalarType(kDLFloat, 32), 1, size);
}

static void testNodes(WeftGraph *graph) {
  const WeftNode *x = weftGraphGetNode(graph, 0);
  REQUIRE(strcmp(x->name, "x") == 0 && x->kind == WeftNodePlaceholder);
  REQUIRE(x->dtype.code == kDLFloat && x->ndim == -1 && !x->shape);
  const WeftNode *sizes = weftGraphGetNode(graph, 1);
  REQUIRE(sizes->ndim == 1 && sizes->shape[0] == -1);
  REQUIRE(weftGraphGetNode(graph, 2)->dtype.bits == 0);
}

static void testShapes(WeftSession *session) {
  for (int64_t run = 0; run < 4; ++run) {
    int64_t size = 2 + run % 2;
    DLTensor x = floatTensor(&size);
    DLManagedTensor *result;
    SUCCEEDS(runOne(session, "x:0", &x, "twice", &result));
    REQUIRE(consume(result, (float[]){2, 4, 6}, size * sizeof(float)));
  }
}

static void testSizes(WeftSession *session) {
  DLTensor x = floatTensor(&(int64_t){3});
  int32_t values[] = {1, 3, 1};
  for (int run = 0; run < 4; ++run) {
    DLTensor sizes = intTensor(values + run % 2, &(int64_t){2});
    DLManagedTensor *result;
    SUCCEEDS(weftSessionRun(session, (WeftFeed[]){{"x", &x}, {"sizes", &sizes}},
                            2, (const char *[]){"shaped"}, 1, &result));
    REQUIRE(result->dl_tensor.shape[0] == values[run % 2]);
    REQUIRE(consume(result, numbers, sizeof(numbers)));
  }
}

static void testBuffer(void) {
  const char text[] = "node { name: 'nothing' op: 'NoOp' }";
  WeftGraph *graph;
  SUCCEEDS(
      weftGraphCreateFromBuffer(text, strlen(text), "a.pbtxt", NULL, &graph));
  REQUIRE(weftGraphGetNumNodes(graph) == 1);
  REQUIRE(weftGraphGetNode(graph, 0)->kind == WeftNodeAction);
  weftGraphDestroy(graph);
}

int main(int argc, char **argv) {
  REQUIRE(argc == 2);
  WeftGraph *graph =
      loadFile(argv[1], (WeftOptions){.optLevel = WeftOptLevel0});
  testBuffer();
  testNodes(graph);
  const char *x = "x", *twice = "twice", *total = "total";
  FAILS(weftGraphCompile(graph, &x, 1, &twice, 1), WeftErrorCompilation,
        "shape");
  SUCCEEDS(weftGraphCompile(graph, NULL, 0, &total, 1));

  WeftSession *session = newSession(graph);
  testShapes(session);
  testSizes(session);
  weftSessionDestroy(session);
  weftGraphDestroy(graph);
  return 0;
}
