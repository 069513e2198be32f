//===- LoopNest.cpp - Random loop directives ------------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "LoopNest.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using llvm::formatv;

namespace mlir::weft::fuzz {

using Kind = Loop::Kind;

/// Bounds on the code that one point of a body turns into, for compile time.
constexpr int64_t maxLanes = 32;
constexpr int64_t maxCopies = 6;

LoopNest::LoopNest(const Definition &definition, bool isUpdate, Daring daring)
    : name(definition.name), isUpdate(isUpdate), freedom(definition.freedom),
      isNarrowProduct(definition.isNarrowProduct), daring(daring),
      random(daring.random) {
  for (const std::string &variable : definition.pureVariables)
    loops.push_back({variable});
  for (const Reduction &reduction : definition.reductions) {
    auto extent =
        static_cast<int64_t>(reduction.upper.bits - reduction.lower.bits);
    loops.push_back(
        {reduction.name, /*isReduction=*/true,
         reduction.upper.isConstant() ? std::max<int64_t>(extent, 0) : 0});
  }
}

void LoopNest::add(StringRef keyword, const Twine &arguments) {
  directives.push_back({name, keyword.str(), arguments.str()});
}

std::string LoopNest::makeName(StringRef stem) {
  return stem.take_front().str() + std::to_string(++numNames);
}

std::optional<size_t>
LoopNest::pickLoop(bool prefersInner, function_ref<bool(size_t)> isSuitable) {
  std::vector<size_t> positions;
  for (size_t i = numPinned; i < loops.size(); ++i)
    if (!loops[i].name.empty() &&
        daring.allows(loops[i].kind == Kind::Serial && isSuitable(i)))
      positions.push_back(i);
  if (positions.empty())
    return std::nullopt;
  if (random->percent(45))
    return prefersInner ? positions.back() : positions.front();
  return random->pick(positions);
}

std::string LoopNest::pickTail(const Loop &loop) {
  StringRef tail =
      random->oneOf<StringRef>({"", "", "guard", "shift", "round_up"});
  bool isLegal =
      tail == "shift" ? !isUpdate : tail != "round_up" || !loop.isReduction;
  return !tail.empty() && daring.allows(isLegal) ? " tail " + tail.str() : "";
}

/// Makes `loop` the outer loop of a split, and returns the inner one.
Loop LoopNest::splitOff(Loop &loop, int64_t factor, std::string innerName) {
  loop.maxExtent = llvm::divideCeilSigned(loop.maxExtent, factor);
  return {std::move(innerName), loop.isReduction, factor};
}

void LoopNest::split(size_t position, int64_t factor) {
  Loop &outer = loops[position];
  std::string old = outer.name;
  if (factor == 0)
    factor = random->oneOf({1, 2, 2, 2, 3, 3, 4, 4, 4, 5, 7, 8, 16});
  size_t reuse = random->below(4);
  outer.name = reuse == 0 ? old : makeName(old);
  Loop inner = splitOff(outer, factor, reuse == 1 ? old : makeName(old));
  add("split", formatv("{0} into {1}, {2} by {3}{4}", old, outer.name,
                       inner.name, factor, pickTail(outer)));
  loops.insert(loops.begin() + static_cast<ptrdiff_t>(position) + 1, inner);
}

/// Whether a directive can take the loop after `position` along with it.
static bool hasPlainSuccessor(ArrayRef<Loop> loops, size_t position) {
  return position + 1 < loops.size() && !loops[position + 1].name.empty() &&
         loops[position + 1].kind == Kind::Serial;
}

void LoopNest::tile() {
  std::optional<size_t> position =
      pickLoop(/*prefersInner=*/true, [&](size_t i) {
        return !loops[i].isReduction || freedom == Freedom::Commutative;
      });
  if (position && *position > numPinned && *position + 1 == loops.size())
    --*position;
  if (!position || loops[*position].name.empty() ||
      loops[*position].kind != Kind::Serial ||
      !hasPlainSuccessor(loops, *position))
    return;
  Loop &y = loops[*position], &x = loops[*position + 1];
  std::string old = y.name + ", " + x.name;
  std::vector<Loop> inner;
  for (Loop *loop : {&y, &x}) {
    loop->name = makeName(loop->name);
    int64_t factor = random->oneOf({2, 2, 3, 4, 4, 8});
    inner.push_back(splitOff(*loop, factor, makeName(loop->name)));
  }
  add("tile", formatv("{0} into {1}, {2}, {3}, {4} by {5}, {6}{7}", old, y.name,
                      x.name, inner[0].name, inner[1].name, inner[0].maxExtent,
                      inner[1].maxExtent, pickTail(y.isReduction ? y : x)));
  loops.insert(loops.begin() + static_cast<ptrdiff_t>(*position) + 2,
               inner.begin(), inner.end());
}

void LoopNest::fuse() {
  std::optional<size_t> position = pickLoop(
      /*prefersInner=*/false,
      [&](size_t i) { return hasPlainSuccessor(loops, i); });
  if (!position || !hasPlainSuccessor(loops, *position))
    return;
  Loop &outer = loops[*position], &inner = loops[*position + 1];
  Loop fused = {makeName("t"), outer.isReduction || inner.isReduction,
                outer.maxExtent * inner.maxExtent};
  add("fuse", outer.name + ", " + inner.name + " into " + fused.name);
  outer = fused;
  loops.erase(loops.begin() + static_cast<ptrdiff_t>(*position) + 1);
}

void LoopNest::reorder() {
  std::vector<size_t> positions;
  for (size_t i = numPinned; i < loops.size(); ++i)
    if (!loops[i].name.empty() && random->percent(80))
      positions.push_back(i);
  if (positions.size() < 2)
    return;
  std::vector<size_t> order = positions;
  random->shuffle(order);
  std::vector<Loop> result = loops;
  std::vector<std::string> names;
  for (auto [to, from] : llvm::zip_equal(positions, order)) {
    result[to] = loops[from];
    names.push_back(loops[from].name);
  }

  auto getReductionOrder = [](ArrayRef<Loop> nest) {
    std::vector<std::string> reductions;
    for (const Loop &loop : nest)
      if (loop.isReduction)
        reductions.push_back(loop.name);
    return reductions;
  };
  auto isParallel = [](const Loop &loop) {
    return loop.kind == Kind::Parallel;
  };
  auto firstVector = llvm::find_if(
      result, [](const Loop &loop) { return loop.kind == Kind::Vector; });
  if (!daring.allows(std::none_of(firstVector, result.end(), isParallel) &&
                     (freedom == Freedom::Commutative ||
                      getReductionOrder(result) == getReductionOrder(loops))))
    return;
  add("reorder", llvm::join(names, ", "));
  loops = result;
}

static int64_t multiplyExtents(ArrayRef<Loop> loops, Kind kind) {
  int64_t product = 1;
  for (const Loop &loop : loops)
    if (loop.kind == kind)
      product *= std::max<int64_t>(loop.maxExtent, 1);
  return product;
}

bool hasKind(ArrayRef<Loop> loops, Kind kind) {
  return llvm::any_of(loops,
                      [&](const Loop &loop) { return loop.kind == kind; });
}

void LoopNest::prepareToBeConcurrent(const Loop &loop) {
  if (loop.isReduction && canRace() && !isAtomic && !daring.allows(false)) {
    add("atomic");
    isAtomic = true;
  }
}

void LoopNest::mark(Kind kind, ArrayRef<Loop> enclosing) {
  std::optional<size_t> position =
      pickLoop(kind != Kind::Parallel, [&](size_t i) {
        if (kind == Kind::Unrolled)
          return true;
        if (!mayBeConcurrent(loops[i]))
          return false;
        ArrayRef<Loop> inside = ArrayRef(loops).drop_front(i);
        if (kind == Kind::Vector)
          return !hasKind(inside, Kind::Parallel) &&
                 llvm::none_of(inside, std::mem_fn(&Loop::isOnGpu));
        return !hasKind(enclosing, Kind::Blocks) &&
               !hasKind(loops, Kind::Blocks) &&
               !hasKind(enclosing, Kind::Vector) &&
               !hasKind(ArrayRef(loops).take_front(i), Kind::Vector);
      });
  if (!position)
    return;

  Loop &loop = loops[*position];
  int64_t budget =
      (kind == Kind::Unrolled ? maxCopies : maxLanes) /
      (multiplyExtents(enclosing, kind) * multiplyExtents(loops, kind));
  bool isWhole = kind == Kind::Parallel
                     ? random->percent(65)
                     : daring.allows(loop.maxExtent > 0) &&
                           loop.maxExtent <= budget && random->percent(75);
  int64_t factor = kind == Kind::Vector
                       ? random->oneOf({2, 3, 4, 4, 4, 5, 8, 8, 16})
                       : random->oneOf({2, 2, 3, 4});
  if (!isWhole && factor > budget)
    return;

  if (kind != Kind::Unrolled)
    prepareToBeConcurrent(loop);

  const char *keyword = kind == Kind::Parallel ? "parallel"
                        : kind == Kind::Vector ? "vectorize"
                                               : "unroll";
  if (isWhole) {
    add(keyword, loop.name);
    loop.kind = kind;
    return;
  }
  bool isNative = kind == Kind::Vector && factor == 16 && random->percent(50);
  add(keyword, loop.name + " by " +
                   (isNative ? "native" : std::to_string(factor)) +
                   pickTail(loop));
  Loop inner = splitOff(loop, factor, "");
  (kind == Kind::Parallel ? loop : inner).kind = kind;
  loops.insert(loops.begin() + static_cast<ptrdiff_t>(*position) + 1, inner);
}

void LoopNest::reshape(int steps) {
  for (; steps > 0; --steps) {
    size_t choice = random->below(10);
    if (choice < 4) {
      if (auto position =
              pickLoop(random->percent(50), [](size_t) { return true; }))
        split(*position);
    } else if (choice < 6) {
      tile();
    } else if (choice < 8) {
      reorder();
    } else {
      fuse();
    }
  }
}

void LoopNest::generate(ArrayRef<Loop> enclosing, size_t pinned) {
  numPinned = pinned;
  for (auto [position, loop] : llvm::enumerate(loops))
    if (loop.isOnGpu())
      numPinned = std::max(numPinned, position + 1);
  reshape(random->oneOf({0, 0, 0, 1, 1, 1, 2, 2, 3, 4}));
  if (random->percent(42))
    mark(Kind::Vector, enclosing);
  if (random->percent(8))
    mark(Kind::Vector, enclosing);
  if (random->percent(14))
    mark(Kind::Unrolled, enclosing);
  if (random->percent(18))
    mark(Kind::Parallel, enclosing);
  if (random->percent(10))
    reorder();
}

} // namespace mlir::weft::fuzz
