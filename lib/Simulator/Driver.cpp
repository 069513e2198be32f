//===- Driver.cpp - The simulator's CUDA driver ---------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Every call does its work at once, so a kernel's fault is the result of its
// launch. Unlike a GPU's, the context is still usable afterwards.
//
//===----------------------------------------------------------------------===//

#include "Driver.h"

#include "CudaDriver.h"
#include "Launch.h"
#include "Simulator/Simulator.h"
#include "llvm/Support/FormatVariadic.h"

#include <algorithm>
#include <chrono>
#include <mutex>

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::sim;
using llvm::formatv;

/// The host needs several times as much to keep track of it.
constexpr uint64_t deviceBytes = uint64_t{4} << 30;
/// What `cuMemAlloc` promises.
constexpr uint64_t allocationAlignment = 256;

namespace {
struct State : Device {
  std::mutex mutex;
  /// What a `CUmodule` points to, by image.
  llvm::StringMap<std::vector<Function>> modules;
  uint64_t numImages = 0;
  uint64_t bytesInUse = 0;
  uint32_t nextObject = 0;
};

/// Holds the device for one call.
class Locked {
public:
  Locked() : lock(get().mutex) {}
  State *operator->() { return &get(); }
  State &operator*() { return get(); }

private:
  static State &get() {
    // Sessions may still free their memory while the process exits.
    static auto *state = new State;
    return *state;
  }

  std::lock_guard<std::mutex> lock;
};
} // namespace

//===----------------------------------------------------------------------===//
// Faults
//===----------------------------------------------------------------------===//

static thread_local std::optional<Fault> firstFault;

static WeftCuResult fail(WeftCuResult result, Fault fault) {
  if (!firstFault)
    firstFault = std::move(fault);
  return result;
}

bool sim::reportFault(Location loc) {
  std::optional<Fault> fault = std::exchange(firstFault, std::nullopt);
  if (!fault)
    return false;
  bool isLocated = fault->loc && fault->loc.findInstanceOf<FileLineColLoc>();
  InFlightDiagnostic error =
      emitError(isLocated ? Location(fault->loc) : loc, fault->message);
  if (fault->noteLoc)
    error.attachNote(Location(fault->noteLoc)) << fault->note;
  return true;
}

static std::pair<const char *, const char *> describe(WeftCuResult result) {
  switch (result) {
  case WeftCuOutOfMemory:
    return {"CUDA_ERROR_OUT_OF_MEMORY", "out of memory"};
  case WeftCuInvalidPtx:
    return {"CUDA_ERROR_INVALID_PTX", "the image is not the simulator's"};
  case WeftCuNotFound:
    return {"CUDA_ERROR_NOT_FOUND", "no such kernel"};
  case WeftCuLaunchFailed:
    return {"CUDA_ERROR_LAUNCH_FAILED", "the simulator found a fault"};
  default:
    return {"CUDA_ERROR_INVALID_VALUE", "invalid argument"};
  }
}

//===----------------------------------------------------------------------===//
// Kernels
//===----------------------------------------------------------------------===//

std::string sim::addImage(const Program &program) {
  Locked state;
  std::string image = "simulated " + std::to_string(state->numImages++);
  std::vector<Function> &functions = state->modules[image];
  for (const Kernel &kernel : program.kernels)
    functions.push_back({&program, &kernel});
  return image;
}

void sim::removeImage(StringRef image) { Locked()->modules.erase(image); }

static WeftCuResult loadModule(void **module, const void *image, unsigned,
                               int *, void **) {
  Locked state;
  auto found = state->modules.find(static_cast<const char *>(image));
  if (found == state->modules.end())
    return WeftCuInvalidPtx;
  *module = &found->second;
  return WeftCuSuccess;
}

static WeftCuResult getFunction(void **result, void *module, const char *name) {
  for (Function &function : *static_cast<std::vector<Function> *>(module)) {
    if (function.kernel->name == name) {
      *result = &function;
      return WeftCuSuccess;
    }
  }
  return WeftCuNotFound;
}

