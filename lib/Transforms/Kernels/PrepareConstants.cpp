//===- PrepareConstants.cpp - Work that only one run does -----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/Kernels/Passes.h"

#include "Analysis/ConstantNodes.h"
#include "Transforms/Utils/Externals.h"
#include "Transforms/Utils/Storage.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::weft {
#define GEN_PASS_DEF_PREPARECONSTANTSPASS
#include "Transforms/Kernels/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

/// A smaller constant is not worth the system calls that drop its pages.
constexpr double minEvictedBytes = 128 << 10;

namespace {
class Preparer {
public:
  Preparer(nest::EntryOp entry, SymbolTable &symbols)
      : entry(entry), symbols(symbols),
        builder(entry.getLoc(), entry.getContext()) {}

  LogicalResult run();

private:
  bool isConstantGlobal(Value buffer) const;
  bool isKept(nest::AllocOp alloc) const;
  void findConstantOps();
  Value placeKeptBuffers();
  LogicalResult evict(Value global);

  nest::EntryOp entry;
  SymbolTable &symbols;
  ImplicitLocOpBuilder builder;
  /// The calls that do the same in every run, and the storage that only they
  /// write.
  DenseSet<Operation *> constant;
};
} // namespace

static double getBytes(Value buffer) {
  auto type = cast<MemRefType>(buffer.getType());
  return getBytes(type.getShape(), type.getElementType());
}

static bool writes(Operation *user, Value buffer) {
  if (auto call = dyn_cast<nest::CallOp>(user))
    return llvm::is_contained(call.getWrites(), buffer);
  if (auto copy = dyn_cast<memref::CopyOp>(user))
    return copy.getTarget() == buffer;
  return !isa<memref::LoadOp, memref::DimOp>(user);
}

static bool isWorthKeeping(nest::AllocOp alloc) {
  double sourceBytes = 0;
  for (Operation *user : alloc->getUsers())
    if (writes(user, alloc))
      for (Value source : cast<nest::CallOp>(user).getReads())
        if (cast<MemRefType>(source.getType()).hasStaticShape())
          sourceBytes += getBytes(source);
  return isWorthKeeping(getBytes(alloc), sourceBytes);
}

bool Preparer::isConstantGlobal(Value buffer) const {
  auto use = buffer.getDefiningOp<memref::GetGlobalOp>();
  return use && symbols.lookup<memref::GlobalOp>(use.getName()).getConstant();
}

bool Preparer::isKept(nest::AllocOp alloc) const {
  return constant.contains(alloc) &&
         llvm::any_of(alloc->getUsers(), [&](Operation *user) {
           return !constant.contains(user);
         });
}

void Preparer::findConstantOps() {
  SmallVector<Operation *> doubtful;
  for (Operation &op : entry.front()) {
    auto alloc = dyn_cast<nest::AllocOp>(op);
    auto call = dyn_cast<nest::CallOp>(op);
    if ((alloc && alloc.getType().hasStaticShape()) ||
        (call && call.getScalars().empty())) {
      constant.insert(&op);
      doubtful.push_back(&op);
    }
  }

  auto isConstant = [&](Operation *op) {
    auto alloc = dyn_cast<nest::AllocOp>(op);
    if (!alloc)
      return llvm::all_of(op->getOperands(), [&](Value buffer) {
        return constant.contains(buffer.getDefiningOp()) ||
               isConstantGlobal(buffer);
      });
    return llvm::all_of(op->getUsers(), [&](Operation *user) {
      return constant.contains(user) || !writes(user, alloc);
    });
  };
  auto isTooLarge = [&](Operation *op) {
    auto alloc = dyn_cast<nest::AllocOp>(op);
    return alloc && isKept(alloc) && !isWorthKeeping(alloc);
  };
  while (!doubtful.empty()) {
    Operation *op = doubtful.pop_back_val();
    if (!constant.contains(op) || (isConstant(op) && !isTooLarge(op)))
      continue;
    constant.erase(op);
    llvm::append_range(doubtful, op->getUsers());
    for (Value buffer : op->getOperands())
      doubtful.push_back(buffer.getDefiningOp());
  }
}

