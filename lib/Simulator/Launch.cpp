//===- Launch.cpp - Run blocks, threads and warps -------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Launch.h"

#include "Matrices.h"
#include "llvm/Support/FormatVariadic.h"

#include <cstring>
#include <numeric>

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::sim;
using llvm::formatv;

static thread_local Launch *current;

Launch::Launch(Device &device, const Program &program, const Kernel &kernel,
               Dim3 gridSize, Dim3 blockSize, void **parameters)
    : device(device), program(program), kernel(kernel), gridSize(gridSize),
      blockSize(blockSize), parameters(parameters), random(program.seed) {}

static uint64_t getVolume(Dim3 size) {
  return llvm::product_of(size, uint64_t{1});
}

static Dim3 delinearize(uint64_t index, Dim3 size) {
  Dim3 position;
  for (auto [coordinate, extent] : llvm::zip_equal(position, size)) {
    coordinate = index % extent;
    index /= extent;
  }
  return position;
}

//===----------------------------------------------------------------------===//
// Reports
//===----------------------------------------------------------------------===//

static std::string format(Dim3 position, Dim3 size) {
  if (size[1] == 1 && size[2] == 1)
    return std::to_string(position[0]);
  return formatv("({0}, {1}, {2})", position[0], position[1], position[2]);
}

std::string Launch::describeThread(uint32_t thread, uint64_t time) const {
  auto later = llvm::partition_point(
      blocks, [&](const auto &block) { return block.first <= time; });
  return formatv("thread {0} of block {1}",
                 format(delinearize(thread, blockSize), blockSize),
                 format(std::prev(later)->second, gridSize));
}

LogicalResult Launch::fail(Location loc, StringRef kind, const Twine &message) {
  fault = {loc, (kind + " in kernel '" + kernel.name + "': " + message).str()};
  return failure();
}

LogicalResult Launch::failDivergence(uint32_t waiter, uint32_t stray) {
  const Site &site = *getWait(waiter);
  const Site *other = stray < threads.size() ? getWait(stray) : nullptr;
  StringRef fate = "does not exist";
  if (other)
    fate = other == &site ? "names other lanes" : "waits elsewhere";
  else if (stray < threads.size())
    fate = "has ended";
  std::string strayName =
      stray < threads.size()
          ? "thread " + format(threads[stray].position, blockSize)
          : "lane " + std::to_string(stray % warpSize);
  LogicalResult result = fail(
      site.loc, site.collective ? "divergent shuffle" : "divergent barrier",
      describeThread(waiter, clock.now) + " waits for " + strayName +
          ", which " + fate);
  if (other && other != &site) {
    fault->noteLoc = other->loc;
    fault->note = strayName + " waits here";
  }
  return result;
}

/// These hold for every compute capability from 5.0 on.
LogicalResult Launch::checkLimits(uint64_t dynamicSharedBytes) {
  struct Limit {
    StringRef what;
    uint64_t amount, least, most;
  };
  const Limit limits[] = {
      {"blocks in x", gridSize[0], 1, INT32_MAX},
      {"blocks in y", gridSize[1], 1, UINT16_MAX},
      {"blocks in z", gridSize[2], 1, UINT16_MAX},
      {"threads in x", blockSize[0], 1, 1024},
      {"threads in y", blockSize[1], 1, 1024},
      {"threads in z", blockSize[2], 1, 64},
      {"threads in a block", getVolume(blockSize), 1,
       std::min<uint64_t>(1024, kernel.maxThreads.value_or(1024))},
      {"bytes of shared memory", kernel.sharedBytes + dynamicSharedBytes, 0,
       48 << 10},
      {"bytes of local memory", kernel.localBytes, 0, 512 << 10},
      {"bytes of parameters", kernel.parameterBytes, 0, 4 << 10}};
  for (auto [what, amount, least, most] : limits)
    if (amount < least || amount > most)
      return fail(kernel.loc, "invalid launch",
                  formatv("it has {0} {1}, and may have {2} to {3}", amount,
                          what, least, most));
  return success();
}

//===----------------------------------------------------------------------===//
// One thread
//===----------------------------------------------------------------------===//

