//===- Bundle.cpp - TensorFlow's checkpoints ------------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Bundle.h"
#include "BundleIndex.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::weft::tensorflow;
using llvm::Error;
using llvm::Expected;

char MissingError::ID;

static Error cannotRead(StringRef path, const Twine &reason) {
  return llvm::createStringError("cannot read '" + path + "': " + reason);
}

Expected<StringRef> Bundle::open(const std::string &path) {
  std::unique_ptr<llvm::MemoryBuffer> &buffer = buffers[path];
  if (buffer)
    return buffer->getBuffer();
  auto file = files.getBufferForFile(path, /*FileSize=*/-1,
                                     /*RequiresNullTerminator=*/false,
                                     /*IsVolatile=*/false, /*IsText=*/false);
  if (file.getError() == std::errc::no_such_file_or_directory)
    return llvm::make_error<MissingError>("there is no file '" + path + "'");
  if (!file)
    return cannotRead(path, file.getError().message());
  buffer = std::move(*file);
  return buffer->getBuffer();
}

Error Bundle::readIndex() {
  Expected<StringRef> file = open(indexPath);
  if (!file)
    return file.takeError();
  Expected<llvm::StringMap<StringRef>> entries = readBundleIndex(*file);
  if (!entries)
    return cannotRead(indexPath, toString(entries.takeError()));
  proto::BundleHeader header;
  if (!header.ParseFromString(entries->lookup("").str()) ||
      header.num_shards() < 1)
    return cannotRead(indexPath, "it has no header");
  if (header.is_big_endian())
    return cannotRead(indexPath, "it is from a big-endian machine");
  numShards = header.num_shards();
  index = std::move(*entries);
  return Error::success();
}

/// `key` is that of the tensor `name`, or of one of its slices.
Expected<proto::BundleEntry> Bundle::find(StringRef key, StringRef name) {
  auto found = index->find(key);
  if (found == index->end() && key == name)
    return llvm::make_error<MissingError>("'" + indexPath +
                                          "' has no tensor '" + name + "'");
  proto::BundleEntry entry;
  if (found == index->end() || !entry.ParseFromString(found->second.str()))
    return cannotRead(indexPath, "the entry of '" + name + "' is malformed");
  return entry;
}

Expected<StringRef> Bundle::getData(const proto::BundleEntry &entry,
                                    StringRef name, int64_t size) {
  if (entry.size() != size || entry.shard_id() < 0 ||
      entry.shard_id() >= numShards)
    return cannotRead(indexPath, "the entry of '" + name + "' is malformed");
  std::string path = llvm::formatv("{0}.data-{1:d5}-of-{2:d5}", prefix,
                                   entry.shard_id(), numShards);
  Expected<StringRef> shard = open(path);
  if (!shard)
    return shard.takeError();
  StringRef data = shard->substr(entry.offset(), size);
  if (int64_t(data.size()) != size)
    return cannotRead(path, "it is truncated, within or before '" + name + "'");
  if (!hasChecksum(data, entry.crc32c()))
    return cannotRead(path, "it is damaged: the checksum of '" + name +
                                "' does not match");
  return data;
}

//===----------------------------------------------------------------------===//
// Slices
//===----------------------------------------------------------------------===//

/// A start and a length for each dimension.
using Box = SmallVector<std::pair<int64_t, int64_t>>;

/// Spells out the length -1. Fails unless the box lies within `shape`.
static LogicalResult fitInto(Box &box, ArrayRef<int64_t> shape) {
  if (box.size() != shape.size())
    return failure();
  for (auto [side, extent] : llvm::zip_equal(box, shape)) {
    auto &[start, length] = side;
    if (length == -1)
      length = extent;
    if (start < 0 || length < 0 || start > extent - length)
      return failure();
  }
  return success();
}

static int64_t countPoints(const Box &box) {
  return ShapedType::getNumElements(
      llvm::to_vector(llvm::make_second_range(box)));
}

/// The numbers in front of the sides repeat the shape.
static FailureOr<Box> parseSlice(StringRef text, ArrayRef<int64_t> shape) {
  Box box(text.empty() ? shape.size() : 0, {0, -1});
  if (!text.empty())
    for (StringRef side : llvm::split(text.rsplit(' ').second, ':')) {
      auto &[start, length] = box.emplace_back(0, -1);
      if (side != "-" && (side.split(',').first.getAsInteger(10, start) ||
                          side.split(',').second.getAsInteger(10, length)))
        return failure();
    }
  if (failed(fitInto(box, shape)))
    return failure();
  return box;
}

