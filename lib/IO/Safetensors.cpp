//===- Safetensors.cpp - The safetensors format ---------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A file is the header's length in 8 bytes, the header, and the tensors' bytes
// with nothing between them. All is little-endian. The header is JSON:
//
//   {"__metadata__": {"key": "text"},
//    "w": {"dtype": "F32", "shape": [2, 3], "data_offsets": [0, 24]}}
//
//===----------------------------------------------------------------------===//

#include "Safetensors.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/EndianStream.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

using namespace mlir;
using namespace mlir::weft;
using llvm::createStringError;
using llvm::Error;
using llvm::Expected;
using llvm::formatv;
using Kind = ElementType::Kind;
namespace json = llvm::json;

static_assert(llvm::endianness::native == llvm::endianness::little,
              "elements are not swapped");

constexpr size_t lengthBytes = 8;
/// The limit of the reference implementation.
constexpr uint64_t maxHeaderBytes = 100'000'000;
/// A header needs 3. The rest is for fields that others may add.
constexpr size_t maxDepth = 16;

/// Spells a type as in a header.
static std::string getCode(ElementType type) {
  if (type.isBool())
    return "BOOL";
  std::string code = StringRef(type.str()).upper();
  return type.getKind() == Kind::Unsigned ? code.erase(1, 1) : code;
}

static std::optional<ElementType> parseCode(StringRef code) {
  for (Kind kind :
       {Kind::Bool, Kind::Signed, Kind::Unsigned, Kind::Float, Kind::BFloat})
    for (unsigned bytes : {1, 2, 4, 8})
      if (auto type = ElementType::get(kind, bytes);
          type && getCode(*type) == code)
        return type;
  return std::nullopt;
}

//===----------------------------------------------------------------------===//
// Reading
//===----------------------------------------------------------------------===//

static Error damagedHeader(const Twine &why) {
  return createStringError("its header is damaged: " + why);
}

/// Removes the JSON string at the front of `text`, and returns it with quotes.
static StringRef takeString(StringRef &text) {
  size_t end = 1;
  while (end < text.size() && text[end] != '"')
    end += text[end] == '\\' ? 2 : 1;
  StringRef string = text.take_front(end + 1);
  text = text.substr(string.size());
  return string;
}

/// Finds what `json::parse` would not: it recurses without a limit, and keeps
/// the last of two equal keys. Any other mistake is left to it.
static Error checkNestingAndKeys(StringRef text) {
  SmallVector<llvm::StringSet<>, 4> open;
  while (!(text = text.substr(text.find_first_of("\"[]{}"))).empty()) {
    if (text.consume_front("[") || text.consume_front("{")) {
      if (open.size() == maxDepth)
        return damagedHeader("it is nested too deeply");
      open.emplace_back();
    } else if (text.consume_front("]") || text.consume_front("}")) {
      open.pop_back_n(open.empty() ? 0 : 1);
    } else if (StringRef string = takeString(text);
               !open.empty() && text.ltrim().starts_with(":")) {
      auto key = llvm::expectedToOptional(json::parse<std::string>(string));
      if (key && !open.back().insert(*key).second)
        return damagedHeader("it lists '" + *key + "' twice");
    }
  }
  return Error::success();
}

/// Removes the length and the header from the front of `bytes`.
static Expected<json::Value> takeHeader(StringRef &bytes) {
  if (bytes.empty())
    return createStringError("it is empty");
  if (bytes.size() <= lengthBytes)
    return createStringError("it is truncated, or is not a safetensors file");
  uint64_t length = llvm::support::endian::read64le(bytes.data());
  bytes = bytes.drop_front(lengthBytes);
  if (length > maxHeaderBytes || !bytes.ltrim().starts_with("{"))
    return createStringError("it is not a safetensors file");
  if (length > bytes.size())
    return createStringError("it is truncated inside its header");

  StringRef text = bytes.take_front(length);
  bytes = bytes.drop_front(length);
  if (Error error = checkNestingAndKeys(text))
    return std::move(error);
  Expected<json::Value> header = json::parse(text);
  if (!header)
    return damagedHeader(toString(header.takeError()));
  return header;
}

