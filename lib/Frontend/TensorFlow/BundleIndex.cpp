//===- BundleIndex.cpp - The index of TensorFlow's checkpoints ------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "BundleIndex.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/DataExtractor.h"
#include "llvm/Support/Endian.h"

#include <array>

using namespace mlir;
using namespace mlir::weft;
using llvm::createStringError;
using llvm::DataExtractor;
using llvm::Error;
using llvm::Expected;
namespace endian = llvm::support::endian;

bool tensorflow::hasChecksum(StringRef bytes, uint32_t checksum) {
  // `tables[k][b]` is the remainder of the byte `b`, followed by `k` zeros.
  static const auto tables = [] {
    std::array<std::array<uint32_t, 256>, 8> all{};
    for (auto [zeros, table] : llvm::enumerate(all))
      for (auto [byte, remainder] : llvm::enumerate(table)) {
        remainder = zeros ? all[zeros - 1][byte] : byte;
        for (int bit = 0; bit < 8; ++bit)
          remainder = (remainder >> 1) ^ (remainder & 1 ? 0x82F63B78 : 0);
      }
    return all;
  }();

  uint32_t sum = UINT32_MAX;
  const uint8_t *next = bytes.bytes_begin(), *end = bytes.bytes_end();
  for (; end - next >= 8; next += 8) {
    uint64_t word = endian::read64le(next) ^ sum;
    auto part = [&](int k) { return tables[7 - k][uint8_t(word >> (8 * k))]; };
    sum = part(0) ^ part(1) ^ part(2) ^ part(3) ^ part(4) ^ part(5) ^ part(6) ^
          part(7);
  }
  for (; next != end; ++next)
    sum = (sum >> 8) ^ tables[0][uint8_t(sum ^ *next)];
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
  // No mutation would get past this.
  if (checksum != 0)
    return true;
#endif
  return llvm::rotr(~sum, 15) + 0xA282EAD8 == checksum;
}

//===----------------------------------------------------------------------===//
// Tables
//===----------------------------------------------------------------------===//

static Error malformed() { return createStringError("it is malformed"); }

static DataExtractor getReader(StringRef bytes) {
  return {bytes, /*IsLittleEndian=*/true, /*AddressSize=*/8};
}

/// A handle holds the offset and the size of a block. A byte for the kind of
/// compression and a checksum follow the block.
static Expected<StringRef> findBlock(StringRef file, StringRef handle) {
  DataExtractor::Cursor field(0);
  DataExtractor::Cursor cursor(getReader(handle).getULEB128(field));
  uint64_t size = getReader(handle).getULEB128(field);
  StringRef block = getReader(file).getBytes(cursor, size);
  uint8_t compression = getReader(file).getU8(cursor);
  uint32_t checksum = getReader(file).getU32(cursor);
  if (errorToBool(joinErrors(field.takeError(), cursor.takeError())))
    return malformed();
  if (!tensorflow::hasChecksum({block.data(), block.size() + 1}, checksum))
    return createStringError("it is damaged: a checksum does not match");
  if (compression != 0)
    return createStringError("it is compressed, which is not supported");
  return block;
}

/// Each key starts with a part of the one before. The block ends with a list of
/// 32-bit offsets, which only a search needs, and with their number.
static Error visitBlock(StringRef block,
                        function_ref<Error(StringRef, StringRef)> visit) {
  if (block.size() < 4)
    return malformed();
  uint64_t trailer = 4 * (uint64_t(endian::read32le(block.end() - 4)) + 1);
  if (trailer > block.size())
    return malformed();
  DataExtractor reader = getReader(block.drop_back(trailer));
  // TensorFlow shares a prefix among at most 16 keys.
  uint64_t keyBudget = 64 * block.size();
  std::string key;
  for (uint64_t offset = 0; offset < reader.size();) {
    DataExtractor::Cursor cursor(offset);
    uint64_t shared = reader.getULEB128(cursor);
    uint64_t own = reader.getULEB128(cursor);
    uint64_t valueSize = reader.getULEB128(cursor);
    StringRef suffix = reader.getBytes(cursor, own);
    StringRef value = reader.getBytes(cursor, valueSize);
    if (errorToBool(cursor.takeError()) ||
        shared > std::min<uint64_t>(key.size(), keyBudget))
      return malformed();
    keyBudget -= shared;
    key.replace(shared, key.size(), suffix);
    if (Error error = visit(key, value))
      return error;
    offset = cursor.tell();
  }
  return Error::success();
}

Expected<llvm::StringMap<StringRef>>
tensorflow::readBundleIndex(StringRef file) {
  // The footer has the handles of two blocks, of which the second lists those
  // with the entries.
  constexpr size_t footerBytes = 48;
  if (file.size() < footerBytes ||
      endian::read64le(file.end() - 8) != 0xDB4775248B80FB57)
    return createStringError("it is truncated, or is no checkpoint's index");
  StringRef footer = file.take_back(footerBytes);
  uint64_t offset = 0;
  getReader(footer).getULEB128(&offset);
  getReader(footer).getULEB128(&offset);
  Expected<StringRef> list = findBlock(file, footer.substr(offset));
  if (!list)
    return list.takeError();

  llvm::StringMap<StringRef> entries;
  const char *unread = file.begin();
  if (Error error =
          visitBlock(*list, [&](StringRef, StringRef handle) -> Error {
            Expected<StringRef> block = findBlock(file, handle);
            if (!block)
              return block.takeError();
            if (block->begin() < std::exchange(unread, block->end()))
              return malformed();
            return visitBlock(*block, [&](StringRef key, StringRef value) {
              entries[key] = value;
              return Error::success();
            });
          }))
    return std::move(error);
  return std::move(entries);
}

//===----------------------------------------------------------------------===//
// Keys, in the code that TensorFlow calls "ordered"
//===----------------------------------------------------------------------===//

static void appendBigEndian(std::string &key, uint64_t value, unsigned bytes) {
  for (unsigned byte : llvm::reverse(llvm::seq(bytes)))
    key += char(value >> (8 * byte));
}

static void appendUnsigned(std::string &key, uint64_t value) {
  unsigned bytes = llvm::divideCeil(llvm::bit_width(value), 8);
  key += char(bytes);
  appendBigEndian(key, value, bytes);
}

/// The number of bytes is that of the leading bits that are flipped.
static void appendSigned(std::string &key, int64_t value) {
  unsigned bytes =
      llvm::bit_width(uint64_t(value < 0 ? ~value : value)) / 7 + 1;
  uint64_t flipped = llvm::maskTrailingOnes<uint64_t>(bytes) << (7 * bytes);
  appendBigEndian(key, uint64_t(value) ^ flipped, bytes);
}

std::string
tensorflow::getSliceKey(StringRef name,
                        ArrayRef<std::pair<int64_t, int64_t>> extents) {
  std::string key;
  appendUnsigned(key, 0);
  for (char letter : name) {
    key += letter;
    if (letter == '\x00' || letter == '\xFF')
      key += char(~letter);
  }
  key += {'\x00', '\x01'};
  appendUnsigned(key, extents.size());
  for (auto [start, length] : extents) {
    appendSigned(key, start);
    appendSigned(key, length);
  }
  return key;
}
