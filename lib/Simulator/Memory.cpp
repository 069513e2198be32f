//===- Memory.cpp - One object in device memory ---------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Memory.h"

#include "IO/Buffer.h"

#include <algorithm>
#include <cstring>

using namespace mlir::weft;
using namespace mlir::weft::sim;

Memory::Memory(Address start, uint64_t bytes)
    : start(start), bytes(bytes), written(bytes) {
  poison();
}

void Memory::poison(uint64_t offset, uint64_t count) {
  std::fill_n(at(offset), count, static_cast<char>(Buffer::poison));
  std::fill_n(written.data() + offset, count, false);
}

bool Memory::isWritten(uint64_t offset, uint64_t count) const {
  return !std::memchr(written.data() + offset, false, count);
}

void Memory::write(uint64_t offset, const void *source, uint64_t count) {
  std::copy_n(static_cast<const char *>(source), count, at(offset));
  std::fill_n(written.data() + offset, count, true);
}

void Memory::copy(uint64_t offset, const Memory &source, uint64_t sourceOffset,
                  uint64_t count) {
  std::copy_n(source.bytes.data() + sourceOffset, count, at(offset));
  std::copy_n(source.written.data() + sourceOffset, count,
              written.data() + offset);
}

static bool isEarlierBlock(uint64_t time, const Clock &clock) {
  return time >= clock.launchStart && time < clock.blockStart;
}

std::optional<Rival> Memory::findRival(AccessKind kind, uint64_t offset,
                                       uint64_t count, uint32_t thread,
                                       const Clock &clock) const {
  const auto &[log, cells] = histories[llvm::to_underlying(kind)];
  if (cells.empty())
    return std::nullopt;
  for (uint64_t i = offset >> log; i <= (offset + count - 1) >> log; ++i) {
    auto [time, first, second] = cells[i];
    if (isEarlierBlock(time, clock) ||
        (time == clock.now && first.thread != thread))
      return Rival{first, time};
    if (time == clock.now && second.thread != thread)
      return Rival{second, time};
  }
  return std::nullopt;
}

void Memory::record(AccessKind kind, uint64_t offset, uint64_t count,
                    Accessor accessor, const Clock &clock) {
  auto &[log, cells] = histories[llvm::to_underlying(kind)];
  unsigned fitting = std::min<unsigned>(log, llvm::countr_zero(offset | count));
  if (cells.empty() || fitting < log) {
    std::vector<Witnesses> finer(llvm::divideCeil(size(), 1U << fitting));
    if (!cells.empty())
      for (auto [index, cell] : llvm::enumerate(finer))
        cell = cells[index >> (log - fitting)];
    cells = std::move(finer);
    log = fitting;
  }
  for (uint64_t i = offset >> log; i < (offset + count) >> log; ++i) {
    Witnesses &cell = cells[i];
    if (cell.time == clock.now && cell.first.thread != accessor.thread)
      cell.second = accessor;
    else if (cell.time != clock.now && !isEarlierBlock(cell.time, clock))
      cell = {clock.now, accessor, accessor};
  }
}
