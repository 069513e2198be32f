//===- PrepareConstants.cpp - Work that only one run does -----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/Kernels/Passes.h"

#include "Analysis/ConstantNodes.h"
#include "Transforms/Utils/Externals.h"
#include "Transforms/Utils/GpuLoops.h"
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
  Preparer(nest::EntryOp entry, SymbolTable &symbols, bool usesGpu)
      : entry(entry), symbols(symbols), usesGpu(usesGpu),
        builder(entry.getLoc(), entry.getContext()) {}

  LogicalResult run();

private:
  bool isConstantGlobal(Value buffer) const;
  bool isKept(nest::AllocOp alloc) const;
  void findConstantOps();
  Value placeKeptBuffers();
  Value getAddress(Value buffer);
  Value call(StringRef name, Type result, ValueRange words);
  void watchVariables(Value block);

  nest::EntryOp entry;
  SymbolTable &symbols;
  bool usesGpu;
  ImplicitLocOpBuilder builder;
  bool isValid = true;
  /// The calls that do the same in every run, and the storage that only they
  /// write.
  DenseSet<Operation *> constant;
  /// The variables that the entry does not write.
  SetVector<Value> steady;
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

/// The world outside would miss a print, and a grid's results lie on a device.
static bool mustRepeat(Operation *kernel) {
  return kernel
      ->walk([](Operation *op) {
        return WalkResult(failure(isa<nest::PrintOp, nest::ExternOp>(op) ||
                                  isLoop(op, nest::LoopKind::Blocks)));
      })
      .wasInterrupted();
}

void Preparer::findConstantOps() {
  for (Value variable : entry.getOps<nest::VariableOp>())
    if (!usesGpu && llvm::none_of(variable.getUsers(), [&](Operation *user) {
          return writes(user, variable);
        }))
      steady.insert(variable);

  SmallVector<Operation *> doubtful;
  for (Operation &op : entry.front()) {
    auto alloc = dyn_cast<nest::AllocOp>(op);
    auto call = dyn_cast<nest::CallOp>(op);
    if ((alloc && alloc.getType().hasStaticShape()) ||
        (call && call.getScalars().empty() &&
         !mustRepeat(symbols.lookup(call.getKernel())))) {
      constant.insert(&op);
      doubtful.push_back(&op);
    }
  }

  auto isConstant = [&](Operation *op) {
    auto alloc = dyn_cast<nest::AllocOp>(op);
    if (!alloc)
      return llvm::all_of(op->getOperands(), [&](Value buffer) {
        return constant.contains(buffer.getDefiningOp()) ||
               isConstantGlobal(buffer) || steady.contains(buffer) ||
               // Or counting would add copies to what it counts.
               (usesGpu && nest::getRole(buffer) == nest::Role::Counters);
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

Value Preparer::getAddress(Value buffer) {
  return arith::IndexCastOp::create(
      builder, builder.getI64Type(),
      memref::ExtractAlignedPointerAsIndexOp::create(builder, buffer));
}

/// Calls the runtime. `result` is null if there is none.
Value Preparer::call(StringRef name, Type result, ValueRange words) {
  auto type = LLVM::LLVMFunctionType::get(
      result ? result : builder.getType<LLVM::LLVMVoidType>(),
      llvm::to_vector(words.getTypes()));
  isValid = isValid && declareExternal(symbols, name, type);
  return LLVM::CallOp::create(builder, type, name, words).getResult();
}

/// Has `block` filled again whenever a variable that it comes from has changed.
void Preparer::watchVariables(Value block) {
  Value stamps;
  for (Value variable : steady) {
    if (llvm::none_of(variable.getUsers(),
                      [&](Operation *user) { return constant.contains(user); }))
      continue;
    Value stamp = call("weftStamp", builder.getI64Type(), getAddress(variable));
    stamps = stamps ? arith::AddIOp::create(builder, stamps, stamp) : stamp;
  }
  if (!stamps)
    return;
  nest::NestDialect::StateAttrHelper(builder.getContext())
      .setAttr(block.getDefiningOp(),
               builder.getI64IntegerAttr(
                   entry.findArgument(nest::Role::State).getArgNumber()));
  call("weftRenew", nullptr, {getAddress(block), stamps});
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

  watchVariables(block);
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
      if (--left == 0 && getBytes(buffer) >= minEvictedBytes)
        call("weftEvict", nullptr,
             {getAddress(buffer), arith::ConstantIntOp::create(
                                      builder, int64_t(getBytes(buffer)), 64)});
    }
  }
  memref::StoreOp::create(builder, arith::ConstantIntOp::create(builder, 1, 8),
                          block, start);
  return success(isValid);
}

namespace {
struct PrepareConstantsPass final
    : weft::impl::PrepareConstantsPassBase<PrepareConstantsPass> {
  using Base::Base;

  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    for (auto entry : getOperation().getOps<nest::EntryOp>())
      if (failed(Preparer(entry, symbols, gpu).run()))
        return signalPassFailure();
  }
};
} // namespace
