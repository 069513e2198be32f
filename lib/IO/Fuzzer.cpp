//===- Fuzzer.cpp - A libFuzzer target for the readers --------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Any bytes must give an error, or else values that survive being written and
// read again. Start from a folder of .npy and safetensors files.
//
//===----------------------------------------------------------------------===//

#include "IO/Checkpoint.h"
#include "Npy.h"
#include "Safetensors.h"

using namespace mlir;
using namespace mlir::weft;

static void require(bool holds) {
  if (!holds)
    llvm::report_fatal_error("a round trip changed the values");
}

static void checkNpy(StringRef bytes) {
  std::optional<Tensor> tensor = llvm::expectedToOptional(decodeNpy(bytes));
  std::string written;
  llvm::raw_string_ostream os(written);
  if (!tensor || llvm::errorToBool(encodeNpy(*tensor, os)))
    return;
  std::optional<Tensor> again = llvm::expectedToOptional(decodeNpy(written));
  require(again && again->getTypeName() == tensor->getTypeName() &&
          again->getBytes() == tensor->getBytes());
}

/// Pretends that the graph has the file's variables, to get past those checks.
static void checkCheckpoint(StringRef bytes) {
  auto file = llvm::expectedToOptional(decodeSafetensors(bytes));
  if (!file)
    return;
  std::vector<CheckpointSlot> slots;
  for (const auto &[name, entry] : file->tensors)
    slots.push_back({name, entry.type, entry.shape});
  auto values = llvm::expectedToOptional(decodeCheckpoint(bytes, slots));
  if (!values)
    return;
  std::string written;
  llvm::raw_string_ostream os(written);
  encodeCheckpoint(slots, *values, os);
  require(llvm::expectedToOptional(decodeCheckpoint(written, slots)) == values);
}

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer chooses the name.
extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  StringRef bytes(data, size);
  (bytes.starts_with(npyMagic) ? checkNpy : checkCheckpoint)(bytes);
  return 0;
}
