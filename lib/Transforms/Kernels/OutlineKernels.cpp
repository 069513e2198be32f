//===- OutlineKernels.cpp - Root-level groups become kernels --------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/Kernels/Passes.h"
#include "Transforms/Utils/Buffers.h"
#include "Transforms/Utils/GpuLoops.h"
#include "Transforms/Utils/IndexEmitter.h"

#include "llvm/ADT/StringExtras.h"

namespace mlir::weft {
#define GEN_PASS_DEF_OUTLINEKERNELSPASS
#include "Transforms/Kernels/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;
using nest::NestDialect;

namespace {
/// What a group takes from its entry, each in the order of its first use.
struct Captures {
  SetVector<Value> scalars;
  /// With whether the group may write each.
  llvm::MapVector<Value, bool> buffers;
  /// The ops that the kernel repeats, each after those that it uses.
  SetVector<Operation *> repeated;
  /// Whether a GPU runs part of the group.
  bool hasGrid = false;
};

class Outliner {
public:
  Outliner(nest::EntryOp entry, SymbolTable &symbols, unsigned maxOps);

  LogicalResult run() {
    return failure(failed(outlineWithin(entry.front())) ||
                   failed(indices.finish(entry)));
  }

private:
  LogicalResult outlineWithin(Block &block);
  LogicalResult outline(Operation *group);
  bool isRepeated(Value value, const Captures &captures);
  void capture(Value value, Operation *user, Captures &captures);
  std::string getKernelName(StringRef stage);
  DictionaryAttr describe(Value operand, bool isWritten);

