//===- RunInWindows.cpp - Results from random windows ---------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Subject.h"

namespace mlir::weft::fuzz {

using Boxes = SmallVector<std::optional<TensorBox>>;

/// Cuts each box in two, of which either may be empty.
static std::array<Boxes, 2> split(Random &random, const Boxes &boxes) {
  std::array<Boxes, 2> halves = {boxes, boxes};
  for (auto [first, second] : llvm::zip_equal(halves[0], halves[1])) {
    if (first->shape.empty())
      continue;
    size_t dim = random.below(first->shape.size());
    first->shape[dim] = random.between(0, first->shape[dim]);
    second->origin[dim] += first->shape[dim];
    second->shape[dim] -= first->shape[dim];
  }
  return halves;
}

static FailureOr<Fetched> runOn(Session &session, ArrayRef<Feed> feeds,
                                ArrayRef<TensorBox> boxes,
                                ArrayRef<StringRef> fetches, Windows windows) {
  std::deque<Tensor> values;
  SmallVector<Feed> parts;
  for (auto [feed, box] : llvm::zip_equal(feeds, boxes)) {
    values.push_back(
        llvm::cantFail(crop(const_cast<Tensor &>(*feed.value), box)));
    parts.push_back(
        {feed.node, &values.back(), box.origin, feed.value->getShape()});
  }
  return session.run(parts, fetches, {}, {}, windows);
}

/// Whether a run is refused if a feed lacks the last row of what it needs.
static bool refusesLess(Session &session, ArrayRef<Feed> feeds,
                        SmallVector<TensorBox> boxes,
                        ArrayRef<StringRef> fetches, Windows windows,
                        Random &random) {
  TensorBox &box = random.pick(boxes);
  if (box.shape.empty() || llvm::is_contained(box.shape, 0))
    return true;
  --random.pick(box.shape);
  ScopedDiagnosticHandler silence(session.getGraph().getLoc().getContext(),
                                  [](Diagnostic &) { return success(); });
  return failed(runOn(session, feeds, boxes, fetches, windows)) &&
         session.getLastStatus() == Status::OutOfBounds;
}

FailureOr<Fetched> runInWindows(Session &session, ArrayRef<Feed> feeds,
                                ArrayRef<StringRef> fetches, Random &random,
                                std::string &fault) {
  Boxes wholes(fetches.size());
  std::optional<Needs> all = session.query(feeds, fetches, wholes);
  if (!all)
    return failure();
  for (auto [box, shape] : llvm::zip_equal(wholes, all->shapes))
    box = TensorBox::getWhole(shape);
  std::vector<Boxes> pieces = {wholes};
  for (int64_t cuts = random.between(1, 4); cuts > 0; --cuts) {
    Boxes &piece = random.pick(pieces);
    auto [first, second] = split(random, piece);
    piece = first;
    pieces.push_back(second);
  }

  Fetched results(fetches.size());
  for (const Boxes &windows : pieces) {
    std::optional<Needs> needs = session.query(feeds, fetches, windows);
    if (!needs)
      return failure();
    std::optional<Fetched> parts =
        runOn(session, feeds, needs->parts, fetches, windows);
    if (!parts)
      return failure();
    for (auto [result, part, window, shape] :
         llvm::zip_equal(results, *parts, windows, all->shapes)) {
      if (!result)
        result =
            llvm::cantFail(Tensor::allocate(part->getElementType(), shape));
      paste(*part, *result, window->origin);
    }
    if (!feeds.empty() &&
        !refusesLess(session, feeds, needs->parts, fetches, windows, random)) {
      fault = "internal error: too small a part is not refused";
      return failure();
    }
  }
  return results;
}

} // namespace mlir::weft::fuzz
