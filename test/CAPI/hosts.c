// A session runs its parallel loops, and takes its storage, where its host
// says. RUN: weft-capi-hosts 2>&1 | count 0

#include "Check.h"

enum { Length = 100000 };

static const char program[] =
    "graph.def @g {"
    "  graph.placeholder @input : tensor<?xi32>"
    "  graph.stage @f(%x) -> i32 {"
    "    %v = graph.at @input[%x] : i32"
    "    graph.yield %v : i32"
    "  }"
    "  graph.stage @h(%x) -> i32 {"
    "    %v = graph.at @f[%x] : i32"
    "    %twice = arith.addi %v, %v : i32"
    "    graph.yield %twice : i32"
    "  }"
    "  graph.realize @out = @h[dim(@input, 0)] : tensor<?xi32>"
    "}"
    "schedule.def @s for @g {"
    "  schedule.stage @f { schedule.compute_root }"
    "  schedule.stage @h { schedule.parallel x by 1000 }"
    "}";

typedef struct {
  int64_t iterations;
  size_t liveBytes, numBlocks;
  bool isFull;
} Tally;

static void runBackwards(void *user, int64_t count, weft_task task,
                         void *closure) {
  ((Tally *)user)->iterations += count;
  for (int64_t end = count; end > 0; --end)
    task(closure, end - 1, end);
}

static void *allocate(void *user, size_t bytes) {
  Tally *tally = user;
  if (tally->isFull)
    return NULL;
  tally->liveBytes += bytes;
  ++tally->numBlocks;
  return malloc(bytes);
}

static void release(void *user, void *block, size_t bytes) {
  ((Tally *)user)->liveBytes -= bytes;
  free(block);
}

int main(void) {
  static int32_t numbers[Length], doubled[Length];
  for (int32_t i = 0; i < Length; ++i) {
    numbers[i] = i;
    doubled[i] = 2 * i;
  }
  Tally tally = {0};
  weft_host host = {&tally, runBackwards, allocate, release, 0};
  WeftGraph *graph = NULL;
  SUCCEEDS(loadText(program, (WeftOptions){.host = &host}, &graph));
  WeftSession *session = newSession(graph);

  int64_t length = Length;
  DLTensor input = intTensor(numbers, &length);
  DLManagedTensor *result = NULL;
  SUCCEEDS(runOne(session, "input", &input, "out", &result));
  REQUIRE(consume(result, doubled, sizeof(doubled)));
  REQUIRE(tally.iterations == Length / 1000);
  REQUIRE(tally.numBlocks == 1 && tally.liveBytes == 0);

  tally.isFull = true;
  FAILS(runOne(session, "input", &input, "out", &result), WeftErrorTooLarge,
        "cannot allocate 'f'");
  weftSessionDestroy(session);
  weftGraphDestroy(graph);
  return 0;
}
