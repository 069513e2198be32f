//===- FindMemRefParts.cpp - Group linalg ops on memrefs ------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Parts.h"

#include "Transforms/Utils/Buffers.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

using namespace mlir;
using namespace mlir::weft;

static bool isCandidate(Operation *op) {
  auto structured = dyn_cast<linalg::LinalgOp>(op);
  return structured ? structured.hasPureBufferSemantics()
                    : isa<memref::CopyOp>(op);
}

static bool isWritten(OpOperand &operand) {
  auto op = dyn_cast<linalg::LinalgOp>(operand.getOwner());
  return op ? op.isDpsInit(&operand) : operand.getOperandNumber() == 1;
}

static bool isAllocation(Operation *op) {
  return isa_and_present<memref::AllocOp, memref::AllocaOp>(op);
}

/// The memref that stands for one tensor: the allocation behind `operand`, if
/// that and the views are in its block, or else the operand itself.
static Value getStorage(OpOperand &operand) {
  Block *block = operand.getOwner()->getBlock();
  Value value = operand.get();
  while (isView(value.getDefiningOp()) && value.getParentBlock() == block)
    value = value.getDefiningOp()->getOperand(0);
  auto type = dyn_cast<MemRefType>(value.getType());
  return isAllocation(value.getDefiningOp()) &&
                 value.getParentBlock() == block &&
                 type.getLayout().isIdentity()
             ? value
             : operand.get();
}

static SmallVector<OpOperand *> getMemRefs(Operation *op) {
  return llvm::filter_to_vector(
      llvm::make_pointer_range(op->getOpOperands()), [](OpOperand *operand) {
        return isa<BaseMemRefType>(operand->get().getType());
      });
}

/// Whether `op` sees some of its own stores through another operand.
static bool readsOwnStores(Operation *op) {
  auto structured = dyn_cast<linalg::LinalgOp>(op);
  for (OpOperand *output : getMemRefs(op)) {
    for (OpOperand *other : getMemRefs(op)) {
      if (other == output || !isWritten(*output) ||
          getStorage(*other) != getStorage(*output))
        continue;
      if (!structured || isWritten(*other) || other->get() != output->get())
        return true;
      AffineMap map = structured.getMatchingIndexingMap(output);
      if (!map.isPermutation() ||
          map != structured.getMatchingIndexingMap(other))
        return true;
    }
  }
  return false;
}

namespace {
/// Ops that follow each other, with nothing in between that touches memory.
class Run {
public:
  /// Whether `op` is sure to meet another view of the run's memory.
  bool conflictsWith(Operation *op) const;
  void add(Operation *op);
  Part toPart() const;

  SetVector<Operation *> members;
  SmallVector<Operation *> releases;

private:
  bool isInternal(Value memref) const;
  bool belongsInside(Operation *op, unsigned depth) const;
  void collect(Operation *op, Part &part, unsigned depth) const;

  SetVector<Value> used, written;
  /// The members of `used`, by the buffer that they are views of.
  DenseMap<Value, SmallVector<Value, 1>> views;
};
} // namespace

bool Run::conflictsWith(Operation *op) const {
  return llvm::any_of(getMemRefs(op), [&](OpOperand *operand) {
    Value own = getStorage(*operand);
    return llvm::any_of(views.lookup(getBuffer(own)), [&](Value other) {
      return other != own && (isWritten(*operand) || written.contains(other));
    });
  });
}

void Run::add(Operation *op) {
  members.insert(op);
  for (OpOperand *operand : getMemRefs(op)) {
    Value storage = getStorage(*operand);
    if (used.insert(storage))
      views[getBuffer(storage)].push_back(storage);
    if (isWritten(*operand))
      written.insert(storage);
  }
}

/// Whether only the run sees the contents of `memref`.
bool Run::isInternal(Value memref) const {
  return memref.getParentBlock() == members.front()->getBlock() &&
         llvm::all_of(memref.getUsers(), [&](Operation *user) {
           return members.contains(user) || isa<memref::DeallocOp>(user) ||
                  (isView(user) && isInternal(user->getResult(0)));
         });
}

bool Run::belongsInside(Operation *op, unsigned depth) const {
  constexpr unsigned maxFormulaDepth = 16;
  if (isAllocation(op))
    return cast<MemRefType>(op->getResult(0).getType())
               .getLayout()
               .isIdentity() &&
           isInternal(op->getResult(0));
  if (isView(op))
    return !used.contains(op->getResult(0));
  if (auto dim = dyn_cast<memref::DimOp>(op))
    return used.contains(dim.getSource());
  if (auto get = dyn_cast<memref::GetGlobalOp>(op)) {
    auto global = SymbolTable::lookupNearestSymbolFrom<memref::GlobalOp>(
        op, get.getNameAttr());
    return global && global.getConstantInitValue() && !written.contains(get);
  }
  return isa<arith::ConstantOp>(op) ||
         (depth < maxFormulaDepth &&
          isa<arith::AddIOp, arith::SubIOp, arith::MulIOp,
              affine::AffineApplyOp, affine::AffineMinOp, affine::AffineMaxOp>(
              op));
}

