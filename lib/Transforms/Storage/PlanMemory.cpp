//===- PlanMemory.cpp - One arena for an entry ----------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/Storage/Passes.h"

#include "Transforms/Utils/Storage.h"

#include <map>

namespace mlir::weft {
#define GEN_PASS_DEF_PLANMEMORYPASS
#include "Transforms/Storage/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

/// A larger buffer would leave a large hole, and is better named by itself if
/// memory runs out.
constexpr double maxPlannedBytes = 64 << 20;

namespace {
/// Hands out ranges of bytes, each from the smallest hole that fits it.
class Arena {
public:
  int64_t take(int64_t bytes);
  void release(int64_t offset, int64_t bytes);
  int64_t getSize() const { return size; }

private:
  /// The end of each by its start. No two touch.
  std::map<int64_t, int64_t> holes;
  int64_t size = 0;
};

struct Buffer {
  nest::AllocOp alloc;
  int64_t bytes, offset = 0;
};
} // namespace

int64_t Arena::take(int64_t bytes) {
  int64_t offset = size, least = INT64_MAX;
  for (auto [start, end] : holes) {
    // The last hole can grow.
    int64_t room =
        end - start < bytes && end == size ? INT64_MAX - 1 : end - start;
    if (room >= bytes && room < least)
      std::tie(offset, least) = std::pair(start, room);
  }
  if (auto hole = holes.extract(offset); hole && hole.mapped() > offset + bytes)
    holes[offset + bytes] = hole.mapped();
  size = std::max(size, offset + bytes);
  return offset;
}

void Arena::release(int64_t offset, int64_t bytes) {
  int64_t end = offset + bytes;
  if (auto after = holes.extract(end))
    end = after.mapped();
  auto next = holes.lower_bound(offset);
  if (next != holes.begin() && std::prev(next)->second == offset)
    offset = std::prev(next)->first;
  holes[offset] = end;
}

static void planMemory(Block &block) {
  SmallVector<Buffer> buffers;
  DenseMap<Operation *, SmallVector<size_t>> starting, ending;
  for (auto alloc : block.getOps<nest::AllocOp>()) {
    MemRefType type = alloc.getType();
    if (!type.hasStaticShape() || alloc.getMemory() || belongsOnStack(alloc) ||
        alloc->use_empty())
      continue;
    double bytes = getBytes(type.getShape(), type.getElementType());
    if (bytes > maxPlannedBytes)
      continue;
    Lifetime lifetime = findLifetime(alloc);
    starting[lifetime.first].push_back(buffers.size());
    ending[lifetime.last].push_back(buffers.size());
    buffers.push_back(
        {alloc, int64_t(llvm::alignTo(int64_t(bytes), cacheLineBytes))});
  }
  if (buffers.size() < 2)
    return;

  Arena arena;
  for (Operation &op : block) {
    for (size_t number : starting.lookup(&op))
      buffers[number].offset = arena.take(buffers[number].bytes);
    for (size_t number : ending.lookup(&op))
      arena.release(buffers[number].offset, buffers[number].bytes);
  }

  OpBuilder builder(buffers.front().alloc);
  Value whole = nest::AllocOp::create(
      builder, block.getParentOp()->getLoc(),
      MemRefType::get(arena.getSize(), builder.getI8Type()), "arena",
      ValueRange(), nest::MemoryAttr());
  for (const Buffer &buffer : buffers) {
    builder.setInsertionPoint(buffer.alloc);
    replaceByView(builder, buffer.alloc, whole, buffer.offset);
  }
}

namespace {
struct PlanMemoryPass final : weft::impl::PlanMemoryPassBase<PlanMemoryPass> {
  void runOnOperation() override {
    getOperation().walk([](Block *block) { planMemory(*block); });
  }
};
} // namespace
