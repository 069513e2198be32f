//===- CheckAccess.cpp - Loads, stores and atomic ops ---------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Launch.h"

#include "llvm/Support/FormatVariadic.h"

#include <cstring>

using namespace mlir;
using namespace mlir::weft::sim;
using llvm::formatv;

static StringRef getVerb(AccessKind kind) {
  constexpr const char *verbs[] = {"reads", "writes", "atomically updates"};
  return verbs[llvm::to_underlying(kind)];
}

LogicalResult Launch::failAccess(uint32_t site, StringRef kind,
                                 const Memory &memory, int64_t offset,
                                 const Twine &detail) {
  constexpr const char *spaces[] = {"host", "global", "shared", "local",
                                    "constant"};
  const Site &op = program.sites[site];
  return fail(
      op.loc, kind,
      formatv("{0} {1} offset {2} of {3} bytes of {4} memory",
              describeThread(running, clock.now), getVerb(op.access->kind),
              offset, memory.size(),
              spaces[llvm::to_underlying(memory.getStart().getSpace())]) +
          detail);
}

/// Null unless `address` was derived from an object that the thread can see.
Memory *Launch::find(Address address) {
  Space space = address.getSpace();
  if (space == Space::Global)
    return device.find(address);
  uint32_t object = address.getObject();
  if (object >= program.variables.size() ||
      program.variables[object].address.getSpace() != space)
    return nullptr;

  const Variable &variable = program.variables[object];
  instances.resize(program.variables.size());
  instances[object].resize(space == Space::Local ? threads.size() : 1);
  std::unique_ptr<Instance> &instance =
      instances[object][space == Space::Local ? running : 0];
  if (!instance) {
    instance = std::make_unique<Instance>(
        Instance{Memory(variable.address, variable.bytes), clock.blockStart});
    if (space == Space::Constant)
      instance->memory.write(0, variable.contents.data(), variable.bytes);
  }
  if (instance->blockStart != clock.blockStart && space != Space::Constant) {
    instance->memory.poison();
    instance->blockStart = clock.blockStart;
  }
  return &instance->memory;
}

/// All NaNs count as equal, since their payloads are not part of a result.
static bool areEqual(const Access &access, const char *lhs, const char *rhs) {
  auto isNaN = [&](const char *element) {
    uint64_t bits = 0;
    std::memcpy(&bits, element, access.elementBytes);
    return (bits & llvm::maskTrailingOnes<uint64_t>(access.elementBytes * 8 -
                                                    1)) > access.infinity;
  };
  return std::memcmp(lhs, rhs, access.elementBytes) == 0 ||
         (access.infinity != 0 && isNaN(lhs) && isNaN(rhs));
}

/// Other blocks had shared memory of their own.
Clock Launch::getClock(Space space) const {
  return {space == Space::Shared ? clock.blockStart : clock.launchStart,
          clock.blockStart, clock.now};
}

/// The quick way for consecutive lanes. At any doubt it does nothing, and
/// leaves the verdict to `accessLane`.
bool Launch::accessAtOnce(uint32_t site, Address address, char *values) {
  const Access &access = *program.sites[site].access;
  Memory *memory = find(address);
  Space space = address.getSpace();
  if (!memory || space == Space::Constant ||
      access.kind == AccessKind::Atomic || access.failsRun || hasFailedRun ||
      (address.bits & (access.alignment - 1)) != 0)
    return false;
  int64_t offset = memory->getOffset(address);
  uint64_t bytes = uint64_t(access.lanes) * access.elementBytes;
  bool reads = access.kind == AccessKind::Read;
  if (!memory->contains(offset, bytes) ||
      (reads && !memory->isWritten(offset, bytes)))
    return false;
  if (space != Space::Local) {
    Clock visible = getClock(space);
    for (AccessKind kind :
         {AccessKind::Write, AccessKind::Atomic, AccessKind::Read})
      if (!(reads && kind == AccessKind::Read) &&
          memory->findRival(kind, offset, bytes, running, visible))
        return false;
    memory->record(access.kind, offset, bytes, {site, running}, visible);
  }
  if (reads)
    std::memcpy(values, memory->at(offset), bytes);
  else
    memory->write(offset, values, bytes);
  return true;
}

