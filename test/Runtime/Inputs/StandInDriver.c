// See StandIn.h.

#include "CudaDriver.h"
#include "StandIn.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

#define DECLARE(field, symbol, parameters) WeftCuResult symbol parameters;
WEFT_CUDA_FUNCTIONS(DECLARE)

enum { NumDevices = 2 };

static atomic_int countdown = -1, retains[NumDevices], objects;
static atomic_bool isInitialized;
/// How many contexts are current, and the device of the last.
static _Thread_local int contexts, current;

void standInFailAt(int count) { countdown = count; }
bool standInHasFailed(void) { return countdown == 0; }
bool standInIsAtRest(void) { return contexts == 0 && !standInIsBusy(); }

static long getSetting(const char *name, long otherwise) {
  return getenv(name) ? atol(getenv(name)) : otherwise;
}

/// Logs a call, and returns the error that it is to give.
static WeftCuResult decide(const char *function, size_t bytes) {
  if (getSetting("STAND_IN_LOG", 0))
    printf(bytes ? "%s %zu\n" : "%s\n", function, bytes);
  char name[64];
  int result = 0;
  const char *order = getenv("STAND_IN_FAIL");
  if (order && sscanf(order, "%63s %d", name, &result) == 2 &&
      strcmp(name, function) == 0)
    return result;
  return countdown > 0 && --countdown == 0 ? WeftCuLaunchFailed : 0;
}

#define START(precondition, bytes)                                             \
  REQUIRE(precondition);                                                       \
  WeftCuResult error = decide(__func__, bytes);                                \
  if (error)                                                                   \
  return error

//===----------------------------------------------------------------------===//
// Devices and contexts
//===----------------------------------------------------------------------===//

WeftCuResult cuGetErrorName(WeftCuResult error, const char **name) {
  static _Thread_local char text[32];
  snprintf(text, sizeof(text), "ERROR_%d", error);
  *name = text;
  return error == 12345 ? WeftCuInvalidValue : 0;
}

WeftCuResult cuGetErrorString(WeftCuResult error, const char **text) {
  *text = error == WeftCuOutOfMemory ? "out of memory" : "as ordered";
  return 0;
}

WeftCuResult cuInit(unsigned flags) {
  START(flags == 0, 0);
  isInitialized = true;
  return 0;
}

/// A device's handle need not be its number.
enum { FirstDevice = 42 };

static bool isDevice(int device) {
  return device >= FirstDevice && device < FirstDevice + NumDevices;
}

WeftCuResult cuDeviceGetCount(int *count) {
  START(isInitialized, 0);
  *count = NumDevices;
  return 0;
}

WeftCuResult cuDeviceGet(int *device, int ordinal) {
  START(isInitialized, 0);
  *device = FirstDevice + ordinal;
  return isDevice(*device) ? 0 : WeftCuInvalidDevice;
}

WeftCuResult cuDeviceGetAttribute(int *value, int attribute, int device) {
  START(isDevice(device) && (attribute == 75 || attribute == 76), 0);
  int chip = (int)getSetting("STAND_IN_CHIP", 90);
  *value = attribute == 75 ? chip / 10 : chip % 10;
  return 0;
}

WeftCuResult cuDevicePrimaryCtxRetain(void **context, int device) {
  START(isDevice(device), 0);
  ++retains[device - FirstDevice];
  *context = &retains[device - FirstDevice];
  return 0;
}

WeftCuResult cuCtxPushCurrent_v2(void *context) {
  START(*(atomic_int *)context > 0, 0);
  current = (int)((atomic_int *)context - retains);
  ++contexts;
  return 0;
}

WeftCuResult cuStreamIsCapturing(void *stream, int *status) {
  START(contexts, 0);
  *status = stream == STAND_IN_CAPTURED_STREAM;
  return 0;
}

// Calls that give something back do so even if they report an error, as the
// real ones do for an earlier kernel's.

