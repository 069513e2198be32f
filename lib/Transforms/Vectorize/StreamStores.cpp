//===- StreamStores.cpp - Stores that bypass the caches -------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/Vectorize/Passes.h"

#include "Transforms/Utils/Shuffles.h"
#include "Transforms/Utils/Storage.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::weft {
#define GEN_PASS_DEF_STREAMSTORESPASS
#include "Transforms/Vectorize/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

static int64_t getBytes(vector::StoreOp store) {
  VectorType type = store.getVectorType();
  return type.getNumElements() * getElementBytes(type.getElementType());
}

/// LLVM does that well only if the store follows its shuffle directly.
static bool interleavesOddly(vector::StoreOp store) {
  return !llvm::isPowerOf2_64(getBytes(store)) &&
         store.getValueToStore().getDefiningOp<vector::ShuffleOp>();
}

/// The vector stores to `argument` that fill cache lines, if nothing reads it.
static SmallVector<vector::StoreOp> findStoresToOutput(Value argument) {
  SmallVector<vector::StoreOp> stores;
  for (SmallVector<Value> views = {argument}; !views.empty();) {
    for (Operation *user : views.pop_back_val().getUsers()) {
      if (isMemoryEffectFree(user)) {
        llvm::copy_if(
            user->getResults(), std::back_inserter(views),
            [](Value view) { return isa<MemRefType>(view.getType()); });
      } else if (auto store = dyn_cast<vector::StoreOp>(user)) {
        if (getBytes(store) % cacheLineBytes == 0 && !store.getNontemporal() &&
            !nest::getEnclosingGrid(store) && !interleavesOddly(store))
          stores.push_back(store);
      } else if (!hasSingleEffect<MemoryEffects::Write>(user)) {
        return {};
      }
    }
  }
  // Several streams at once compete for the few buffers that combine writes.
  DenseMap<Block *, unsigned> streams;
  for (vector::StoreOp store : stores)
    ++streams[store->getBlock()];
  llvm::erase_if(stores, [&](vector::StoreOp store) {
    return streams[store->getBlock()] > 2;
  });
  return stores;
}

/// Whether the arguments of `function` together have more than `limit` bytes.
static Value emitOutgrowsCache(nest::KernelOp function, int64_t limit) {
  auto builder =
      ImplicitLocOpBuilder::atBlockBegin(function.getLoc(), &function.front());
  Value total = arith::ConstantIndexOp::create(builder, 0);
  for (Value argument : function.getArguments()) {
    auto type = dyn_cast<MemRefType>(argument.getType());
    if (!type)
      continue;
    Value bytes = arith::ConstantIndexOp::create(
        builder, getElementBytes(type.getElementType()));
    for (int64_t dim : llvm::seq(type.getRank()))
      bytes = arith::MulIOp::create(
          builder, bytes, memref::DimOp::create(builder, argument, dim));
    total = arith::AddIOp::create(builder, total, bytes);
  }
  return arith::CmpIOp::create(builder, arith::CmpIPredicate::ugt, total,
                               arith::ConstantIndexOp::create(builder, limit));
}

