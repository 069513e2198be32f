//===- Checkpoint.cpp - The values of variables in a file -----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "IO/Checkpoint.h"
#include "Safetensors.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CRC.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

using namespace mlir;
using namespace mlir::weft;
using llvm::createStringError;
using llvm::Error;
using llvm::Expected;

constexpr const char *versionKey = "weft.format";
constexpr const char *version = "1";
/// Followed by a variable's key. The text is a checksum, or `uninitialized`.
constexpr const char *statusPrefix = "weft.variable:";
constexpr const char *uninitialized = "uninitialized";

/// The name under which a variable is stored. No two have the same.
static std::string getKey(StringRef name) {
  constexpr const char *escape = "__hex__";
  if (!llvm::json::isUTF8(name) || name == Safetensors::metadataKey ||
      name.starts_with(escape))
    return escape + llvm::toHex(name, /*LowerCase=*/true);
  return name.str();
}

static std::string getChecksum(StringRef bytes) {
  return "crc32:" +
         llvm::utohexstr(llvm::crc32(llvm::arrayRefFromStringRef(bytes)),
                         /*LowerCase=*/true, /*Width=*/8);
}

void weft::encodeCheckpoint(ArrayRef<CheckpointSlot> slots,
                            const CheckpointValues &values, raw_ostream &os) {
  Safetensors file;
  file.metadata[versionKey] = version;
  for (auto [slot, value] : llvm::zip_equal(slots, values)) {
    std::string key = getKey(slot.name);
    file.metadata[statusPrefix + key] =
        value ? getChecksum(*value) : uninitialized;
    if (value)
      file.tensors.emplace(
          key,
          Safetensors::Entry{slot.type, llvm::to_vector(slot.shape), *value});
  }
  encodeSafetensors(file, os);
}

template <typename T>
static std::optional<T> take(std::map<std::string, T> &map,
                             const std::string &key) {
  auto node = map.extract(key);
  return node ? std::optional(std::move(node.mapped())) : std::nullopt;
}

/// Returns a slot's value, and removes all that `file` says about it.
static Expected<std::optional<StringRef>>
takeValue(Safetensors &file, const CheckpointSlot &slot, bool isOurs) {
  auto refuse = [&](const Twine &why) {
    return createStringError("the variable '" + slot.name + "' " + why);
  };
  std::string key = getKey(slot.name);
  std::optional<Safetensors::Entry> entry = take(file.tensors, key);
  std::optional<std::string> status = take(file.metadata, statusPrefix + key);
  if (!entry) {
    if (status ? *status == uninitialized : slot.isOptional)
      return std::nullopt;
    return refuse("is missing");
  }
  if (entry->type != slot.type)
    return refuse("has the type " + entry->type.str() + " in the file, but " +
                  slot.type.str() + " in the graph");
  if (ArrayRef(entry->shape) != slot.shape)
    return refuse("has the shape " + formatShape(entry->shape) +
                  " in the file, but " + formatShape(slot.shape) +
                  " in the graph");
  if ((isOurs || status) && status != getChecksum(entry->bytes))
    return refuse("is damaged: its bytes do not match its checksum");
  if (slot.type.isBool() &&
      llvm::any_of(entry->bytes.bytes(), [](uint8_t byte) { return byte > 1; }))
    return refuse("is damaged: a boolean is neither 0 nor 1");
  return entry->bytes;
}

Expected<CheckpointValues>
weft::decodeCheckpoint(StringRef bytes, ArrayRef<CheckpointSlot> slots) {
  Expected<Safetensors> file = decodeSafetensors(bytes);
  if (!file)
    return file.takeError();
  std::optional<std::string> found = take(file->metadata, versionKey);
  if (found && *found != version)
    return createStringError("it has the format version '" + *found +
                             "', but this release reads only version " +
                             version);

  CheckpointValues values(slots.size());
  for (auto [slot, value] : llvm::zip_equal(slots, values))
    if (Error error = takeValue(*file, slot, found.has_value()).moveInto(value))
      return std::move(error);

  auto surplus = [](StringRef key) {
    return createStringError("it has the variable '" + key +
                             "', which the graph lacks");
  };
  if (!file->tensors.empty())
    return surplus(file->tensors.begin()->first);
  for (StringRef key : llvm::make_first_range(file->metadata))
    if (key.consume_front(statusPrefix))
      return surplus(key);
  return values;
}