WeftCuResult cuDevicePrimaryCtxRelease_v2(int device) {
  REQUIRE(isDevice(device) && retains[device - FirstDevice]-- > 0);
  return decide(__func__, 0);
}

WeftCuResult cuCtxPopCurrent_v2(void **context) {
  REQUIRE(contexts-- > 0);
  *context = &retains[current];
  return decide(__func__, 0);
}

WeftCuResult cuStreamSynchronize(void *stream) {
  REQUIRE(contexts);
  standInFinish(stream);
  return decide(__func__, 0);
}

WeftCuResult cuCtxSynchronize(void) {
  REQUIRE(contexts);
  standInFinishAll();
  return decide(__func__, 0);
}

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

/// No host address has this bit.
static const uint64_t deviceBit = 1ULL << 62;

typedef struct Allocation {
  struct Allocation *next;
  size_t bytes;
  int ordinal;
  _Alignas(16) char data[];
} Allocation;

static Allocation *allocations;
static atomic_size_t bytesInUse;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

void *standInAllocate(size_t bytes, int ordinal) {
  Allocation *allocation = malloc(sizeof(Allocation) + bytes);
  REQUIRE(allocation);
  pthread_mutex_lock(&mutex);
  *allocation = (Allocation){allocations, bytes, ordinal};
  allocations = allocation;
  pthread_mutex_unlock(&mutex);
  bytesInUse += bytes;
  memset(allocation->data, 0xAB, bytes);
  return (void *)((uint64_t)allocation->data | deviceBit);
}

void standInFree(void *address) {
  pthread_mutex_lock(&mutex);
  Allocation **link = &allocations;
  while (*link && ((uint64_t)(*link)->data | deviceBit) != (uint64_t)address)
    link = &(*link)->next;
  Allocation *allocation = *link;
  REQUIRE(allocation);
  *link = allocation->next;
  pthread_mutex_unlock(&mutex);
  bytesInUse -= allocation->bytes;
  free(allocation);
}

static Allocation *find(uint64_t address, size_t bytes) {
  pthread_mutex_lock(&mutex);
  Allocation *found = allocations;
  for (; found; found = found->next) {
    uint64_t start = (uint64_t)found->data | deviceBit;
    if (address >= start && address - start <= found->bytes &&
        bytes <= found->bytes - (address - start))
      break;
  }
  pthread_mutex_unlock(&mutex);
  return found;
}

void *standInReach(uint64_t address, size_t bytes) {
  return find(address, bytes) ? (void *)(address & ~deviceBit) : NULL;
}

WeftCuResult cuMemAlloc_v2(WeftCuPointer *pointer, size_t bytes) {
  START(contexts && bytes > 0, bytes);
  if (bytesInUse + bytes > (size_t)getSetting("STAND_IN_MEMORY", 1 << 30))
    return WeftCuOutOfMemory;
  *pointer = (WeftCuPointer)standInAllocate(bytes, current);
  return 0;
}

WeftCuResult cuMemFree_v2(WeftCuPointer pointer) {
  REQUIRE(contexts);
  standInFree((void *)pointer);
  return decide(__func__, 0);
}

/// A copy that fails has done some of its work.
static WeftCuResult copy(const char *function, void *target, const void *source,
                         size_t bytes, void *stream) {
  REQUIRE(contexts && target && source && bytes > 0);
  WeftCuResult error = decide(function, bytes);
  if (error)
    standInFinish(stream);
  standInSubmit(stream, (StandInWork){.target = target,
                                      .source = source,
                                      .bytes = error ? bytes / 2 : bytes});
  if (error)
    standInFinish(stream);
  return error;
}

WeftCuResult cuMemcpyHtoDAsync_v2(WeftCuPointer target, const void *source,
                                  size_t bytes, void *stream) {
  return copy(__func__, standInReach(target, bytes), source, bytes, stream);
}

WeftCuResult cuMemcpyDtoHAsync_v2(void *target, WeftCuPointer source,
                                  size_t bytes, void *stream) {
  return copy(__func__, target, standInReach(source, bytes), bytes, stream);
}

