// Loading, options, the list of nodes, and compiling ahead of a run.
// RUN: weft-opt %S/Inputs/model.mlir --emit-bytecode -o %t.mlirbc
// RUN: echo 'schedule.def @apart for @model {}' > %t.mlir
// RUN: weft-capi-graphs %t.mlirbc %t.mlir 2>&1 | FileCheck %s

#include "Check.h"

#include <inttypes.h>

static const char *input = "input", *squares = "squares";

static WeftGraph *loadBytes(const char *path) {
  static char bytes[1 << 16];
  FILE *file = fopen(path, "rb");
  REQUIRE(file);
  size_t size = fread(bytes, 1, sizeof(bytes), file);
  fclose(file);
  WeftGraph *graph;
  SUCCEEDS(weftGraphCreateFromBuffer(bytes, size, NULL, NULL, &graph));
  memset(bytes, 0, size);
  return graph;
}

// CHECK:      version {{[0-9]+\.[0-9]+\.[0-9]+}}
// CHECK-NEXT: input: kind 0, type 0/32, shape [ -1 ]
// CHECK-NEXT: squares: kind 2, type 0/32, shape [ -1 ]
// CHECK-NEXT: three: kind 2, type 0/32, shape [ 3 ]
// CHECK-NEXT: size: kind 0, type 0/64, shape [ ]
// CHECK-NEXT: sevens: kind 2, type 0/32, shape [ -1 ]
// CHECK-NEXT: zero: kind 2, type 0/32, shape [ ]
// CHECK-NEXT: count: kind 1, type 0/32, shape [ ]
// CHECK-NEXT: init: kind 3, type 0/0, shape [ ]
// CHECK-NEXT: step: kind 0, type 0/32, shape [ ]
// CHECK-NEXT: bump: kind 2, type 0/32, shape [ ]
static void testNodes(const char *path) {
  WeftGraph *graph = loadBytes(path);
  size_t count = weftGraphGetNumNodes(graph);
  for (size_t i = 0; i < count; ++i) {
    const WeftNode *node = weftGraphGetNode(graph, i);
    printf("%s: kind %d, type %d/%d, shape [", node->name, node->kind,
           node->dtype.code, node->dtype.bits);
    for (int dim = 0; dim < node->ndim; ++dim)
      printf(" %" PRId64, node->shape[dim]);
    puts(" ]");
  }
  REQUIRE(!weftGraphGetNode(graph, count));
  weftGraphDestroy(graph);
}

static void printMessage(WeftSeverity severity, const char *message,
                         void *prefix) {
  printf("%s %d %s\n", (const char *)prefix, severity, message);
}

// The remarks show when the compiler runs.
// CHECK-NEXT: compiling
// CHECK-NEXT: message 0 {{.*}}model.mlir:{{[0-9]+:[0-9]+}}: remark:
// CHECK:      running
// CHECK-NEXT: done
static void testCompilingAhead(const char *const *paths) {
  WeftOptions options = {.size = sizeof(options),
                         .schedule = "apart",
                         .optLevel = WeftOptLevel0,
                         .explain = true,
                         .onMessage = printMessage,
                         .userData = "message"};
  WeftGraph *graph;
  SUCCEEDS(weftGraphCreateFromFiles(paths, 2, &options, &graph));
  puts("compiling");
  SUCCEEDS(weftGraphCompile(graph, &input, 1, &squares, 1));
  SUCCEEDS(weftGraphCompile(graph, NULL, 0, NULL, 0));

  puts("running");
  for (int i = 0; i < 2; ++i) {
    WeftSession *session = newSession(graph);
    DLTensor value = intTensor(&(int32_t){6}, &(int64_t){1});
    DLManagedTensor *result;
    SUCCEEDS(runOne(session, input, &value, squares, &result));
    REQUIRE(consumeInt(result, 36));
    weftSessionDestroy(session);
  }
  puts("done");
  weftGraphDestroy(graph);
}

// CHECK-NEXT: message 1 text:5:3: warning: this directive has no effect
// CHECK-NEXT: text:6:3: note: this later one replaces it
static void testWarnings(void) {
  const char *text =
      "graph.def @other {}\n"
      "graph.def @g { graph.stage @f(%x) -> i8 { %c = arith.constant 1 : i8\n"
      "  graph.yield %c : i8 } graph.realize @out = @f[2] : tensor<2xi8> }\n"
      "schedule.def @s for @g { schedule.stage @f {\n"
      "  schedule.compute_root\n"
      "  schedule.compute_root } }";
  WeftGraph *graph;
  FAILS(loadText(text, (WeftOptions){0}, &graph), WeftErrorInvalidProgram,
        "several graphs");
  WeftOptions options = {
      .graph = "g", .onMessage = printMessage, .userData = "message"};
  SUCCEEDS(loadText(text, options, &graph));
  SUCCEEDS(weftGraphCompile(graph, NULL, 0, (const char *[]){"out"}, 1));
  weftGraphDestroy(graph);
}

int main(int argc, char **argv) {
  REQUIRE(argc == 3);
  printf("version %s\n", weftGetVersion());
  testNodes(argv[1]);
  testCompilingAhead((const char *[]){argv[1], argv[2]});
  testWarnings();
  return 0;
}