/// Checks and records the access of one lane that is in bounds and matters.
/// `value` is what a write will store.
LogicalResult Launch::accessLane(uint32_t site, Memory &memory, int64_t offset,
                                 char *value) {
  const Access &access = *program.sites[site].access;
  Space space = memory.getStart().getSpace();
  if (space == Space::Constant && access.kind != AccessKind::Read)
    return failAccess(site, "invalid write", memory, offset);
  if (access.kind != AccessKind::Write &&
      !memory.isWritten(offset, access.elementBytes))
    return failAccess(site, "unwritten memory", memory, offset,
                      space == Space::Global
                          ? ", which nothing has written or copied"
                          : ", which nothing has written");
  // A kernel goes on after a failed check. It may then race, as in storage that
  // is folded too far, but nobody will see the values.
  hasFailedRun |= access.failsRun;
  if (hasFailedRun || (space != Space::Global && space != Space::Shared))
    return success();

  Clock visible = getClock(space);
  for (AccessKind kind :
       {AccessKind::Write, AccessKind::Atomic, AccessKind::Read}) {
    if (kind == access.kind && kind != AccessKind::Write)
      continue;
    std::optional<Rival> rival =
        memory.findRival(kind, offset, access.elementBytes, running, visible);
    if (!rival ||
        (kind == access.kind && areEqual(access, value, memory.at(offset))))
      continue;
    std::string other = describeThread(rival->accessor.thread, rival->time);
    LogicalResult result = failAccess(
        site, "race", memory, offset,
        formatv(", which {0} {1}{2}{3}", other, getVerb(kind),
                kind == access.kind ? " with another value" : "",
                rival->time == clock.now ? ", with no barrier in between"
                                         : ""));
    fault->noteLoc = program.sites[rival->accessor.site].loc;
    fault->note = formatv("{0} {1} it here", other, getVerb(kind));
    return result;
  }
  memory.record(access.kind, offset, access.elementBytes, {site, running},
                visible);
  return success();
}

/// Moves the lanes that `mask` enables, or all if it is null, between memory
/// and `values`, and returns null at a fault. For an atomic op it only returns
/// where the bytes are.
char *Launch::access(uint32_t site, const Address *addresses, char *values,
                     const char *mask) {
  const Access &access = *program.sites[site].access;
  if (!mask && !access.isScattered && access.usedLanes.all() &&
      accessAtOnce(site, *addresses, values))
    return values;
  Memory *memory = nullptr;
  char *bytes = nullptr;
  for (unsigned lane : llvm::seq(access.lanes)) {
    if (mask && !mask[lane])
      continue;
    Address address = addresses[access.isScattered ? lane : 0];
    if (!memory || access.isScattered)
      memory = find(address);
    if (!memory) {
      std::ignore =
          fail(program.sites[site].loc, "out of bounds",
               formatv("{0} {1} {2}", describeThread(running, clock.now),
                       getVerb(access.kind),
                       address.getSpace() == Space::Host
                           ? "host memory"
                           : "memory that is freed or was never allocated"));
      return nullptr;
    }
    int64_t offset = memory->getOffset(address);
    if (address.bits % access.alignment != 0) {
      std::ignore = failAccess(
          site, "misaligned access", *memory, offset,
          formatv(", which is not aligned to {0}", access.alignment));
      return nullptr;
    }
    if (!access.isScattered)
      offset += lane * access.elementBytes;
    if (!memory->contains(offset, access.elementBytes)) {
      std::ignore = failAccess(site, "out of bounds", *memory, offset);
      return nullptr;
    }
    char *value = values ? values + lane * access.elementBytes : nullptr;
    if (access.usedLanes[lane] &&
        failed(accessLane(site, *memory, offset, value)))
      return nullptr;
    bytes = memory->at(offset);
    if (access.kind == AccessKind::Read)
      std::memcpy(value, bytes, access.elementBytes);
    else if (access.kind == AccessKind::Write)
      memory->write(offset, value, access.elementBytes);
  }
  return bytes;
}

/// The target counts as written now and again when the copy lands, and holds
/// nothing in between.
void Launch::startCopy(uint32_t site, Address target, Address source) {
  Thread &thread = threads[running];
  Copy copy = {site + 1, target, {}, thread.numGroups};
  if (!access(site, &source, copy.bytes.data(), nullptr) ||
      !access(copy.site, &target, copy.bytes.data(), nullptr))
    return;
  Memory *memory = find(target);
  memory->poison(memory->getOffset(target), copy.bytes.size());
  thread.copies.push_back(copy);
}

/// A copy lands as late as it may.
void Launch::landCopies(uint32_t numPendingGroups) {
  Thread &thread = threads[running];
  llvm::erase_if(thread.copies, [&](Copy &copy) {
    return copy.group + numPendingGroups < thread.numGroups && !fault &&
           access(copy.site, &copy.target, copy.bytes.data(), nullptr);
  });
}