WeftCuResult cuMemcpyDtoDAsync_v2(WeftCuPointer target, WeftCuPointer source,
                                  size_t bytes, void *stream) {
  return copy(__func__, standInReach(target, bytes),
              standInReach(source, bytes), bytes, stream);
}

static WeftCuResult set(const char *function, WeftCuPointer target,
                        uint32_t pattern, size_t bytes, void *stream) {
  StandInWork work = {.target = standInReach(target, bytes),
                      .bytes = bytes,
                      .words = {pattern}};
  REQUIRE(contexts && work.target);
  WeftCuResult error = decide(function, bytes);
  if (!error)
    standInSubmit(stream, work);
  return error;
}

WeftCuResult cuMemsetD8Async(WeftCuPointer target, unsigned char value,
                             size_t count, void *stream) {
  return set(__func__, target, value * 0x01010101U, count, stream);
}

WeftCuResult cuMemsetD32Async(WeftCuPointer target, unsigned value,
                              size_t count, void *stream) {
  REQUIRE(target % 4 == 0);
  return set(__func__, target, value, 4 * count, stream);
}

WeftCuResult cuPointerGetAttributes(unsigned numAttributes, int *attributes,
                                    void **values, WeftCuPointer pointer) {
  START(contexts, 0);
  Allocation *allocation = find(pointer, 1);
  for (unsigned i = 0; i < numAttributes; ++i) {
    REQUIRE(attributes[i] == 2 || attributes[i] == 9);
    if (attributes[i] == 2)
      *(int *)values[i] = allocation ? 2 : 0;
    else
      *(int *)values[i] = allocation ? allocation->ordinal : -2;
  }
  return 0;
}

//===----------------------------------------------------------------------===//
// Kernels, graphs and events
//===----------------------------------------------------------------------===//

WeftCuResult cuModuleLoadDataEx(void **module, const void *image,
                                unsigned numOptions, int *options,
                                void **values) {
  REQUIRE(numOptions == 2 && options[0] == 5 && options[1] == 6);
  snprintf(values[0], (size_t)values[1], "line 1: 100%% of the log");
  START(contexts && strstr(image, ".version "), 0);
  ++objects;
  *module = strdup(image);
  return 0;
}

WeftCuResult cuModuleUnload(void *module) {
  REQUIRE(contexts && objects-- > 0);
  free(module);
  return decide(__func__, 0);
}

WeftCuResult cuModuleGetFunction(void **function, void *module,
                                 const char *name) {
  char declaration[128];
  snprintf(declaration, sizeof(declaration), ".entry %s(", name);
  START(contexts && strstr(module, declaration), 0);
  *function = strstr(module, declaration);
  return 0;
}

static _Thread_local long numLaunches;

static void launch(void *stream, StandInWork work) {
  standInSubmit(stream, work);
  ++numLaunches;
}

/// Copies the parameters, as the driver does.
static StandInWork describe(const WeftCuKernelNode *kernel) {
  const unsigned *grid = kernel->grid, *block = kernel->block;
  REQUIRE(grid[0] - 1 < INT32_MAX && grid[1] - 1 < 65535 &&
          grid[2] - 1 < 65535);
  REQUIRE(block[0] * block[1] * block[2] - 1 < 1024);
  REQUIRE(!kernel->sharedBytes && !kernel->extra);
  StandInWork work = {.kernel = kernel->function};
  const char *end = strchr(work.kernel, ')');
  size_t count = 0;
  for (const char *at = work.kernel;
       (at = strstr(at + 1, ".param ")) && at < end; ++count) {
    REQUIRE(count < StandInMaxWords);
    if (strncmp(at + strlen(".param .u"), "64", 2) == 0)
      work.words[count] = *(int64_t *)kernel->parameters[count];
  }
  return work;
}