/// Makes `store` nontemporal where it is aligned and `condition`, if any,
/// holds. Returns the op that stores now.
static Operation *streamIfAligned(vector::StoreOp store, Value condition) {
  ImplicitLocOpBuilder builder(store.getLoc(), store);
  auto constant = [&](int64_t value) -> Value {
    return arith::ConstantIndexOp::create(builder, value);
  };
  store.setNontemporal(false);
  int64_t bytes = getBytes(store);
  int64_t alignment = std::min(bytes & -bytes, cacheLineBytes);
  if (alignment != bytes && alignment != cacheLineBytes)
    return store;

  auto layout =
      memref::ExtractStridedMetadataOp::create(builder, store.getBase());
  Value offset = layout.getOffset();
  for (auto [index, stride] :
       llvm::zip(store.getIndices(), layout.getStrides()))
    offset = arith::AddIOp::create(
        builder, offset, arith::MulIOp::create(builder, index, stride));
  offset = arith::MulIOp::create(
      builder, offset,
      constant(getElementBytes(store.getVectorType().getElementType())));
  Value address = arith::AddIOp::create(
      builder, offset,
      memref::ExtractAlignedPointerAsIndexOp::create(builder, store.getBase()));
  Value streams = arith::CmpIOp::create(
      builder, arith::CmpIPredicate::eq,
      arith::AndIOp::create(builder, address, constant(alignment - 1)),
      constant(0));
  if (condition)
    streams = arith::AndIOp::create(builder, condition, streams);

  // LLVM would take a vector of another length across the branch as scalars.
  int64_t count = store.getVectorType().getNumElements(),
          lanes = count & -count;
  auto pieces = llvm::map_to_vector(llvm::seq(count / lanes), [&](int64_t n) {
    return slice(builder, store.getValueToStore(), n * lanes, lanes);
  });
  auto branch = scf::IfOp::create(builder, streams, /*withElseRegion=*/true);
  for (auto [number, piece] : llvm::enumerate(pieces)) {
    builder.setInsertionPoint(branch);
    SmallVector<Value> position(store.getIndices());
    if (number > 0)
      position.back() = arith::AddIOp::create(
          builder, position.back(), constant(int64_t(number) * lanes));
    builder.setInsertionPoint(branch.thenYield());
    vector::StoreOp::create(builder, piece, store.getBase(), position,
                            /*nontemporal=*/true, llvm::MaybeAlign(alignment));
    builder.setInsertionPoint(branch.elseYield());
    vector::StoreOp::create(builder, piece, store.getBase(), position);
  }
  store.erase();
  return branch;
}

namespace {
/// Nontemporal stores are weakly ordered, so the thread that made them fences
/// before another may read them.
class Fences {
public:
  void addAfter(Operation *store, Value condition);
  void emit();

private:
  /// The last op that each fence must follow, and its condition or null.
  SetVector<std::pair<Operation *, Value>> fences;
};
} // namespace

/// A thread's work ends with an iteration of a parallel loop, and another's may
/// begin with any loop around the store that holds a parallel one.
void Fences::addAfter(Operation *store, Value condition) {
  auto isParallel = [](Operation *op) {
    auto loop = dyn_cast<nest::ForOp>(op);
    return loop && loop.getKind() == nest::LoopKind::Parallel;
  };
  auto involvesThreads = [&](Operation *op) {
    return isa<nest::KernelOp>(op) ||
           op->walk<WalkOrder::PreOrder>([&](Operation *inner) {
               return isParallel(inner) ? WalkResult::interrupt()
                                        : WalkResult::advance();
             }).wasInterrupted();
  };
  Operation *last = store;
  while (!involvesThreads(last->getParentOp()))
    last = last->getParentOp();
  fences.insert({last, condition});
}

void Fences::emit() {
  for (auto [last, condition] : fences) {
    ImplicitLocOpBuilder builder(last->getLoc(), last->getContext());
    builder.setInsertionPointAfter(last);
    if (condition)
      builder.setInsertionPoint(
          scf::IfOp::create(builder, condition).thenYield());
    LLVM::FenceOp::create(builder, LLVM::AtomicOrdering::seq_cst);
  }
}

namespace {
struct StreamStoresPass final
    : weft::impl::StreamStoresPassBase<StreamStoresPass> {
  using Base::Base;

  void runOnOperation() override {
    nest::KernelOp function = getOperation();
    SmallVector<std::pair<vector::StoreOp, Value>> stores;
    Fences fences;
    function.walk([&](Operation *op) {
      if (auto store = dyn_cast<vector::StoreOp>(op);
          store && store.getNontemporal())
        stores.emplace_back(store, Value());
      if (auto store = dyn_cast<memref::StoreOp>(op);
          store && store.getNontemporal())
        fences.addAfter(store, Value());
    });

    Value isLarge;
    for (Value argument : function.getArguments()) {
      if (nest::getRole(argument) != nest::Role::Output)
        continue;
      for (vector::StoreOp store : findStoresToOutput(argument)) {
        if (!isLarge)
          isLarge = emitOutgrowsCache(function, cacheBytes);
        stores.emplace_back(store, isLarge);
      }
    }
    for (auto [store, condition] : stores)
      fences.addAfter(streamIfAligned(store, condition), condition);
    fences.emit();
  }
};
} // namespace
