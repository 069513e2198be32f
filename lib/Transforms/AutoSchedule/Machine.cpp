//===- Machine.cpp - What the scheduler knows of a target -----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/AutoSchedule/Machine.h"

#include <cmath>
#include <thread>
#include <unistd.h>

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::autoschedule;

static constexpr double kibibyte = 1024;

// Cycles for each byte that comes from one level further out.
static constexpr double secondCacheCost = 0.01;
static constexpr double lastCacheCost = 0.05;
static constexpr double memoryCost = 0.12;

static void readHostCaches([[maybe_unused]] Machine &machine) {
#ifdef _SC_LEVEL1_DCACHE_SIZE
  for (auto [name, size] :
       {std::pair(_SC_LEVEL1_DCACHE_SIZE, &machine.firstCache),
        std::pair(_SC_LEVEL2_CACHE_SIZE, &machine.secondCache),
        std::pair(_SC_LEVEL3_CACHE_SIZE, &machine.lastCache)})
    if (long bytes = sysconf(name); bytes > 0)
      *size = static_cast<double>(bytes);
  // A larger one is the sum of several, of which a core reaches one.
  machine.lastCache = std::min(machine.lastCache, 32 * kibibyte * kibibyte);
#endif
}

Machine Machine::describe(const Processor &processor, unsigned cores) {
  Machine machine;
  machine.preparesConstants = true;
  machine.vectorBytes = processor.getVectorBits() / 8.0;
  machine.numRegisters = processor.getNumVectorRegisters();
  machine.minMaskedBytes = processor.canMask(8)    ? 1
                           : processor.canMask(32) ? 4
                                                   : HUGE_VAL;
  machine.cores = 8;
  machine.firstCache = 32 * kibibyte;
  machine.secondCache = 512 * kibibyte;
  machine.lastCache = 16 * kibibyte * kibibyte;
  // Only the host's description lists features.
  if (!processor.getFeatureString().empty()) {
    // A library may well run on a larger machine than it was built on. A plan
    // decides how sums round, so it must not follow the cores that one process
    // may use.
    machine.cores = std::max(std::thread::hardware_concurrency(), 2U);
    readHostCaches(machine);
  }
  if (cores)
    machine.cores = cores;
  return machine;
}

Machine Machine::describeGpu(bool hasTensorCores) {
  Machine machine;
  machine.isGpu = machine.preparesConstants = true;
  machine.hasTensorCores = hasTensorCores;
  machine.vectorBytes = 128;
  machine.numRegisters = 128;
  machine.minMaskedBytes = 1;
  machine.cores = 100;
  machine.firstCache = machine.secondCache = 128 * kibibyte;
  machine.lastCache = 16 * kibibyte * kibibyte;
  return machine;
}

/// The share of accesses that miss. Conflicts start well before a cache is
/// full.
static double getMissRate(double workingSet, double cache) {
  return std::clamp(workingSet / cache - 0.5, 0.0, 1.0);
}

double Machine::getByteCost(double workingSet) const {
  return secondCacheCost * getMissRate(workingSet, firstCache) +
         lastCacheCost * getMissRate(workingSet, secondCache) +
         memoryCost * getMissRate(workingSet * std::min(cores, 8.0), lastCache);
}

double Machine::getBufferByteCost(double size) const {
  if (isGpu)
    return lastCacheCost * (1 + getMissRate(size, lastCache));
  // The nests on both sides bring about as much data of their own.
  return secondCacheCost * getMissRate(2 * size, firstCache) +
         lastCacheCost * getMissRate(2 * size, secondCache) +
         memoryCost * getMissRate(2 * size, lastCache);
}