  nest::EntryOp entry;
  Block::iterator afterEntry;
  SymbolTable &symbols;
  unsigned maxOps;
  IndexEmitter indices;
  DenseSet<Value> readBuffers;
  llvm::StringMap<unsigned> nameCounts;
};
} // namespace

Outliner::Outliner(nest::EntryOp entry, SymbolTable &symbols, unsigned maxOps)
    : entry(entry), afterEntry(std::next(entry->getIterator())),
      symbols(symbols), maxOps(maxOps) {
  entry.walk([&](Operation *op) {
    for (Value operand : op->getOperands())
      if (isa<MemRefType>(operand.getType()) && !isa<memref::StoreOp>(op) &&
          !isMemoryEffectFree(op))
        readBuffers.insert(getBuffer(operand));
  });
}

/// Unrolled loops turn the elements of such a tensor into immediates, as with
/// the taps of a filter. A larger one is an operand, so that kernels with
/// different weights are still equal.
static bool isWorthFolding(MemRefType type) {
  constexpr int64_t maxExtent = 32, maxElements = 256;
  return llvm::all_of(type.getShape(),
                      [](int64_t extent) { return extent <= maxExtent; }) &&
         type.getNumElements() <= maxElements;
}

/// Whether the kernel computes `value` itself.
bool Outliner::isRepeated(Value value, const Captures &captures) {
  Operation *op = value.getDefiningOp();
  if (!op || !isMemoryEffectFree(op) || op->getNumRegions() != 0)
    return false;
  if (op->hasTrait<OpTrait::ConstantLike>())
    return true;
  if (auto global = dyn_cast<memref::GetGlobalOp>(op))
    return !captures.hasGrid && isWorthFolding(global.getType());
  if (value.getType().isIndex())
    return indices.read(value).getValue() != value;
  return value.getType().isInteger(1) && indices.readCondition(value);
}

void Outliner::capture(Value value, Operation *user, Captures &captures) {
  if (isRepeated(value, captures)) {
    Operation *op = value.getDefiningOp();
    if (captures.repeated.contains(op))
      return;
    for (Value operand : op->getOperands())
      capture(operand, op, captures);
    captures.repeated.insert(op);
  } else if (isa<MemRefType>(value.getType())) {
    captures.buffers[value] |=
        !isa<memref::DimOp, memref::LoadOp, memref::PrefetchOp>(user);
  } else {
    captures.scalars.insert(value);
  }
}

/// It shows in profilers and debuggers.
std::string Outliner::getKernelName(StringRef stage) {
  std::string name = (entry.getSymName() + ".").str();
  for (char c : stage.empty() ? "kernel" : stage.take_front(64))
    name += llvm::isAlnum(c) ? c : '_';
  if (unsigned count = nameCounts[name]++)
    name += "." + std::to_string(count);
  return name;
}

DictionaryAttr Outliner::describe(Value operand, bool isWritten) {
  Builder builder(entry.getContext());
  NamedAttrList attrs;
  if (operand.getType().isIndex()) {
    const ExprNode &node = *indices.read(operand).getNode();
    if (node.least != minusInfinity || node.greatest != plusInfinity)
      attrs.set(NestDialect::RangeAttrHelper::getNameStr(),
                builder.getDenseI64ArrayAttr({node.least, node.greatest}));
  }
  if (isWritten) {
    attrs.set(NestDialect::WrittenAttrHelper::getNameStr(),
              builder.getUnitAttr());
    if (Value buffer = getBuffer(operand);
        nest::getRole(buffer) == nest::Role::Output &&
        !readBuffers.contains(buffer))
      attrs.set(NestDialect::RoleAttrHelper::getNameStr(),
                builder.getAttr<nest::RoleAttr>(nest::Role::Output));
  }
  return attrs.getDictionary(entry.getContext());
}

LogicalResult Outliner::outline(Operation *group) {
  Captures captures;
  captures.hasGrid = !findGrids(group).empty();
  SmallVector<OpOperand *> uses;
  StringRef stage;
  size_t numOps = 0;
  group->walk<WalkOrder::PreOrder>([&](Operation *op) {
    ++numOps;
    if (auto loop = dyn_cast<nest::ForOp>(op); loop && stage.empty())
      stage = loop.getOwner();
    for (OpOperand &use : op->getOpOperands()) {
      if (group->isAncestor(use.get().getParentBlock()->getParentOp()))
        continue;
      uses.push_back(&use);
      capture(use.get(), op, captures);
    }
  });
  if (numOps > maxOps)
    return emitError(group->getLoc(), "the loops of '")
           << stage << "' and of the stages inside them have " << numOps
           << " ops, but the limit is " << maxOps
           << "; compute some of those stages at root";
  if (numOps == 1) {
    indices.discard(group);
    return success();
  }

  SmallVector<Value> reads, writes;
  for (auto [buffer, isWritten] : captures.buffers)
    (isWritten ? writes : reads).push_back(buffer);
  OpBuilder builder(entry.getContext());
  auto kernel =
      nest::KernelOp::create(builder, group->getLoc(), getKernelName(stage));
  kernel.setPrivate();
  symbols.insert(kernel, afterEntry);
  builder.setInsertionPoint(group);
  auto call =
      nest::CallOp::create(builder, group->getLoc(), kernel.getSymName(),
                           captures.scalars.getArrayRef(), reads, writes);

  IRMapping mapping;
  SmallVector<DictionaryAttr> attrs;
  for (Value operand : call->getOperands()) {
    mapping.map(operand, kernel.front().addArgument(operand.getType(),
                                                    operand.getLoc()));
    attrs.push_back(describe(operand, captures.buffers.lookup(operand)));
  }
  kernel.setFunctionType(builder.getFunctionType(call->getOperandTypes(), {}));
  kernel.setAllArgAttrs(attrs);
  builder.setInsertionPointToEnd(&kernel.front());
  for (Operation *op : captures.repeated)
    builder.clone(*op, mapping);
  for (OpOperand *use : uses)
    use->set(mapping.lookup(use->get()));

  Block &body = kernel.front();
  if (auto produce = dyn_cast<nest::ProduceOp>(group)) {
    body.getOperations().splice(body.end(), produce.getBody()->getOperations());
    indices.discard(produce);
  } else {
    group->moveBefore(&body, body.end());
  }
  return success();
}

LogicalResult Outliner::outlineWithin(Block &block) {
  for (Operation &op : llvm::make_early_inc_range(block)) {
    if (isa<nest::ProduceOp, nest::ForOp>(op)) {
      if (failed(outline(&op)))
        return failure();
    } else if (isa<scf::IfOp, scf::WhileOp>(op)) {
      for (Region &side : op.getRegions())
        if (!side.empty() && failed(outlineWithin(side.front())))
          return failure();
    }
  }
  return success();
}

namespace {
struct OutlineKernelsPass final
    : weft::impl::OutlineKernelsPassBase<OutlineKernelsPass> {
  using Base::Base;
  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    for (auto entry : getOperation().getOps<nest::EntryOp>())
      if (failed(Outliner(entry, symbols, maxOps).run()))
        return signalPassFailure();
  }
};
} // namespace
