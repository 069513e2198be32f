// See StandIn.h.

#include "CudaDriver.h"
#include "StandIn.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

#define DECLARE(field, symbol, parameters) WeftCuResult symbol parameters;
WEFT_CUDA_FUNCTIONS(DECLARE)

static atomic_int countdown = -1, retains, modules, events;
static atomic_bool isInitialized;
static _Thread_local int contexts;
static _Thread_local bool isBusy;

void standInFailAt(int count) { countdown = count; }
bool standInHasFailed(void) { return countdown == 0; }
bool standInIsAtRest(void) { return contexts == 0 && !isBusy; }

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
enum { Device = 42 };

WeftCuResult cuDeviceGet(int *device, int ordinal) {
  START(isInitialized && ordinal == 0, 0);
  *device = Device;
  return 0;
}

WeftCuResult cuDeviceGetAttribute(int *value, int attribute, int device) {
  START(device == Device && (attribute == 75 || attribute == 76), 0);
  int chip = (int)getSetting("STAND_IN_CHIP", 90);
  *value = attribute == 75 ? chip / 10 : chip % 10;
  return 0;
}

WeftCuResult cuDevicePrimaryCtxRetain(void **context, int device) {
  START(device == Device, 0);
  ++retains;
  *context = &retains;
  return 0;
}

WeftCuResult cuCtxPushCurrent_v2(void *context) {
  START(context == &retains && retains > 0, 0);
  ++contexts;
  return 0;
}

// Calls that give something back do so even if they report an error, as the
// real ones do for an earlier kernel's.

WeftCuResult cuDevicePrimaryCtxRelease_v2(int device) {
  REQUIRE(device == Device && retains-- > 0);
  return decide(__func__, 0);
}

WeftCuResult cuCtxPopCurrent_v2(void **context) {
  REQUIRE(contexts-- > 0);
  *context = &retains;
  return decide(__func__, 0);
}

WeftCuResult cuStreamSynchronize(void *stream) {
  REQUIRE(contexts && !stream);
  isBusy = false;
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
  *pointer = (WeftCuPointer)standInAllocate(bytes, 0);
  return 0;
}

WeftCuResult cuMemFree_v2(WeftCuPointer pointer) {
  REQUIRE(contexts);
  standInFree((void *)pointer);
  return decide(__func__, 0);
}

/// A copy that fails has done some of its work.
static WeftCuResult copy(const char *function, void *target, const void *source,
                         size_t bytes) {
  REQUIRE(contexts && target && source && bytes > 0);
  WeftCuResult error = decide(function, bytes);
  memset(target, 0xCD, bytes);
  memcpy(target, source, error ? bytes / 2 : bytes);
  return error;
}

WeftCuResult cuMemcpyHtoD_v2(WeftCuPointer target, const void *source,
                             size_t bytes) {
  return copy(__func__, standInReach(target, bytes), source, bytes);
}

WeftCuResult cuMemcpyDtoH_v2(void *target, WeftCuPointer source, size_t bytes) {
  return copy(__func__, target, standInReach(source, bytes), bytes);
}

WeftCuResult cuMemcpyDtoD_v2(WeftCuPointer target, WeftCuPointer source,
                             size_t bytes) {
  isBusy = true;
  return copy(__func__, standInReach(target, bytes),
              standInReach(source, bytes), bytes);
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
// Kernels and events
//===----------------------------------------------------------------------===//

WeftCuResult cuModuleLoadDataEx(void **module, const void *image,
                                unsigned numOptions, int *options,
                                void **values) {
  REQUIRE(numOptions == 2 && options[0] == 5 && options[1] == 6);
  snprintf(values[0], (size_t)values[1], "line 1: 100%% of the log");
  START(contexts && strstr(image, ".version "), 0);
  ++modules;
  *module = strdup(image);
  return 0;
}

WeftCuResult cuModuleUnload(void *module) {
  REQUIRE(contexts && modules-- > 0);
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

WeftCuResult cuLaunchKernel(void *function, unsigned gridX, unsigned gridY,
                            unsigned gridZ, unsigned blockX, unsigned blockY,
                            unsigned blockZ, unsigned sharedBytes, void *stream,
                            void **parameters, void **extra) {
  REQUIRE(gridX - 1 < INT32_MAX && gridY - 1 < 65535 && gridZ - 1 < 65535);
  REQUIRE(blockX * blockY * blockZ - 1 < 1024);
  START(contexts && !sharedBytes && !stream && !extra, 0);
  standInRunKernel(function, parameters);
  ++numLaunches;
  isBusy = true;
  return 0;
}

// An event holds a time, and each kernel takes a millisecond.

WeftCuResult cuEventCreate(void **event, unsigned flags) {
  START(contexts && flags == 0, 0);
  ++events;
  *event = calloc(1, sizeof(long));
  return 0;
}

WeftCuResult cuEventDestroy_v2(void *event) {
  REQUIRE(contexts && events-- > 0);
  free(event);
  return decide(__func__, 0);
}

WeftCuResult cuEventRecord(void *event, void *stream) {
  START(contexts && !stream, 0);
  *(long *)event = 1 + numLaunches;
  isBusy = true;
  return 0;
}

WeftCuResult cuEventElapsedTime(float *milliseconds, void *start, void *end) {
  START(!isBusy && *(long *)start && *(long *)end, 0);
  *milliseconds = (float)(*(long *)end - *(long *)start);
  return 0;
}

__attribute__((destructor)) static void checkForLeaks(void) {
  REQUIRE(standInIsAtRest());
  REQUIRE(!allocations && !modules && !events && !retains);
}
