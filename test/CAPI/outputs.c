// Outputs in place, compiling on request, entries and profiles.
// RUN: weft-capi-outputs %S/Inputs/model.mlir 2>&1 | count 0

#include "Check.h"

static WeftError *squareInto(WeftSession *session, const DLTensor *input,
                             const DLTensor *output) {
  DLManagedTensor unused, *result = &unused;
  WeftError *error =
      weftSessionRunInto(session, &(WeftFeed){"input", input}, 1,
                         (const char *[]){"squares"}, 1, &output, &result);
  REQUIRE(!result);
  return error;
}

static void testOutputs(WeftGraph *graph) {
  WeftSession *session = newSession(graph);
  int32_t numbers[] = {1, 2, 3, 0}, room[6] = {0};
  int64_t size = 3;
  DLTensor input = intTensor(numbers, &size), output = intTensor(room, &size);
  SUCCEEDS(squareInto(session, &input, &output));
  REQUIRE(!memcmp(room, (int32_t[]){1, 4, 9, 0, 0, 0}, sizeof(room)));

  output.byte_offset = 5 * sizeof(int32_t);
  output.strides = &(int64_t){-2};
  SUCCEEDS(squareInto(session, &input, &output));
  REQUIRE(!memcmp(room, (int32_t[]){1, 9, 9, 4, 0, 1}, sizeof(room)));
  output.strides = &(int64_t){0};
  FAILS(squareInto(session, &input, &output), WeftErrorInvalidArgument,
        "overlap each other");

  output = intTensor(numbers + 1, &size);
  SUCCEEDS(squareInto(session, &input, &output));
  REQUIRE(!memcmp(numbers, (int32_t[]){1, 1, 4, 9}, sizeof(numbers)));

  output = intTensor(room, &(int64_t){2});
  FAILS(squareInto(session, &input, &output), WeftErrorWrongShape,
        "'squares' has the shape [3], but its output has the shape [2]");
  output = denseTensor(room, scalarType(kDLFloat, 32), 1, &size);
  FAILS(squareInto(session, &input, &output), WeftErrorWrongType, "f32");
  weftSessionDestroy(session);
}

/// The second fetch must not share the first one's output.
static void testRepeats(WeftGraph *graph) {
  WeftSession *session = newSession(graph);
  int32_t room = 0;
  DLTensor input = intTensor(&(int32_t){3}, &(int64_t){1});
  DLTensor output = intTensor(&room, &(int64_t){1});
  DLManagedTensor *results[2];
  SUCCEEDS(weftSessionRunInto(session, &(WeftFeed){"input", &input}, 1,
                              (const char *[]){"squares", "squares"}, 2,
                              (const DLTensor *[]){&output, NULL}, results));
  REQUIRE(room == 9 && results[1]->dl_tensor.data != &room);
  REQUIRE(consumeInt(results[1], 9));
  weftSessionDestroy(session);
}

static void testRequestsAndProfile(const char *path) {
  WeftGraph *graph =
      loadFile(path, (WeftOptions){.profile = true, .compilesOnRequest = true});
  WeftSession *session = newSession(graph);
  DLTensor input = intTensor((int32_t[]){1, 2, 3}, &(int64_t){3});
  DLTensor output = intTensor((int32_t[3]){0}, input.shape);
  FAILS(squareInto(session, &input, &output), WeftErrorNotCompiled,
        "weftGraphCompileFor");
  REQUIRE(!weftSessionGetStage(session, 0));
  SUCCEEDS(weftGraphCompileFor(graph, &(WeftFeed){"input", &input}, 1,
                               (const char *[]){"squares"}, 1));
  SUCCEEDS(squareInto(session, &input, &output));
  const WeftStage *stage = weftSessionGetStage(session, 0);
  REQUIRE(!strcmp(stage->name, "square") && stage->pointsAtRoot == 3);
  weftSessionDestroy(session);
  weftGraphDestroy(graph);
}

static void testEntries(void) {
  WeftGraph *graph;
  SUCCEEDS(loadText("graph.def @g { graph.placeholder @p : tensor<i32>\n"
                    "graph.entry @e feeds [@p] fetches [@p] }",
                    (WeftOptions){0}, &graph));
  const WeftEntry *entry = weftGraphGetEntry(graph, 0);
  REQUIRE(!strcmp(entry->name, "e") && entry->isDefault);
  REQUIRE(entry->numFeeds == 1 && !strcmp(entry->fetches[0], "p"));
  REQUIRE(!weftGraphGetEntry(graph, 1) && weftGraphGetNode(graph, 0)->isOutput);
  weftGraphDestroy(graph);
}

int main(int argc, char **argv) {
  REQUIRE(argc == 2);
  WeftGraph *graph = loadFile(argv[1], (WeftOptions){0});
  testOutputs(graph);
  testRepeats(graph);
  weftGraphDestroy(graph);
  testRequestsAndProfile(argv[1]);
  testEntries();
}
