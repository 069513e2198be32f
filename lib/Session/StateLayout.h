//===- StateLayout.h - Where variables lie in the state ---------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_SESSION_STATELAYOUT_H
#define WEFT_LIB_SESSION_STATELAYOUT_H

#include "GraphSource.h"
#include "IO/Checkpoint.h"

namespace mlir::weft {

/// The layout that all of a graph's compiled entries share. Once created, it
/// does not touch the context.
class StateLayout {
public:
  /// Returns null after reporting an error.
  static std::unique_ptr<StateLayout> create(const GraphSource &source);

  /// Zero if the graph has no variables.
  int64_t getBytes() const { return bytes; }

  ArrayRef<CheckpointSlot> getSlots() const { return slots; }

  /// The values in a new session. They point into the graph's source.
  const CheckpointValues &getPresets() const { return presets; }

  /// Fetches the values that only a GPU has, and returns the runtime's status.
  int32_t readBack(char *state) const;

  /// Gives up the variables' memory on a GPU, and with it any newer values.
  void leaveGpu(char *state) const;

  /// The values point into `state`.
  CheckpointValues read(const char *state) const;
  void write(char *state, const CheckpointValues &values) const;

private:
  int64_t bytes = 0;
  std::vector<CheckpointSlot> slots;
  CheckpointValues presets;
  /// Each variable's `offset`, which is where its flag lies.
  std::vector<int64_t> offsets;
};

} // namespace mlir::weft

#endif // WEFT_LIB_SESSION_STATELAYOUT_H
