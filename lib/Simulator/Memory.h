//===- Memory.h - One object in device memory -------------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Blocks run one after the other, and a clock ticks when a block starts and at
// each barrier. So the time of an earlier access tells whether a GPU could have
// made it at once with the present one: if it is that of another block of this
// launch, or if it is the present time and the thread is another.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_SIMULATOR_MEMORY_H
#define WEFT_LIB_SIMULATOR_MEMORY_H

#include "Program.h"

#include <vector>

namespace mlir::weft::sim {

/// Where the clock stands. It is never 0.
struct Clock {
  uint64_t launchStart, blockStart, now;
};

/// The op and the thread that make an access.
struct Accessor {
  static constexpr uint32_t maxSites = 1U << 22;

  uint32_t site : 22;
  uint32_t thread : 10;
};

/// An earlier access that nothing orders before the present one.
struct Rival {
  Accessor accessor;
  uint64_t time;
};

/// An object's bytes, and what has been done to them. Offsets and sizes must be
/// in bounds.
class Memory {
public:
  /// It starts unwritten.
  Memory(Address start, uint64_t bytes);

  Address getStart() const { return start; }
  uint64_t size() const { return bytes.size(); }
  char *at(uint64_t offset) { return bytes.data() + offset; }
  /// Negative in front of the object.
  int64_t getOffset(Address address) const {
    return static_cast<int64_t>(address.bits - start.bits);
  }
  bool contains(int64_t offset, uint64_t count) const {
    return offset >= 0 && count <= size() &&
           static_cast<uint64_t>(offset) <= size() - count;
  }

  /// Makes bytes unwritten, and fills them with NaNs.
  void poison(uint64_t offset, uint64_t count);
  void poison() { poison(0, size()); }
  bool isWritten(uint64_t offset, uint64_t count) const;
  void write(uint64_t offset, const void *source, uint64_t count);
  /// What is unwritten in `source` becomes unwritten here.
  void copy(uint64_t offset, const Memory &source, uint64_t sourceOffset,
            uint64_t count);

  /// An access of this kind to these bytes that is concurrent with `thread`.
  std::optional<Rival> findRival(AccessKind kind, uint64_t offset,
                                 uint64_t count, uint32_t thread,
                                 const Clock &clock) const;
  void record(AccessKind kind, uint64_t offset, uint64_t count,
              Accessor accessor, const Clock &clock);

private:
  /// Enough of the accesses to one cell that any later rival meets one: that of
  /// an earlier block, or else those of two threads at the latest time.
  struct Witnesses {
    uint64_t time;
    Accessor first, second;
  };

  /// The accesses of one kind. Cells are as large as all of them allow.
  struct History {
    unsigned logCellBytes = 3;
    std::vector<Witnesses> cells;
  };

  Address start;
  std::vector<char> bytes;
  std::vector<char> written;
  std::array<History, 3> histories;
};

} // namespace mlir::weft::sim

#endif // WEFT_LIB_SIMULATOR_MEMORY_H