static Expected<Safetensors::Entry>
readEntry(StringRef name, const json::Value &value, StringRef data) {
  std::string code;
  std::vector<int64_t> shape, offsets;
  json::Path::Root root;
  json::ObjectMapper fields(value, root);
  if (!fields || !fields.map("dtype", code) || !fields.map("shape", shape) ||
      !fields.map("data_offsets", offsets) || offsets.size() != 2 ||
      offsets[0] < 0 || offsets[1] < offsets[0])
    return damagedHeader("'" + name + "' lacks a valid type, shape or offsets");
  std::optional<ElementType> type = parseCode(code);
  if (!type)
    return createStringError("'" + name + "' has the unsupported type '" +
                             code + "'");
  if (Tensor::countBytes(*type, shape) != offsets[1] - offsets[0])
    return damagedHeader(
        formatv("the {0} bytes of '{1}' do not fit its type {2} and shape {3}",
                offsets[1] - offsets[0], name, code, formatShape(shape)));
  if (static_cast<size_t>(offsets[1]) > data.size())
    return createStringError(
        formatv("it is truncated: '{0}' ends at byte {1} of the data, which "
                "has only {2}",
                name, offsets[1], data.size()));
  return Safetensors::Entry{*type, llvm::to_vector(shape),
                            data.slice(offsets[0], offsets[1])};
}

/// Each byte of `data` must belong to one tensor.
static Error checkCoverage(const Safetensors &file, StringRef data) {
  std::vector<std::tuple<const char *, const char *, StringRef>> spans;
  for (const auto &[name, entry] : file.tensors)
    spans.emplace_back(entry.bytes.begin(), entry.bytes.end(), name);
  llvm::sort(spans);

  const char *covered = data.begin();
  StringRef previous;
  for (auto [begin, end, name] : spans) {
    if (begin < covered)
      return damagedHeader("'" + name + "' overlaps '" + previous + "'");
    if (begin > covered)
      return damagedHeader("it leaves a hole before '" + name + "'");
    covered = end;
    previous = name;
  }
  if (covered != data.end())
    return createStringError("it has surplus bytes at its end");
  return Error::success();
}

Expected<Safetensors> weft::decodeSafetensors(StringRef bytes) {
  Expected<json::Value> header = takeHeader(bytes);
  if (!header)
    return header.takeError();

  Safetensors file;
  for (const auto *field : json::sortedElements(*header->getAsObject())) {
    const auto &[name, value] = *field;
    if (StringRef(name) == Safetensors::metadataKey) {
      json::Path::Root root;
      if (!value.getAsNull() && !fromJSON(value, file.metadata, root))
        return damagedHeader("its metadata holds more than strings");
      continue;
    }
    Expected<Safetensors::Entry> entry = readEntry(name, value, bytes);
    if (!entry)
      return entry.takeError();
    file.tensors.emplace(name.str(), std::move(*entry));
  }
  if (Error error = checkCoverage(file, bytes))
    return std::move(error);
  return file;
}

//===----------------------------------------------------------------------===//
// Writing
//===----------------------------------------------------------------------===//

void weft::encodeSafetensors(const Safetensors &file, raw_ostream &os) {
  // With the widest elements first, all are aligned.
  auto tensors = llvm::to_vector(llvm::make_pointer_range(file.tensors));
  llvm::sort(tensors, [](const auto *lhs, const auto *rhs) {
    return std::pair(rhs->second.type.getBytes(), StringRef(lhs->first)) <
           std::pair(lhs->second.type.getBytes(), StringRef(rhs->first));
  });

  json::Object metadata;
  for (const auto &[key, text] : file.metadata)
    metadata[key] = text;
  json::Object header{{Safetensors::metadataKey, std::move(metadata)}};
  size_t offset = 0;
  for (const auto &[name, entry] : llvm::make_pointee_range(tensors)) {
    size_t begin = std::exchange(offset, offset + entry.bytes.size());
    header[name] = json::Object{{"dtype", getCode(entry.type)},
                                {"shape", json::Array(entry.shape)},
                                {"data_offsets", {begin, offset}}};
  }
  std::string text = formatv("{0}", json::Value(std::move(header)));
  text.resize(llvm::alignTo(text.size(), sizeof(uint64_t)), ' ');

  llvm::support::endian::write<uint64_t>(os, text.size(),
                                         llvm::endianness::little);
  os << text;
  for (const auto *tensor : tensors)
    os << tensor->second.bytes;
}