WeftCuResult cuLaunchKernel(void *function, unsigned gridX, unsigned gridY,
                            unsigned gridZ, unsigned blockX, unsigned blockY,
                            unsigned blockZ, unsigned sharedBytes, void *stream,
                            void **parameters, void **extra) {
  WeftCuKernelNode kernel = {function,
                             {gridX, gridY, gridZ},
                             {blockX, blockY, blockZ},
                             sharedBytes,
                             parameters,
                             extra};
  StandInWork work = describe(&kernel);
  START(contexts, 0);
  launch(stream, work);
  return 0;
}

/// A chain of kernels, or an instance of one.
typedef struct {
  size_t size;
  StandInWork nodes[512];
} Graph;

static void *createGraph(const Graph *original) {
  Graph *graph = malloc(sizeof(Graph));
  graph->size = original ? original->size : 0;
  if (original)
    memcpy(graph->nodes, original->nodes, graph->size * sizeof(StandInWork));
  ++objects;
  return graph;
}

static WeftCuResult destroy(const char *function, void *object) {
  REQUIRE(contexts && objects-- > 0);
  free(object);
  return decide(function, 0);
}

WeftCuResult cuGraphCreate(void **graph, unsigned flags) {
  START(contexts && flags == 0, 0);
  *graph = createGraph(NULL);
  return 0;
}

// A node is its position, from 1.
WeftCuResult cuGraphAddKernelNode(void **node, void *handle,
                                  void *const *dependencies,
                                  size_t numDependencies,
                                  const WeftCuKernelNode *kernel) {
  Graph *graph = handle;
  REQUIRE(graph->size < 512 && numDependencies == (graph->size != 0));
  START(!graph->size || (size_t)dependencies[0] == graph->size, 0);
  graph->nodes[graph->size++] = describe(kernel);
  *node = (void *)graph->size;
  return 0;
}

WeftCuResult cuGraphInstantiate_v2(void **instance, void *graph, void **badNode,
                                   char *log, size_t logBytes) {
  START(contexts && !badNode && !log && !logBytes, 0);
  *instance = createGraph(graph);
  return 0;
}

WeftCuResult cuGraphExecKernelNodeSetParams(void *instance, void *node,
                                            const WeftCuKernelNode *kernel) {
  Graph *graph = instance;
  START(contexts && (size_t)node - 1 < graph->size, 0);
  REQUIRE(graph->nodes[(size_t)node - 1].kernel == kernel->function);
  graph->nodes[(size_t)node - 1] = describe(kernel);
  return 0;
}

WeftCuResult cuGraphLaunch(void *instance, void *stream) {
  START(contexts, 0);
  const Graph *graph = instance;
  for (size_t i = 0; i < graph->size; ++i)
    launch(stream, graph->nodes[i]);
  return 0;
}

WeftCuResult cuGraphDestroy(void *graph) { return destroy(__func__, graph); }

WeftCuResult cuGraphExecDestroy(void *instance) {
  return destroy(__func__, instance);
}

// An event holds a time, and each kernel takes a millisecond.

WeftCuResult cuEventCreate(void **event, unsigned flags) {
  START(contexts && flags == 0, 0);
  ++objects;
  *event = calloc(1, sizeof(long));
  return 0;
}

WeftCuResult cuEventDestroy_v2(void *event) { return destroy(__func__, event); }

WeftCuResult cuEventRecord(void *event, void *stream) {
  START(contexts, 0);
  *(long *)event = 1 + numLaunches;
  standInSubmit(stream, (StandInWork){0});
  return 0;
}

WeftCuResult cuEventElapsedTime(float *milliseconds, void *start, void *end) {
  START(!standInIsBusy() && *(long *)start && *(long *)end, 0);
  *milliseconds = (float)(*(long *)end - *(long *)start);
  return 0;
}

__attribute__((destructor)) static void checkForLeaks(void) {
  REQUIRE(standInIsAtRest());
  REQUIRE(!allocations && !objects && !retains[0] && !retains[1]);
}
