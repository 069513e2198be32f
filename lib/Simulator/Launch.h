//===- Launch.h - One run of one kernel -------------------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_SIMULATOR_LAUNCH_H
#define WEFT_LIB_SIMULATOR_LAUNCH_H

#include "Memory.h"

#include <csetjmp>
#include <random>

namespace mlir::weft::sim {

/// Something that a program must not do on a GPU.
struct Fault {
  /// Null if no kernel is to blame.
  LocationAttr loc;
  std::string message;
  /// The other party, if there is one.
  LocationAttr noteLoc = {};
  std::string note = {};
};

/// What outlives a launch.
struct Device {
  /// Global memory, by `Address::getObject`.
  DenseMap<uint32_t, std::unique_ptr<Memory>> allocations;
  uint64_t time = 0;

  /// Null unless `address` was derived from an allocation that is still there.
  Memory *find(Address address) const {
    auto found = allocations.find(address.getObject());
    return address.getSpace() == Space::Global && found != allocations.end()
               ? found->second.get()
               : nullptr;
  }
};

class Launch {
public:
  Launch(Device &device, const Program &program, const Kernel &kernel,
         Dim3 gridSize, Dim3 blockSize, void **parameters);

  /// Runs all blocks, or stops at the first fault.
  std::optional<Fault> run(uint64_t dynamicSharedBytes);

  /// The functions that instrumented code calls. They act for the running
  /// thread of the launch that is under way.
  static SmallVector<Executable::Replacement> getHooks();

private:
  static constexpr uint32_t warpSize = 32;

  /// A `cp.async` that has read its bytes, and not yet written them.
  struct Copy {
    uint32_t site;
    Address target;
    std::array<char, 16> bytes;
    /// How many groups its thread had committed before.
    uint64_t group;
  };

  struct Thread {
    Dim3 position;
    ResumePoint point = 0;
    Offer offer = {};
    Outcome outcome = {};
    std::vector<Copy> copies = {};
    uint64_t numGroups = 0;
  };

  /// A variable of one block or one thread.
  struct Instance {
    Memory memory;
    uint64_t blockStart;
  };

  // Launch.cpp. A function that returns a result sets `fault` if it fails.
  LogicalResult checkLimits(uint64_t dynamicSharedBytes);
  LogicalResult runBlock();
  LogicalResult resume(uint32_t thread);
  LogicalResult exchange(std::vector<uint32_t> &ready);
  LogicalResult shuffle(uint32_t thread, NVVM::ShflKind kind);
  LogicalResult cooperate(uint32_t thread);
  LogicalResult checkAllWaitAlike();
  LogicalResult failDivergence(uint32_t waiter, uint32_t stray);
  uint32_t read(Register which) const;
  const Site *getWait(uint32_t thread) const;
  std::string describeThread(uint32_t thread, uint64_t time) const;
  LogicalResult fail(Location loc, StringRef kind, const Twine &message);

  // CheckAccess.cpp
  char *access(uint32_t site, const Address *addresses, char *values,
               const char *mask);
  /// `site` is that of the read, and the next one that of the write.
  void startCopy(uint32_t site, Address target, Address source);
  void landCopies(uint32_t numPendingGroups);
  Memory *find(Address address);
  bool accessAtOnce(uint32_t site, Address address, char *values);
  Clock getClock(Space space) const;
  LogicalResult accessLane(uint32_t site, Memory &memory, int64_t offset,
                           char *value);
  LogicalResult failAccess(uint32_t site, StringRef kind, const Memory &memory,
                           int64_t offset, const Twine &detail = "");

  Device &device;
  const Program &program;
  const Kernel &kernel;
  Dim3 gridSize, blockSize;
  void **parameters;
  std::mt19937_64 random;

  Clock clock = {};
  /// When each block so far has started. The last one is running.
  std::vector<std::pair<uint64_t, Dim3>> blocks;
  std::vector<Thread> threads;
  std::vector<char> frames;
  uint32_t running = 0;
  /// By variable, and for local memory by thread.
  std::vector<std::vector<std::unique_ptr<Instance>>> instances;

  bool hasFailedRun = false;
  std::optional<Fault> fault;
  /// Compiled code cannot unwind, so a hook that finds a fault jumps out of it.
  std::jmp_buf escape;
};

} // namespace mlir::weft::sim

#endif // WEFT_LIB_SIMULATOR_LAUNCH_H
