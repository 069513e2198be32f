//===- ExplainLoops.cpp - The loop nest in a few lines --------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/Instrument/Passes.h"

#include "Analysis/IndexReader.h"
#include "Dialect/Nest/NestOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::weft {
#define GEN_PASS_DEF_EXPLAINLOOPSPASS
#include "Transforms/Instrument/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

static std::string getName(Expr symbol) {
  Value value = symbol.getValue();
  if (isa<BlockArgument>(value))
    if (auto loop =
            dyn_cast<nest::ForOp>(value.getParentBlock()->getParentOp()))
      return loop.getLoopName().str();
  if (auto name = dyn_cast<NameLoc>(value.getLoc()))
    return name.getName().str();
  return "?";
}

/// A constant, else a small constant bound, else a short formula.
static std::string describe(Expr extent) {
  constexpr int64_t maxTileSize = 1 << 20;
  constexpr size_t maxParts = 24;
  std::optional<int64_t> least = getConstantLowerBound(extent);
  std::optional<int64_t> most = getConstantUpperBound(extent);
  if (most && least == most)
    return std::to_string(*most);
  if (most && *most <= maxTileSize)
    return "up to " + std::to_string(*most);
  if (extent.getSize() > maxParts)
    return "a varying number";
  std::string text;
  llvm::raw_string_ostream os(text);
  extent.print(os, getName);
  return text;
}

namespace {
class Explainer {
public:
  explicit Explainer(raw_ostream &os) : os(os) {}
  void explain(Block &block, unsigned depth);

private:
  void explain(nest::StorageOp storage);
  raw_ostream &startLine(unsigned depth) {
    return (os << '\n').indent(2 * depth);
  }

  raw_ostream &os;
  IndexReader indices;
};
} // namespace

void Explainer::explain(nest::StorageOp storage) {
  os << "store " << storage.getStage();
  if (storage.getTensor()) {
    os << " in its tensor";
    return;
  }
  int64_t bytes = 0;
  for (Type type : storage.getType().getValueTypes())
    bytes += llvm::divideCeil(type.getIntOrFloatBitWidth(), 8);
  // In floating point, where the product cannot overflow.
  auto size = double(bytes);
  bool isExact = true;
  Box box = indices.readBox(storage.getLower(), storage.getUpper());
  os << " [";
  llvm::interleaveComma(llvm::seq(storage.getRank()), os, [&](unsigned place) {
    unsigned dim = storage.getOrder() ? (*storage.getOrder())[place] : place;
    int64_t fold = storage.getFold(dim);
    Expr extent = fold ? indices.getConstant(fold) : box.dims[dim].getExtent();
    os << storage.getDimensionName(dim) << ": " << describe(extent)
       << (fold ? " folded" : "");
    if (int64_t block = storage.getSplit(dim))
      os << " in blocks of " << block;
    size *= double(getConstantUpperBound(extent).value_or(plusInfinity));
    isExact &= extent.is(ExprKind::Constant);
  });
  os << "], ";
  if (size < double(maxTensorExtent))
    os << (isExact ? "" : "up to ") << int64_t(size) << " bytes";
  else
    os << bytes << " bytes a point";
  if (storage.getHoist())
    os << ", hoisted out of " << storage.getHoist()
       << (storage.getHoist() == 1 ? " loop" : " loops");
}

void Explainer::explain(Block &block, unsigned depth) {
  SmallVector<StringRef> group;
  for (Operation &op : block) {
    if (auto storage = dyn_cast<nest::StorageOp>(op)) {
      startLine(depth);
      explain(storage);
    } else if (auto region = dyn_cast<nest::RegionOp>(op)) {
      group.push_back(region.getDefinition());
    } else if (auto produce = dyn_cast<nest::ProduceOp>(op)) {
      startLine(depth) << "compute " << llvm::join(group, " with ");
      group.clear();
      explain(*produce.getBody(), depth + 1);
    } else if (auto loop = dyn_cast<nest::ForOp>(op)) {
      if (loop.getLoopName().empty())
        continue;
      bool isSerial = loop.getKind() == nest::LoopKind::Serial;
      startLine(depth) << (isSerial ? "for" : stringifyLoopKind(loop.getKind()))
                       << ' ' << loop.getLoopName() << ": "
                       << describe(indices.read(loop.getUpper()) -
                                   indices.read(loop.getLower()) -
                                   int64_t(loop.getWarmUp()));
      if (loop.getWarmUp())
        os << ", after " << loop.getWarmUp()
           << " more to fill the sliding windows";
      explain(*loop.getBody(), depth + 1);
    } else if (auto repeated = dyn_cast<scf::WhileOp>(op)) {
      // A loop within a point has no loops of a schedule.
      if (op.getParentOfType<nest::ProduceOp>())
        continue;
      startLine(depth) << "repeat";
      for (Region &region : repeated->getRegions())
        explain(region.front(), depth + 1);
    } else if (auto branch = dyn_cast<scf::IfOp>(op)) {
      // Only a specialization has two sides and no result.
      if (!branch.elseBlock() || branch.getNumResults()) {
        explain(*branch.thenBlock(), depth);
        continue;
      }
      startLine(depth) << "specialized";
      explain(*branch.thenBlock(), depth + 1);
      startLine(depth) << "otherwise";
      explain(*branch.elseBlock(), depth + 1);
    }
  }
}

namespace {
struct ExplainLoopsPass final
    : weft::impl::ExplainLoopsPassBase<ExplainLoopsPass> {
  using Base::Base;

  void runOnOperation() override {
    markAllAnalysesPreserved();
    nest::EntryOp function = getOperation();
    std::string text;
    llvm::raw_string_ostream os(text);
    Explainer(os).explain(function.front(), 1);
    if (!text.empty())
      emitRemark(function.getLoc(), "the loops, with their extents:") << text;
  }
};
} // namespace