uint32_t Launch::read(Register which) const {
  const Thread &thread = threads[running];
  unsigned index = llvm::to_underlying(which);
  if (which >= Register::Outcome)
    return thread.outcome[index - llvm::to_underlying(Register::Outcome)];
  const Dim3 *triples[] = {&thread.position, &blockSize, &blocks.back().second,
                           &gridSize};
  return (*triples[index / 3])[index % 3];
}

SmallVector<Executable::Replacement> Launch::getHooks() {
  static constexpr auto leaveAfterFault = [] {
    if (current->fault)
      std::longjmp(current->escape, 1);
  };
  auto access = [](uint32_t site, const Address *addresses, char *values,
                   const char *mask) {
    char *bytes = current->access(site, addresses, values, mask);
    leaveAfterFault();
    return bytes;
  };
  auto assume = [](uint32_t site, uint32_t holds) {
    if (!holds)
      std::ignore = current->fail(
          current->program.sites[site].loc, "false assumption",
          current->describeThread(current->running, current->clock.now) +
              " assumes an alignment or a condition that does not hold");
    leaveAfterFault();
  };
  auto read = [](uint32_t which) {
    return current->read(static_cast<Register>(which));
  };
  auto offer = [](const Offer *own) {
    current->threads[current->running].offer = *own;
  };
  auto copy = [](uint32_t site, uint64_t target, uint64_t source) {
    current->startCopy(site, {target}, {source});
    leaveAfterFault();
  };
  auto commit = [] { ++current->threads[current->running].numGroups; };
  auto land = [](uint32_t numPendingGroups) {
    current->landCopies(numPendingGroups);
    leaveAfterFault();
  };
  return {{accessHook, reinterpret_cast<void *>(+access)},
          {assumeHook, reinterpret_cast<void *>(+assume)},
          {registerHook, reinterpret_cast<void *>(+read)},
          {offerHook, reinterpret_cast<void *>(+offer)},
          {copyHook, reinterpret_cast<void *>(+copy)},
          {commitHook, reinterpret_cast<void *>(+commit)},
          {landHook, reinterpret_cast<void *>(+land)}};
}

LogicalResult Launch::resume(uint32_t thread) {
  running = thread;
  char *frame = &frames[thread * kernel.frameBytes];
  std::memcpy(frame, &threads[thread].point, sizeof(ResumePoint));
  void *arguments[] = {static_cast<void *>(parameters), frame};
  if (setjmp(escape) != 0)
    return failure();
  threads[running].point = kernel.resume(arguments);
  return success();
}

/// Null if the thread has ended.
const Site *Launch::getWait(uint32_t thread) const {
  ResumePoint point = threads[thread].point;
  return point == 0 ? nullptr : &program.sites[point - 1];
}

//===----------------------------------------------------------------------===//
// Warps
//===----------------------------------------------------------------------===//

/// Gives `thread` the value of the lane that PTX's rule for `shfl.sync` picks.
LogicalResult Launch::shuffle(uint32_t thread, NVVM::ShflKind kind) {
  const Site &site = *getWait(thread);
  const Offer &offer = threads[thread].offer;
  auto lane = static_cast<int32_t>(thread % warpSize);
  auto offset = static_cast<int32_t>(offer.words[1] % warpSize);
  auto segment = static_cast<int32_t>((offer.words[2] >> 8) % warpSize);
  auto clamp = static_cast<int32_t>(offer.words[2] % warpSize);
  int32_t limit = (lane & segment) | (clamp & ~segment);
  int32_t source = 0;
  switch (kind) {
  case NVVM::ShflKind::bfly:
    source = lane ^ offset;
    break;
  case NVVM::ShflKind::up:
    source = lane - offset;
    break;
  case NVVM::ShflKind::down:
    source = lane + offset;
    break;
  case NVVM::ShflKind::idx:
    source = (lane & segment) | (offset & ~segment);
    break;
  }
  bool isInRange =
      kind == NVVM::ShflKind::up ? source >= limit : source <= limit;
  if (!isInRange)
    source = lane;
  for (int32_t needed : {lane, source})
    if ((offer.members >> needed & 1) == 0)
      return fail(
          site.loc, "divergent shuffle",
          formatv("{0} needs lane {1}, which its mask {2:x8} leaves out",
                  describeThread(thread, clock.now), needed, offer.members));
  uint32_t giver = thread - lane + source;
  if (giver >= threads.size())
    return failDivergence(thread, giver);
  threads[thread].outcome = {threads[giver].offer.words[0], isInRange};
  return success();
}

