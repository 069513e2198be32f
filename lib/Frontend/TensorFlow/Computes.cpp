//===- Computes.cpp - Imports the ops that compute ------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Evaluator.h"
#include "Importer.h"
#include "OpContext.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Verifier.h"

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::tensorflow;

class Importer::NodeInputs final : public OpContext::Inputs {
public:
  NodeInputs(Importer &importer, const Node &node, const Flow &flow,
             ComputeBuilder &compute)
      : after(flow.writes), importer(importer), node(node), compute(compute) {
    for (Port input : node.inputs)
      values.push_back(
          importer.getValue(importer.outputs.at(input), node, flow));
  }

  RankedTensorType getType(unsigned position) override {
    return values[position].type;
  }

  Value getValue(unsigned position) override {
    const Output &value = values[position];
    if (value.isOwn)
      llvm::erase_if(after, [&](Attribute write) {
        return llvm::is_contained(value.flow.writes, write);
      });
    return compute.getArgument(value.symbol, value.type);
  }

  FailureOr<DenseElementsAttr> getConstant(unsigned position) override {
    if (DenseElementsAttr value =
            importer.folder.fold(values[position].symbol, /*mayUseFeeds=*/true))
      return value;
    InFlightDiagnostic error = node.emitError();
    error << "input " << position
          << " decides a shape or an axis, so it must be known before the run";
    importer.folder.explainFailure(error);
    return error;
  }

  bool isConstant(unsigned position) override {
    return importer.folder.fold(values[position].symbol,
                                /*mayUseFeeds=*/true) != nullptr;
  }

  bool settleList(unsigned position,
                  std::optional<ArrayRef<int64_t>> shape) override {
    Output &list = values[position];
    if (shape)
      list.settle(list.type.clone(*shape));
    return !list.reshape;
  }

  Value getRunCount() override {
    auto [count, increment] = importer.countRun(node);
    after.push_back(increment);
    return compute.getArgument(count.symbol, count.type);
  }

  /// The writes that no argument comes after.
  SmallVector<Attribute> after;

private:
  Importer &importer;
  const Node &node;
  ComputeBuilder &compute;
  SmallVector<Output> values;
};

static bool canFail(graph::ComputeOp compute) {
  WalkResult result = compute.walk([](Operation *op) {
    auto lookup = dyn_cast<tensor::ExtractOp>(op);
    return isa<cf::AssertOp>(op) || (lookup && !lookup.getIndices().empty())
               ? WalkResult::interrupt()
               : WalkResult::advance();
  });
  return result.wasInterrupted();
}

/// Evaluates what is left of shape arithmetic: a few integers that are known.
/// Returns nothing for any other compute.
static SmallVector<DenseElementsAttr> foldIfSmall(graph::ComputeOp compute,
                                                  const GraphBuilder &builder) {
  constexpr int64_t maxElements = 32;
  auto isSmall = [](Type type) {
    return cast<ShapedType>(type).getNumElements() <= maxElements;
  };
  SmallVector<DenseElementsAttr> arguments;
  for (auto input : compute.getInputs().getAsRange<FlatSymbolRefAttr>()) {
    auto constant = dyn_cast<graph::ConstantOp>(builder.lookup(input));
    if (!constant || !isSmall(constant.getValue().getType()) ||
        !constant.getValue().getElementType().isSignlessInteger())
      return {};
    arguments.push_back(cast<DenseElementsAttr>(constant.getValue()));
  }
  if (!llvm::all_of(compute.getValueTypes().getAsValueRange<TypeAttr>(),
                    isSmall))
    return {};
  return evaluate(*compute.getBody(), arguments)
      .value_or(SmallVector<DenseElementsAttr>());
}

FailureOr<SmallVector<Output>> Importer::buildCompute(const Node &node,
                                                      const Flow &flow,
                                                      const Twine &name,
                                                      NameKind kind) {
  ComputeBuilder body(node.loc, name);
  NodeInputs inputs(*this, node, flow, body);
  OpContext op(node, inputs, body.getBody());
  if (op.getNumResults() == 0)
    return node.emitError() << "it has no output";
  if (failed(node.definition->import(op)) || op.hasFailed())
    return failure();
  for (Operation &built : body.getBody())
    if (failed(verify(&built)))
      return node.emitError() << "its inputs do not fit the op";
  guardChecks(body, flow);

  SmallVector<Type> types;
  for (auto [position, result] : llvm::enumerate(op.getResults()))
    types.push_back(node.is(Role::Update)
                        ? inputs.getType(position)
                        : cast<RankedTensorType>(result.getType())
                              .clone(node.getElementType(position)));
  OwningOpRef<graph::ComputeOp> compute =
      body.finish(op.getResults(), types, builder.getAfterAttr(inputs.after));

  // Without an entry, any constant may yet be fed.
  SmallVector<DenseElementsAttr> constants;
  if (mode != Mode::TranslateAll || compute->getInputs().empty())
    constants = foldIfSmall(*compute, builder);
  FlatSymbolRefAttr whole;
  if (constants.empty()) {
    bool isEffect = canFail(*compute);
    whole = builder.add(compute.release(), kind);
    if (isEffect)
      effects.insert(whole);
  }

  SmallVector<Output> results;
  for (auto [position, type] : llvm::enumerate(types)) {
    auto tensor = cast<RankedTensorType>(type);
    std::string own =
        position ? (name + ":" + Twine(position)).str() : name.str();
    FlatSymbolRefAttr symbol = whole;
    if (!whole)
      symbol =
          builder.add(graph::ConstantOp::create(
                          builder, node.loc, own,
                          constants[position].bitcast(tensor.getElementType()),
                          builder.getAfterAttr(flow.writes)),
                      kind);
    else if (position != 0)
      symbol = builder.add(graph::ResultOp::create(builder, node.loc, own,
                                                   whole.getValue(), position),
                           kind);
    results.push_back({symbol, tensor, flow});
    if (op.leavesItemsOpen)
      leaveItemsOpen(node, results.back());
  }
  return results;
}

LogicalResult Importer::importCompute(const Node &node, const Flow &flow) {
  auto results = buildCompute(node, flow, node.name, NameKind::Own);
  if (failed(results))
    return failure();
  for (auto [position, result] : llvm::enumerate(*results))
    define(node, position, result);
  return success();
}

Output Importer::copy(const Output &output, Port port) {
  ComputeBuilder compute(port.first->loc,
                         port.first->getOutputName(port.second));
  Value value = compute.getArgument(output.symbol, output.type);
  ArrayAttr after = builder.getAfterAttr(output.flow.writes);
  Output result = {
      builder.add(compute.finish(value, {output.type}, after).release(),
                  NameKind::Own),
      output.type, output.flow};
  result.original = output.original ? output.original : output.symbol;
  return result;
}