static Box intersect(const Box &lhs, const Box &rhs) {
  Box common;
  for (auto [a, b] : llvm::zip_equal(lhs, rhs)) {
    int64_t start = std::max(a.first, b.first);
    int64_t end = std::min(a.first + a.second, b.first + b.second);
    common.emplace_back(start, std::max<int64_t>(end - start, 0));
  }
  return common;
}

/// Copies what two boxes have in common, row by row. Their rank is not 0.
static void copyCommon(const char *source, const Box &from, char *target,
                       const Box &to, int64_t width) {
  Box common = intersect(from, to);
  int64_t rowLength = common.back().second;
  for (int64_t first = 0, end = countPoints(common); first < end;
       first += rowLength) {
    auto findOffset = [&](const Box &box) {
      int64_t rest = first, offset = 0, stride = width;
      for (auto [part, whole] :
           llvm::zip_equal(llvm::reverse(common), llvm::reverse(box))) {
        offset += (part.first + rest % part.second - whole.first) * stride;
        rest /= part.second;
        stride *= whole.second;
      }
      return offset;
    };
    std::memcpy(target + findOffset(to), source + findOffset(from),
                rowLength * width);
  }
}

Expected<std::string> Bundle::read(StringRef key, StringRef slice,
                                   RankedTensorType type) {
  if (Error error = index ? Error::success() : readIndex())
    return std::move(error);
  Expected<proto::BundleEntry> whole = find(key, key);
  if (!whole)
    return whole.takeError();
  auto refuse = [&](const Twine &reason) {
    return cannotRead(indexPath, "its tensor '" + key + "' " + reason);
  };
  auto shape = convertShape(whole->shape());
  if (!shape || failed(checkShape(*shape, /*emitError=*/nullptr)))
    return refuse("has no valid shape");
  if (convertType(whole->dtype(), type.getContext()) != type.getElementType())
    return refuse("has the type " + getTypeName(whole->dtype()) +
                  ", and its variable has another");
  FailureOr<Box> wanted = parseSlice(slice, *shape);
  if (failed(wanted) ||
      !llvm::equal(llvm::make_second_range(*wanted), type.getShape()))
    return refuse("has the shape " + formatShape(*shape) +
                  ", which does not fit its variable's, " +
                  formatShape(type.getShape()));

  // Nothing is allocated before the files have shown that they hold as much.
  int64_t width = llvm::divideCeilSigned(type.getElementTypeBitWidth(), 8);
  SmallVector<std::pair<Box, StringRef>> pieces;
  int64_t missing = type.getNumElements();
  for (int i : llvm::seq(std::max(whole->slices_size(), 1))) {
    bool isWhole = whole->slices().empty();
    Box listed(isWhole ? shape->size() : 0, {0, -1});
    if (!isWhole)
      for (const auto &side : whole->slices(i).extent())
        listed.emplace_back(side.start(),
                            side.has_length() ? side.length() : -1);
    Box box = listed;
    if (failed(fitInto(box, *shape)))
      return refuse("has a slice outside its shape");
    Box common = intersect(box, *wanted);
    if (countPoints(common) == 0)
      continue;
    if (llvm::any_of(pieces, [&](const auto &piece) {
          return countPoints(intersect(piece.first, common)) != 0;
        }))
      return refuse("has slices that overlap");
    Expected<proto::BundleEntry> entry =
        find(isWhole ? key.str() : getSliceKey(key, listed), key);
    if (!entry)
      return entry.takeError();
    Expected<StringRef> data = getData(*entry, key, countPoints(box) * width);
    if (!data)
      return data.takeError();
    pieces.emplace_back(box, *data);
    missing -= countPoints(common);
  }
  if (missing != 0)
    return refuse("lacks a slice");

  std::string bytes(type.getNumElements() * width, 0);
  for (const auto &[box, data] : pieces)
    if (box == *wanted)
      llvm::copy(data, bytes.data());
    else
      copyCommon(data.data(), box, bytes.data(), *wanted, width);
  if (type.getElementType().isInteger(1))
    for (char &byte : bytes)
      byte = char(byte != 0);
  return bytes;
}
