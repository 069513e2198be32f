//===- Parts.cpp - Feeds of which windows read only parts -----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Parts.h"

#include "Common/Bindings.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::weft;
using llvm::createStringError;
using llvm::Error;
using llvm::Expected;

/// Leaves `number` alone if there is no text.
static bool readNumber(StringRef text, int64_t &number) {
  text = text.trim();
  return text.empty() || (!text.getAsInteger(10, number) && number >= 0);
}

Expected<TensorBox> weft::parseFrame(StringRef text) {
  auto readList = [](StringRef list, SmallVectorImpl<int64_t> &numbers) {
    return llvm::all_of(llvm::split(list, ','), [&](StringRef item) {
      return !item.trim().empty() && readNumber(item, numbers.emplace_back());
    });
  };
  auto [origin, whole] = text.split('/');
  TensorBox frame;
  if (!readList(origin, frame.origin) || !readList(whole, frame.shape) ||
      frame.origin.size() != frame.shape.size())
    return createStringError(
        "'" + text +
        "' is no origin with the whole extents, such as 8,16/100,120");
  return frame;
}

Expected<TensorBox> weft::parseWindow(StringRef text, ArrayRef<int64_t> whole) {
  TensorBox box = TensorBox::getWhole(whole);
  SmallVector<StringRef> ranges;
  text.trim().trim("[]").split(ranges, ',');
  for (auto [dim, range] : llvm::enumerate(ranges)) {
    if (dim == whole.size())
      return createStringError("the window '" + text + "' has more than " +
                               Twine(dim) + " dimensions");
    auto [start, end] = range.split(':');
    if (!range.contains(':') || !readNumber(start, box.origin[dim]) ||
        !readNumber(end, box.shape[dim]) || box.shape[dim] < box.origin[dim])
      return createStringError("'" + range +
                               "' is no range, such as 10:20, 10: or :");
    box.shape[dim] -= box.origin[dim];
  }
  return box;
}

static Tensor getBlank(ElementType type, size_t rank) {
  return Tensor::borrow(type, SmallVector<int64_t>(rank, 0), nullptr);
}

Error PartFeeds::add(const Endpoint &node, StringRef name, StringRef text,
                     std::optional<TensorBox> frame, PictureTraits &pictures) {
  ElementType type = *node.element;
  if (text.empty()) {
    sources.push_back(
        {name, type, nullptr, getBlank(type, frame->shape.size()), *frame});
    return Error::success();
  }
  std::unique_ptr<ArrayReader> file;
  if (!frame && !isLiteral(text))
    if (Error error = ArrayReader::open(text).moveInto(file))
      return error;
  // A query may want the value of a small one.
  constexpr double maxEagerElements = 64;
  if (file && llvm::product_of(file->getShape(), 1.0) > maxEagerElements) {
    TensorBox whole = TensorBox::getWhole(file->getShape());
    Tensor blank = getBlank(file->getElementType(), whole.shape.size());
    sources.push_back({name, type, std::move(file), std::move(blank), whole});
    return Error::success();
  }

  // A part's extents are not those of its node.
  Endpoint reader = node;
  SmallVector<int64_t> anyShape;
  if (frame) {
    for (int64_t extent : frame->shape)
      anyShape.push_back(extent <= 4 ? extent : ShapedType::kDynamic);
    reader.shape = anyShape;
  }
  Expected<Tensor> value = readValue(text, reader, &pictures);
  if (!value)
    return value.takeError();
  TensorBox place = frame.value_or(TensorBox::getWhole(value->getShape()));
  sources.push_back({name, type, nullptr, std::move(*value), place});
  return Error::success();
}

SmallVector<Feed> PartFeeds::describe() const {
  SmallVector<Feed> feeds;
  for (const Source &source : sources)
    feeds.push_back(
        {source.name, &source.value, source.frame.origin, source.frame.shape});
  return feeds;
}

std::pair<double, size_t> PartFeeds::countBytes(const Needs &needs) const {
  SmallVector<double> sizes;
  for (auto [source, part] : llvm::zip_equal(sources, needs.parts)) {
    ElementType stored = source.value.getElementType();
    unsigned width = stored.getBytes() +
                     (stored == source.type ? 0 : source.type.getBytes());
    sizes.push_back(source.file ? llvm::product_of(part.shape, double(width))
                                : 0);
  }
  return {llvm::sum_of(sizes), llvm::max_element(sizes) - sizes.begin()};
}

Expected<SmallVector<Feed>> PartFeeds::read(const Needs &needs) {
  for (auto [source, part] : llvm::zip_equal(sources, needs.parts)) {
    if (!source.file)
      continue;
    if (Error error = source.file->read(part).moveInto(source.value))
      return error;
    source.frame.origin = part.origin;
  }
  return describe();
}

void PartFeeds::release() {
  for (Source &source : sources) {
    if (!source.file)
      continue;
    source.value =
        getBlank(source.value.getElementType(), source.frame.shape.size());
    source.file->release();
  }
}
