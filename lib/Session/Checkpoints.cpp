//===- Checkpoints.cpp - Saves and restores a session's state -------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "GpuProgram.h"
#include "Session/Session.h"
#include "StateLayout.h"
#include "Support/OutputFile.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace mlir;
using namespace mlir::weft;
using llvm::Error;

/// Whether the graph has variables of its own, and none is initialized.
static bool isUntouched(ArrayRef<CheckpointSlot> slots,
                        const CheckpointValues &values) {
  bool hasOwn = false;
  for (auto [slot, value] : llvm::zip_equal(slots, values)) {
    if (!slot.isOptional && value)
      return false;
    hasOwn |= !slot.isOptional;
  }
  return hasOwn;
}

LogicalResult Session::save(StringRef path) {
  forgetFailure();
  if (failed(allocateState()))
    return failure();
  const StateLayout &layout = *graph->layout;
  if (int32_t status = state ? layout.readBack(state->data()) : 0) {
    lastStatus = static_cast<Status>(status);
    CompiledGraph::Lock lock(*graph, handler);
    GpuProgram::report(graph->unknownLoc, status);
    return fail(RunFailure::Execution);
  }
  CheckpointValues values = layout.read(state ? state->data() : nullptr);
  // That is a mistake, which must not cost the user a good checkpoint.
  if (isUntouched(layout.getSlots(), values))
    return fail(RunFailure::Checkpoint, graph->unknownLoc,
                "cannot save '" + path + "': all variables are uninitialized");

  auto write = [&](raw_ostream &os) {
    encodeCheckpoint(layout.getSlots(), values, os);
    return Error::success();
  };
  Error error = checkIsNoProgram(path);
  if (!error)
    error = writeOutputFile(path, write, Durability::Synced);
  if (error)
    return fail(RunFailure::Checkpoint, graph->unknownLoc,
                toString(std::move(error)));
  return success();
}

LogicalResult Session::restore(StringRef path) {
  forgetFailure();
  auto refuse = [&](const Twine &why) {
    return fail(RunFailure::Checkpoint, graph->unknownLoc,
                "cannot restore '" + path + "': " + why);
  };
  // A mapped file could change after it is checked.
  auto file = path == "-"
                  ? llvm::MemoryBuffer::getSTDIN()
                  : llvm::MemoryBuffer::getFile(path, /*IsText=*/false,
                                                /*RequiresNullTerminator=*/true,
                                                /*IsVolatile=*/true);
  if (!file)
    return refuse(file.getError().message());

  const StateLayout &layout = *graph->layout;
  llvm::Expected<CheckpointValues> values =
      decodeCheckpoint((*file)->getBuffer(), layout.getSlots());
  if (!values)
    return refuse(toString(values.takeError()));
  if (failed(allocateState()))
    return failure();
  if (state) {
    layout.leaveGpu(state->data());
    layout.write(state->data(), *values);
  }
  return success();
}