LogicalResult Launch::cooperate(uint32_t thread) {
  const Collective &collective = *getWait(thread)->collective;
  if (const auto *kind = std::get_if<NVVM::ShflKind>(&collective))
    return shuffle(thread, *kind);
  uint32_t first = llvm::alignDown(thread, warpSize);
  if (first + warpSize > threads.size())
    return failDivergence(thread, threads.size());
  Warp warp;
  for (auto [lane, offer] : llvm::enumerate(warp))
    offer = &threads[first + lane].offer;
  const auto *load = std::get_if<MatrixLoad>(&collective);
  threads[thread].outcome =
      load ? loadMatrices(*load, warp, thread - first)
           : multiplyMatrices(std::get<MatrixProduct>(collective), warp,
                              thread - first);
  return success();
}

/// Carries out the collectives whose members have all arrived, and lists those
/// threads in `ready`. It is a fault if some wait and none can go on.
LogicalResult Launch::exchange(std::vector<uint32_t> &ready) {
  auto findStray = [&](uint32_t thread) -> std::optional<uint32_t> {
    uint32_t members = threads[thread].offer.members;
    uint32_t first = llvm::alignDown(thread, warpSize);
    uint32_t end = std::min<uint32_t>(first + warpSize, threads.size());
    for (uint32_t other : llvm::seq(first, end))
      if ((members >> (other - first) & 1) != 0 &&
          (threads[other].point != threads[thread].point ||
           threads[other].offer.members != members))
        return other;
    return std::nullopt;
  };
  ready.clear();
  std::optional<uint32_t> stuck;
  for (uint32_t thread : llvm::seq<uint32_t>(threads.size())) {
    const Site *site = getWait(thread);
    if (!site || !site->collective)
      continue;
    if (findStray(thread))
      stuck = stuck.value_or(thread);
    else if (failed(cooperate(thread)))
      return failure();
    else
      ready.push_back(thread);
  }
  if (stuck && ready.empty())
    return failDivergence(*stuck, *findStray(*stuck));
  return success();
}

//===----------------------------------------------------------------------===//
// Blocks
//===----------------------------------------------------------------------===//

LogicalResult Launch::checkAllWaitAlike() {
  for (uint32_t thread : llvm::seq<uint32_t>(threads.size()))
    if (threads[thread].point != threads[0].point)
      return getWait(0) ? failDivergence(0, thread) : failDivergence(thread, 0);
  return success();
}

LogicalResult Launch::runBlock() {
  for (Thread &thread : threads)
    thread.copies.clear();
  std::vector<uint32_t> ready;
  do {
    ready.resize(threads.size());
    std::iota(ready.begin(), ready.end(), 0);
    // A shuffle orders no accesses, so the clock stands until the next barrier.
    clock.now = ++device.time;
    while (!ready.empty()) {
      llvm::shuffle(ready.begin(), ready.end(), random);
      for (uint32_t thread : ready)
        if (failed(resume(thread)))
          return failure();
      if (failed(exchange(ready)))
        return failure();
    }
    if (failed(checkAllWaitAlike()))
      return failure();
  } while (getWait(0));
  return success();
}

std::optional<Fault> Launch::run(uint64_t dynamicSharedBytes) {
  if (failed(checkLimits(dynamicSharedBytes)))
    return fault;
  for (uint64_t thread : llvm::seq(getVolume(blockSize)))
    threads.push_back({delinearize(thread, blockSize)});
  frames.resize(threads.size() * kernel.frameBytes);
  current = this;
  clock.launchStart = device.time + 1;

  // A stride that shares no factor with the count visits each block once.
  uint64_t count = getVolume(gridSize);
  uint64_t block = random() % count, stride = random() % count;
  while (std::gcd(stride, count) != 1)
    ++stride;
  while (blocks.size() < count) {
    clock.blockStart = device.time + 1;
    blocks.emplace_back(clock.blockStart, delinearize(block, gridSize));
    if (failed(runBlock()))
      break;
    block = (block + stride) % count;
  }
  current = nullptr;
  return fault;
}