/// Returns the lasting memory, or null if nothing is kept.
Value Preparer::placeKeptBuffers() {
  SmallVector<std::pair<nest::AllocOp, int64_t>> places;
  int64_t bytes = cacheLineBytes;
  for (auto alloc : entry.front().getOps<nest::AllocOp>()) {
    if (!isKept(alloc))
      continue;
    places.emplace_back(alloc, bytes);
    bytes += llvm::alignTo(int64_t(getBytes(alloc)), cacheLineBytes);
  }
  if (places.empty())
    return nullptr;
  Value block = nest::AllocOp::create(
      builder, MemRefType::get(bytes, builder.getI8Type()),
      "prepared constants", ValueRange(),
      builder.getAttr<nest::MemoryAttr>(nest::Memory::Lasting));
  for (auto [alloc, offset] : places) {
    constant.erase(alloc);
    replaceByView(builder, alloc, block, offset);
  }
  return block;
}

LogicalResult Preparer::evict(Value global) {
  Type word = builder.getI64Type();
  LLVM::LLVMFuncOp function =
      declareExternal(symbols, "weftEvict",
                      LLVM::LLVMFunctionType::get(
                          builder.getType<LLVM::LLVMVoidType>(), {word, word}));
  if (!function)
    return failure();
  Value address = arith::IndexCastOp::create(
      builder, word,
      memref::ExtractAlignedPointerAsIndexOp::create(builder, global));
  Value bytes =
      arith::ConstantIntOp::create(builder, int64_t(getBytes(global)), 64);
  LLVM::CallOp::create(builder, function, ValueRange{address, bytes});
  return success();
}

LogicalResult Preparer::run() {
  findConstantOps();
  for (auto use :
       llvm::make_early_inc_range(entry.front().getOps<memref::GetGlobalOp>()))
    if (llvm::any_of(use->getUsers(),
                     [&](Operation *user) { return constant.contains(user); }))
      use->moveBefore(&entry.front().front());
  // After the checks of the arguments, and before a variable can change.
  auto first = llvm::find_if(entry.front(), [](Operation &op) {
    return op.walk([](nest::CallOp) { return WalkResult::interrupt(); })
        .wasInterrupted();
  });
  if (first == entry.front().end())
    return success();
  builder.setInsertionPoint(&*first);
  Value block = placeKeptBuffers();
  if (!block)
    return success();

  Value start = arith::ConstantIndexOp::create(builder, 0);
  Value flag = memref::LoadOp::create(builder, block, start);
  Value isFresh =
      arith::CmpIOp::create(builder, arith::CmpIPredicate::eq, flag,
                            arith::ConstantIntOp::create(builder, 0, 8));
  Operation *end = scf::IfOp::create(builder, isFresh).thenYield();
  builder.setInsertionPoint(end);
  DenseMap<Value, size_t> usesLeft;
  for (Operation &op : llvm::make_early_inc_range(entry.front())) {
    if (!constant.contains(&op))
      continue;
    op.moveBefore(end);
    for (Value buffer : op.getOperands()) {
      if (!isConstantGlobal(buffer))
        continue;
      size_t &left =
          usesLeft.try_emplace(buffer, buffer.getNumUses()).first->second;
      if (--left == 0 && getBytes(buffer) >= minEvictedBytes &&
          failed(evict(buffer)))
        return failure();
    }
  }
  memref::StoreOp::create(builder, arith::ConstantIntOp::create(builder, 1, 8),
                          block, start);
  return success();
}

namespace {
struct PrepareConstantsPass final
    : weft::impl::PrepareConstantsPassBase<PrepareConstantsPass> {
  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    for (auto entry : getOperation().getOps<nest::EntryOp>())
      if (failed(Preparer(entry, symbols).run()))
        return signalPassFailure();
  }
};
} // namespace