static WeftCuResult launch(void *function, unsigned gridX, unsigned gridY,
                           unsigned gridZ, unsigned blockX, unsigned blockY,
                           unsigned blockZ, unsigned sharedBytes, void *,
                           void **parameters, void **extra) {
  if (extra)
    return WeftCuInvalidValue;
  auto [program, kernel] = *static_cast<Function *>(function);
  Locked state;
  std::optional<Fault> fault =
      Launch(*state, *program, *kernel, {gridX, gridY, gridZ},
             {blockX, blockY, blockZ}, parameters)
          .run(sharedBytes);
  return fault ? fail(WeftCuLaunchFailed, std::move(*fault)) : WeftCuSuccess;
}

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

static WeftCuResult allocate(WeftCuPointer *pointer, size_t bytes) {
  if (bytes == 0)
    return fail(WeftCuInvalidValue,
                {{}, "invalid allocation: the driver refuses 0 bytes"});
  Locked state;
  if (bytes > deviceBytes - state->bytesInUse ||
      state->allocations.size() == Address::maxObjects)
    return WeftCuOutOfMemory;
  // Numbers come back as late as possible, so stale pointers stay invalid.
  uint32_t object = 0;
  do
    object = state->nextObject++ % Address::maxObjects;
  while (state->allocations.contains(object));
  Address start = Address::ofObject(Space::Global, object, allocationAlignment);
  state->allocations[object] = std::make_unique<Memory>(start, bytes);
  state->bytesInUse += bytes;
  *pointer = start.bits;
  return WeftCuSuccess;
}

static WeftCuResult release(WeftCuPointer pointer) {
  Locked state;
  Memory *memory = state->find({pointer});
  if (!memory || memory->getStart().bits != pointer)
    return fail(WeftCuInvalidValue,
                {{}, "invalid free: no device allocation starts there"});
  state->bytesInUse -= memory->size();
  state->allocations.erase(Address{pointer}.getObject());
  return WeftCuSuccess;
}

static WeftCuResult getAttributes(unsigned count, int *attributes,
                                  void **values, WeftCuPointer pointer) {
  bool isOnDevice = Locked()->find({pointer}) != nullptr;
  for (unsigned i : llvm::seq(count)) {
    bool asksType = attributes[i] == WeftCuPointerMemoryType;
    if (!asksType && attributes[i] != WeftCuPointerDeviceOrdinal)
      return WeftCuInvalidValue;
    *static_cast<int *>(values[i]) =
        asksType && isOnDevice ? WeftCuMemoryDevice : 0;
  }
  return WeftCuSuccess;
}

/// The allocation that holds these bytes. Returns null after a fault.
static Memory *findRange(const Device &device, WeftCuPointer pointer,
                         size_t bytes) {
  Memory *memory = device.find({pointer});
  if (memory && memory->contains(memory->getOffset({pointer}), bytes))
    return memory;
  std::string place = "memory that is not allocated on the device";
  if (memory)
    place = formatv("offset {0} of {1} bytes of global memory",
                    memory->getOffset({pointer}), memory->size());
  fail(WeftCuInvalidValue,
       {{},
        formatv("out of bounds in a copy of {0} bytes: it starts at {1}", bytes,
                place)});
  return nullptr;
}

static WeftCuResult copyToDevice(WeftCuPointer target, const void *source,
                                 size_t bytes, void *) {
  Locked state;
  Memory *to = findRange(*state, target, bytes);
  if (!to)
    return WeftCuInvalidValue;
  to->write(to->getOffset({target}), source, bytes);
  return WeftCuSuccess;
}

template <typename T>
static WeftCuResult fill(WeftCuPointer target, T value, size_t count, void *) {
  std::vector<T> values(count, value);
  return target % sizeof(T) != 0
             ? WeftCuInvalidValue
             : copyToDevice(target, values.data(), count * sizeof(T), nullptr);
}

/// Unwritten bytes may be padding, so they are no fault. They arrive poisoned.
static WeftCuResult copyToHost(void *target, WeftCuPointer source, size_t bytes,
                               void *) {
  Locked state;
  Memory *from = findRange(*state, source, bytes);
  if (!from)
    return WeftCuInvalidValue;
  std::copy_n(from->at(from->getOffset({source})), bytes,
              static_cast<char *>(target));
  return WeftCuSuccess;
}

