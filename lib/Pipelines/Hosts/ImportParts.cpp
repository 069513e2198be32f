//===- ImportParts.cpp - Turn a part into a graph -------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Parts.h"

#include "Conversion/TensorToGraph/Functions.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::weft;

bool weft::mayHoldParts(Operation *op) {
  auto forall = dyn_cast<scf::ForallOp>(op);
  return isa<LoopLikeOpInterface, RegionBranchOpInterface>(op) &&
         !op->hasTrait<OpTrait::IsIsolatedFromAbove>() &&
         !(forall && forall.getMapping());
}

void Part::findInputs() {
  SetVector<Value> used;
  for (Operation *op : ops) {
    used.insert_range(op->getOperands());
    getUsedValuesDefinedAbove(op->getRegions(), used);
  }
  // The function's own arguments keep their order.
  SetVector<Value> sorted;
  for (Value argument : getFunction().getArguments())
    if (used.contains(argument))
      sorted.insert(argument);
  for (Value value : used)
    if (!ops.contains(value.getDefiningOp()))
      sorted.insert(value);
  llvm::append_range(inputs, sorted);
}

void PartImporter::nameStages(func::FuncOp function) {
  llvm::StringMap<unsigned> taken;
  function.walk([&](Operation *op) {
    if (StringAttr name = names.lookup(op))
      taken.try_emplace(name);
  });
  function.walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (names.contains(op) ||
        (!isa<linalg::LinalgOp, memref::CopyOp>(op) &&
         llvm::none_of(op->getResultTypes(), llvm::IsaPred<TensorType>)))
      return;
    StringRef wanted = getGivenName(op);
    if (wanted.empty())
      wanted = op->getName().stripDialect();
    std::string name = wanted.str();
    while (!taken.try_emplace(name).second)
      name = (wanted + "_" + Twine(++taken[wanted])).str();
    names[op] = StringAttr::get(op->getContext(), name);
  });
}

Diagnostic &PartImporter::blame(Operation *op) {
  return reasons[op].emplace(op->getLoc(), DiagnosticSeverity::Error)
         << "Weft cannot take this '" << op->getName() << "'";
}

static Type getImportedType(Value value) {
  auto memref = dyn_cast<MemRefType>(value.getType());
  return memref
             ? RankedTensorType::get(memref.getShape(), memref.getElementType())
             : value.getType();
}

/// A function on tensors that does the work of `part`, in no module.
static OwningOpRef<func::FuncOp>
outline(const Part &part, const SymbolTable &symbols, IRMapping &mapping) {
  func::FuncOp host = part.getFunction();
  ImplicitLocOpBuilder builder(part.position->getLoc(), host.getContext());
  auto function = func::FuncOp::create(
      builder, host.getSymName(),
      builder.getFunctionType(
          llvm::map_to_vector(part.inputs, getImportedType),
          llvm::map_to_vector(part.results, getImportedType)));
  builder.setInsertionPointToEnd(function.addEntryBlock());
  mapping.map(part.inputs, function.getArguments());
  for (auto [input, own] : llvm::zip(part.inputs, function.getArguments())) {
    own.setLoc(input.getLoc());
    if (auto argument = dyn_cast<BlockArgument>(input);
        argument && argument.getOwner() == &host.front())
      function.setArgAttrs(own.getArgNumber(),
                           host.getArgAttrDict(argument.getArgNumber()));
  }
  if (part.kind == Part::Kind::MemRefs) {
    func::ReturnOp::create(builder,
                           rewriteOnTensors(part, symbols, mapping, builder));
    return function;
  }
  for (Operation *op : part.ops)
    builder.clone(*op, mapping);
  func::ReturnOp::create(builder,
                         llvm::map_to_vector(part.results, [&](Value result) {
                           return mapping.lookup(result);
                         }));
  return function;
}

/// The argument that `result` is a revision of, or null.
static BlockArgument findDestination(Value result) {
  Value value = result;
  while (auto produced = dyn_cast<OpResult>(value)) {
    Operation *op = produced.getOwner();
    if (auto styled = dyn_cast<DestinationStyleOpInterface>(op))
      value = styled.getTiedOpOperand(produced)->get();
    else if (auto loop = dyn_cast<scf::ForOp>(op))
      value = loop.getTiedLoopInit(produced)->get();
    else
      return nullptr;
  }
  return value != result && value.getType() == result.getType() &&
                 isa<TensorType>(value.getType())
             ? cast<BlockArgument>(value)
             : nullptr;
}

static bool needsElements(OpOperand &use) {
  auto op = dyn_cast<linalg::LinalgOp>(use.getOwner());
  if (!op)
    return !isa<tensor::DimOp>(use.getOwner());
  return !op.isDpsInit(&use) || op.payloadUsesValueFromOperand(&use) ||
         !op.getMatchingIndexingMap(&use).isPermutation();
}

static void findDestinations(Part &part, func::FuncOp function) {
  part.destinations.clear();
  DenseSet<Value> taken;
  SmallVector<int64_t> overwritten;
  for (auto [own, result] : llvm::zip(
           part.results, function.front().getTerminator()->getOperands())) {
    BlockArgument argument =
        part.kind == Part::Kind::MemRefs
            ? function.getArgument(llvm::find(part.inputs, own) -
                                   part.inputs.begin())
            : findDestination(result);
    auto &destination = part.destinations.emplace_back();
    if (argument && taken.insert(argument).second)
      destination = {argument.getArgNumber(),
                     llvm::any_of(argument.getUses(), needsElements)};
    overwritten.push_back(
        destination && destination->isRead ? int64_t(destination->input) : -1);
  }
  graph::GraphDialect::InPlaceAttrHelper(function.getContext())
      .setAttr(*part.graph->getOps<graph::EntryOp>().begin(),
               DenseI64ArrayAttr::get(function.getContext(), overwritten));
}

LogicalResult PartImporter::import(Part &part, Operation *culprit) {
  for (Value value : llvm::concat<Value>(part.inputs, part.results)) {
    auto memref = dyn_cast<BaseMemRefType>(value.getType());
    if (canImport(getImportedType(value)) &&
        (!memref ||
         (part.kind == Part::Kind::MemRefs && !memref.getMemorySpace() &&
          cast<MemRefType>(memref).isStrided())))
      continue;
    if (culprit)
      blame(culprit) << ": it uses the type " << value.getType();
    return failure();
  }

  OwningOpRef<func::FuncOp> outlined;
  func::FuncOp function = part.getFunction();
  if (part.kind != Part::Kind::Function) {
    IRMapping mapping;
    outlined = outline(part, symbols, mapping);
    function = *outlined;
    MLIRContext *context = function.getContext();
    for (auto [op, copy] : mapping.getOperationMap()) {
      if (StringAttr name = names.lookup(op))
        graph::GraphDialect::NameAttrHelper(context).setAttr(copy, name);
      if (ArrayAttr own = loops.lookup(op))
        graph::GraphDialect::LoopsAttrHelper(context).setAttr(copy, own);
    }
  }
  std::optional<Diagnostic> reason;
  part.graph = tryImportFunction(function, symbols, reason);
  if (part.graph && part.graph->getOps<graph::VariableOp>().empty()) {
    findDestinations(part, function);
    return success();
  }
  if (!reason)
    reason.emplace(function.getLoc(), DiagnosticSeverity::Error)
        << "the host keeps its mutable globals";
  if (culprit)
    reasons[culprit] = std::move(reason);
  return failure();
}
