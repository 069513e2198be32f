//===- Globals.cpp - The globals of ml_program as variables ---------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Globals.h"

#include "Conversion/TensorToGraph/Computes.h"
#include "Decomposer.h"
#include "mlir/Dialect/MLProgram/IR/MLProgram.h"

using namespace mlir;
using namespace mlir::weft;

using graph::Nodes;

/// A use of `global` that another public function reaches, or null.
static Operation *findOtherUse(Operation *global, func::FuncOp function,
                               const SymbolTable &symbols) {
  SetVector<Operation *> reached;
  for (auto other : symbols.getOp()->getRegion(0).getOps<func::FuncOp>())
    if (other != function && other.isPublic())
      reached.insert(other);
  Operation *found = nullptr;
  for (size_t next = 0; next < reached.size() && !found; ++next)
    forEachSymbolUse(reached[next], symbols,
                     [&](Operation *user, Operation *symbol) {
                       reached.insert(symbol);
                       found = symbol == global ? user : found;
                     });
  return found;
}

static ArrayAttr append(ArrayAttr list, Attribute element) {
  SmallVector<Attribute> elements(list.getValue());
  elements.push_back(element);
  return ArrayAttr::get(list.getContext(), elements);
}

LogicalResult weft::importGlobals(func::FuncOp function,
                                  const SymbolTable &symbols,
                                  graph::ComputeOp compute,
                                  graph::EntryOp entry) {
  using namespace ml_program;
  llvm::MapVector<Operation *, SmallVector<Operation *>> accesses;
  for (Operation &op : *compute.getBody())
    if (isa<GlobalLoadOp, GlobalLoadConstOp, GlobalStoreOp>(op))
      if (auto name = dyn_cast<FlatSymbolRefAttr>(op.getAttr("global")))
        if (auto global = symbols.lookup<GlobalOp>(name.getAttr()))
          accesses[global].push_back(&op);
  if (accesses.empty())
    return success();

  Nodes nodes(compute->getParentOfType<graph::GraphOp>());
  Block &body = *compute.getBody();
  SmallVector<Attribute> assigns;
  for (const auto &[symbol, ops] : accesses) {
    auto global = cast<GlobalOp>(symbol);
    auto value = dyn_cast_if_present<ElementsAttr>(global.getValueAttr());
    if (!value || value.getType() != global.getType() ||
        !isSupportedTensor(value.getType()))
      return refuse(global)
             << ": it must be a tensor, with a value of its own type";
    if (Operation *other = global.getIsMutable()
                               ? findOtherUse(global, function, symbols)
                               : nullptr) {
      InFlightDiagnostic error = refuse(global)
                                 << ": two public functions share it, but each "
                                    "graph has its own variables";
      error.attachNote(other->getLoc()) << "the other uses it here";
      return error;
    }

    ImplicitLocOpBuilder b(global.getLoc(), ops.front());
    Value current;
    graph::VariableOp variable;
    if (!global.getIsMutable()) {
      current = arith::ConstantOp::create(b, cast<TypedAttr>(value));
    } else {
      auto preset = dyn_cast<DenseElementsAttr>(value);
      if (!preset || !graph::isValueType(value.getElementType()))
        return refuse(global) << ": to be mutable, it needs a dense value of "
                                 "signless integers or floats";
      b.setInsertionPoint(compute);
      variable = graph::VariableOp::create(
          b, global.getSymNameAttr(), global.getTypeAttr(),
          /*initial_value=*/nullptr, /*offset=*/nullptr);
      nodes.insert(variable);
      cast<graph::GraphDialect>(variable->getDialect())
          ->getPresetAttrHelper()
          .setAttr(variable, preset);
      compute.setInputsAttr(
          append(compute.getInputs(), Nodes::getRef(variable)));
      current = body.addArgument(global.getType(), global.getLoc());
    }
    bool isStored = llvm::any_of(ops, llvm::IsaPred<GlobalStoreOp>);
    for (Operation *op : ops) {
      if (auto store = dyn_cast<GlobalStoreOp>(op))
        current = store.getValue();
      else
        op->getResult(0).replaceAllUsesWith(current);
      op->erase();
    }
    if (!isStored)
      continue;

    size_t position = body.back().getNumOperands();
    body.back().insertOperands(position, current);
    compute.setValueTypesAttr(
        append(compute.getValueTypes(), global.getTypeAttr()));
    b.setInsertionPoint(entry);
    StringAttr next = nodes.insert(
        graph::ResultOp::create(b, (variable.getSymName() + "/next").str(),
                                compute.getSymName(), position));
    assigns.push_back(FlatSymbolRefAttr::get(nodes.insert(
        graph::AssignOp::create(b, (variable.getSymName() + "/store").str(),
                                variable.getSymName(), next.getValue(),
                                /*after=*/nullptr))));
  }
  if (assigns.empty())
    return success();
  ImplicitLocOpBuilder b(function.getLoc(), entry);
  StringAttr stores = nodes.insert(
      graph::GroupOp::create(b, "stores", b.getArrayAttr(assigns)));
  entry.setFetchesAttr(
      append(entry.getFetches(), FlatSymbolRefAttr::get(stores)));
  return success();
}