static WeftCuResult copyOnDevice(WeftCuPointer target, WeftCuPointer source,
                                 size_t bytes, void *) {
  Locked state;
  Memory *from = findRange(*state, source, bytes);
  Memory *to = findRange(*state, target, bytes);
  if (!from || !to)
    return WeftCuInvalidValue;
  to->copy(to->getOffset({target}), *from, from->getOffset({source}), bytes);
  return WeftCuSuccess;
}

//===----------------------------------------------------------------------===//
// The table
//===----------------------------------------------------------------------===//

static WeftCuResult getDeviceAttribute(int *value, int attribute, int) {
  // The newest, so that code for any chip runs.
  if (attribute != WeftCuComputeCapabilityMajor &&
      attribute != WeftCuComputeCapabilityMinor)
    return WeftCuInvalidValue;
  *value = attribute == WeftCuComputeCapabilityMajor ? 12 : 0;
  return WeftCuSuccess;
}

/// They time the simulation.
static void addEvents(WeftCudaDriver &driver) {
  using Time = std::chrono::steady_clock::time_point;
  driver.eventCreate = [](void **event, unsigned) -> WeftCuResult {
    *event = new Time;
    return WeftCuSuccess;
  };
  driver.eventDestroy = [](void *event) -> WeftCuResult {
    delete static_cast<Time *>(event);
    return WeftCuSuccess;
  };
  driver.eventRecord = [](void *event, void *) -> WeftCuResult {
    *static_cast<Time *>(event) = Time::clock::now();
    return WeftCuSuccess;
  };
  driver.eventElapsedTime = [](float *milliseconds, void *start,
                               void *end) -> WeftCuResult {
    *milliseconds = std::chrono::duration<float, std::milli>(
                        *static_cast<Time *>(end) - *static_cast<Time *>(start))
                        .count();
    return WeftCuSuccess;
  };
}

static WeftCudaDriver makeDriver() {
  auto succeed = [](auto...) -> WeftCuResult { return WeftCuSuccess; };
  auto getContext = [](void **context, auto...) -> WeftCuResult {
    if (context)
      *context = &*Locked();
    return WeftCuSuccess;
  };
  WeftCudaDriver driver = {};
  driver.getErrorName = [](WeftCuResult error,
                           const char **name) -> WeftCuResult {
    *name = describe(error).first;
    return WeftCuSuccess;
  };
  driver.getErrorString = [](WeftCuResult error,
                             const char **text) -> WeftCuResult {
    *text = describe(error).second;
    return WeftCuSuccess;
  };
  driver.init = succeed;
  driver.deviceGetCount = [](int *count) -> WeftCuResult {
    *count = 1;
    return WeftCuSuccess;
  };
  driver.deviceGet = [](int *device, int ordinal) -> WeftCuResult {
    *device = 0;
    return ordinal == 0 ? WeftCuSuccess : WeftCuInvalidValue;
  };
  driver.deviceGetAttribute = getDeviceAttribute;
  driver.primaryCtxRetain = getContext;
  driver.primaryCtxRelease = succeed;
  driver.ctxPushCurrent = succeed;
  driver.ctxPopCurrent = getContext;
  driver.ctxSynchronize = succeed;
  driver.streamSynchronize = succeed;
  driver.streamIsCapturing = [](void *, int *status) -> WeftCuResult {
    *status = 0;
    return WeftCuSuccess;
  };
  driver.moduleLoadDataEx = loadModule;
  driver.moduleUnload = succeed;
  driver.moduleGetFunction = getFunction;
  driver.launchKernel = launch;
  driver.memAlloc = allocate;
  driver.memFree = release;
  driver.memcpyHtoD = copyToDevice;
  driver.memcpyDtoH = copyToHost;
  driver.memcpyDtoD = copyOnDevice;
  driver.memsetD8 = fill;
  driver.memsetD32 = fill;
  driver.pointerGetAttributes = getAttributes;
  addEvents(driver);
  addGraphs(driver);
  return driver;
}

const WeftCudaDriver &sim::getDriver() {
  static const WeftCudaDriver driver = makeDriver();
  return driver;
}