void Run::collect(Operation *op, Part &part, unsigned depth) const {
  op->walk([&](Operation *inner) {
    for (Value operand : inner->getOperands())
      if (Operation *source = operand.getDefiningOp();
          source && !op->isAncestor(source) && !part.ops.contains(source) &&
          belongsInside(source, depth))
        collect(source, part, depth + 1);
  });
  part.ops.insert(op);
}

Part Run::toPart() const {
  Part part;
  part.kind = Part::Kind::MemRefs;
  part.position = members.back();
  for (Operation *op : members)
    collect(op, part, 0);
  SetVector<Value> owned;
  for (Operation *op : part.ops)
    if (isAllocation(op))
      owned.insert(op->getResult(0));
  for (size_t next = 0; next < owned.size(); ++next) {
    for (Operation *user : owned[next].getUsers()) {
      if (!members.contains(user))
        collect(user, part, 0);
      owned.insert_range(user->getResults());
    }
  }
  part.findInputs();
  llvm::copy_if(written, std::back_inserter(part.results),
                [&](Value memref) { return !owned.contains(memref); });
  llvm::copy_if(
      releases, std::back_inserter(part.releases), [&](Operation *op) {
        return !part.ops.contains(op) && op->isBeforeInBlock(part.position);
      });
  return part;
}

static bool isTaken(Operation *op, PartImporter &importer) {
  if (readsOwnStores(op)) {
    importer.blame(op)
        << ": it reads points of a memref that it writes elsewhere";
    return false;
  }
  if (op->walk([&](Operation *inner) {
          return WalkResult(failure(inner != op && !getMemRefs(inner).empty()));
        }).wasInterrupted()) {
    importer.blame(op) << ": its body uses a memref";
    return false;
  }
  Part trial;
  trial.kind = Part::Kind::MemRefs;
  trial.position = op;
  trial.ops.insert(op);
  trial.findInputs();
  for (OpOperand *operand : getMemRefs(op))
    if (isWritten(*operand))
      trial.results.push_back(operand->get());
  return succeeded(importer.import(trial, op));
}

/// Adds a part for `ops`, or else for each half of them.
static void addParts(ArrayRef<Operation *> ops, ArrayRef<Operation *> releases,
                     PartImporter &importer, std::deque<Part> &parts) {
  Run run;
  for (Operation *op : ops)
    run.add(op);
  llvm::copy_if(releases, std::back_inserter(run.releases), [&](Operation *op) {
    return ops.front()->isBeforeInBlock(op);
  });
  Part part = run.toPart();
  if (part.results.empty())
    return;
  if (succeeded(importer.import(part, ops.size() == 1 ? ops[0] : nullptr))) {
    parts.push_back(std::move(part));
  } else if (ops.size() > 1) {
    addParts(ops.take_front(ops.size() / 2), releases, importer, parts);
    addParts(ops.drop_front(ops.size() / 2), releases, importer, parts);
  }
}

static void findParts(Block &block, OpFilter isChosen, PartImporter &importer,
                      std::deque<Part> &parts) {
  Run run;
  auto end = [&] {
    if (!run.members.empty())
      addParts(run.members.getArrayRef(), run.releases, importer, parts);
    run = {};
  };
  for (Operation &op : block) {
    if (isCandidate(&op) && isChosen(&op) && isTaken(&op, importer)) {
      if (run.conflictsWith(&op))
        end();
      run.add(&op);
    } else if (isa<memref::DeallocOp>(op)) {
      run.releases.push_back(&op);
    } else if (!isAllocation(&op) &&
               (!isMemoryEffectFree(&op) ||
                llvm::any_of(op.getResultTypes(), llvm::IsaPred<TensorType>))) {
      end();
    }
    if (mayHoldParts(&op))
      for (Region &region : op.getRegions())
        for (Block &inner : region)
          findParts(inner, isChosen, importer, parts);
  }
  end();
}

void weft::findMemRefParts(func::FuncOp function, OpFilter isChosen,
                           PartImporter &importer, std::deque<Part> &parts) {
  for (Block &block : function)
    findParts(block, isChosen, importer, parts);
}
