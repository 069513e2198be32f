//===- Functions.cpp - One function on tensors as a graph -----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Conversion/TensorToGraph/Functions.h"

#include "Conversion/TensorToGraph/Computes.h"
#include "Decomposer.h"
#include "Globals.h"
#include "StageNames.h"
#include "Support/Diagnostics.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::weft;

/// Calls within calls can multiply a small module beyond all bounds.
static constexpr size_t maxInlinedOps = 1 << 20;

bool weft::isTensorFunction(func::FuncOp function) {
  return !function.isExternal() &&
         (llvm::any_of(function.getArgumentTypes(),
                       llvm::IsaPred<TensorType>) ||
          llvm::any_of(function.getResultTypes(), llvm::IsaPred<TensorType>));
}

/// The type of the node for an argument or a result, or null if there is none.
static RankedTensorType getNodeType(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  Type element = tensor ? tensor.getElementType() : type;
  Type stored = getStoredType(element);
  if (!stored || (tensor && tensor.getEncoding()))
    return nullptr;
  return RankedTensorType::get(
      tensor ? tensor.getShape() : ArrayRef<int64_t>(),
      element.isUnsignedInteger() && !element.isInteger(1) ? element : stored);
}

bool weft::canImport(Type type) { return ::getNodeType(type) != nullptr; }

/// Converts between a value of the function and its node.
static Value adapt(ImplicitLocOpBuilder &b, Value value, Type type) {
  if (!isa<TensorType>(value.getType()))
    value = tensor::FromElementsOp::create(
        b, RankedTensorType::get({}, value.getType()), value);
  Type tensor = isa<TensorType>(type) ? type : RankedTensorType::get({}, type);
  if (value.getType() != tensor)
    value = UnrealizedConversionCastOp::create(b, tensor, value).getResult(0);
  return tensor == type ? value
                        : tensor::ExtractOp::create(b, value, ValueRange());
}

namespace {
/// Copies the ops of functions, with their calls inlined.
struct BodyCopier {
  FailureOr<SmallVector<Value>> copy(OpBuilder &builder, func::FuncOp function,
                                     ValueRange arguments);
  LogicalResult inlineCall(func::CallOp call);

  const SymbolTable &callees;
  SetVector<Operation *> active = {};
  size_t numOps = 0;
};
} // namespace

LogicalResult BodyCopier::inlineCall(func::CallOp call) {
  auto callee = callees.lookup<func::FuncOp>(call.getCalleeAttr().getAttr());
  if (!callee || callee.isExternal())
    return refuse(call) << ": '" << call.getCallee() << "' has no body";
  if (active.contains(callee))
    return refuse(call) << ": '" << call.getCallee() << "' is recursive";
  if (numOps > maxInlinedOps)
    return refuse(call) << ": inlining takes more than " << maxInlinedOps
                        << " ops";
  OpBuilder builder(call);
  FailureOr<SmallVector<Value>> results =
      copy(builder, callee, call.getOperands());
  if (failed(results))
    return failure();
  call.replaceAllUsesWith(*results);
  call.erase();
  return success();
}

FailureOr<SmallVector<Value>> BodyCopier::copy(OpBuilder &builder,
                                               func::FuncOp function,
                                               ValueRange arguments) {
  Operation *exit = function.front().getTerminator();
  if (!isa<func::ReturnOp>(exit))
    return refuse(exit);
  active.insert(function);
  IRMapping mapping;
  mapping.map(function.getArguments(), arguments);
  SmallVector<func::CallOp> calls;
  for (Operation &op : function.front())
    builder.clone(op, mapping)->walk([&](Operation *copy) {
      ++numOps;
      if (auto call = dyn_cast<func::CallOp>(copy))
        calls.push_back(call);
    });
  for (func::CallOp call : calls)
    if (failed(inlineCall(call)))
      return failure();
  active.pop_back();
  exit = mapping.lookup(exit);
  SmallVector<Value> results(exit->getOperands());
  exit->erase();
  return results;
}

static FailureOr<SmallVector<Type>> getNodeTypes(func::FuncOp function,
                                                 TypeRange types) {
  SmallVector<Type> nodeTypes;
  for (Type type : types)
    if (!nodeTypes.emplace_back(getNodeType(type)))
      return refuse(function) << ": its signature has the type " << type;
  return nodeTypes;
}

OwningOpRef<graph::GraphOp> weft::importFunction(func::FuncOp function,
                                                 const SymbolTable &callees) {
  FailureOr<SmallVector<Type>> inputs =
      getNodeTypes(function, function.getArgumentTypes());
  if (failed(inputs))
    return nullptr;
  FailureOr<SmallVector<Type>> outputs =
      getNodeTypes(function, function.getResultTypes());
  if (failed(outputs))
    return nullptr;
  if (outputs->empty()) {
    refuse(function) << ": it has no results";
    return nullptr;
  }

  MLIRContext *context = function.getContext();
  context->loadDialect<graph::GraphDialect, tensor::TensorDialect>();
  ImplicitLocOpBuilder b(function.getLoc(), context);
  OwningOpRef<graph::GraphOp> graph = graph::GraphOp::create(
      b, function.getSymName(), arith::FastMathFlags::none,
      /*state_bytes=*/nullptr, /*source_name=*/nullptr);
  b.createBlock(&graph->getBodyRegion());
  SmallVector<Attribute> feeds, fetches;
  for (auto [i, type] : llvm::enumerate(*inputs)) {
    Location loc = function.getArgument(i).getLoc();
    // The dialect may have been loaded only after the function was verified.
    auto *dialect = context->getLoadedDialect<graph::GraphDialect>();
    for (NamedAttribute attr :
         function_interface_impl::getArgAttrs(function, i))
      if (attr.getNameDialect() == dialect &&
          failed(dialect->verifyRegionArgAttribute(function, 0, i, attr)))
        return nullptr;
    Attribute estimate =
        function.getArgAttr(i, dialect->getEstimateAttrHelper().getName());
    auto placeholder = graph::PlaceholderOp::create(
        b, loc, b.getStringAttr("arg" + Twine(i)), TypeAttr::get(type),
        cast_if_present<DenseI64ArrayAttr>(estimate),
        /*default_value=*/nullptr);
    if (failed(placeholder.verify()))
      return nullptr;
    feeds.push_back(graph::Nodes::getRef(placeholder));
  }

  auto compute = graph::ComputeOp::create(b, "result0", b.getArrayAttr(feeds),
                                          b.getTypeArrayAttr(*outputs),
                                          /*regroup=*/true, /*after=*/nullptr);
  fetches.push_back(graph::Nodes::getRef(compute));
  for (size_t i : llvm::seq<size_t>(1, outputs->size()))
    fetches.push_back(graph::Nodes::getRef(
        graph::ResultOp::create(b, ("result" + Twine(i)).str(), "result0", i)));
  auto entry =
      graph::EntryOp::create(b, "run", b.getArrayAttr(feeds),
                             b.getArrayAttr(fetches), /*commits=*/nullptr);

  Block *body = b.createBlock(&compute.getBodyRegion());
  SmallVector<Value> arguments;
  for (auto [argument, type] : llvm::zip(function.getArguments(), *inputs))
    arguments.push_back(adapt(b, body->addArgument(type, argument.getLoc()),
                              argument.getType()));
  FailureOr<SmallVector<Value>> results =
      BodyCopier{callees}.copy(b, function, arguments);
  if (failed(results))
    return nullptr;
  for (auto [result, type] : llvm::zip(*results, *outputs))
    result = adapt(b, result, type);
  graph::YieldOp::create(b, *results);
  if (failed(importGlobals(function, callees, compute, entry)))
    return nullptr;

  // Otherwise the stages would be named after the compute.
  body->walk([&](Operation *op) {
    if (getGivenName(op).empty() &&
        (isa<LoopLikeOpInterface>(op) ||
         llvm::any_of(op->getResultTypes(), llvm::IsaPred<TensorType>)))
      op->setLoc(NameLoc::get(b.getStringAttr(op->getName().stripDialect()),
                              op->getLoc()));
  });
  return graph;
}

OwningOpRef<graph::GraphOp>
weft::tryImportFunction(func::FuncOp function, const SymbolTable &callees,
                        std::optional<Diagnostic> &reason) {
  ThreadDiagnosticHandler capture(function.getContext(),
                                  [&](Diagnostic &error) {
                                    if (!reason)
                                      reason = std::move(error);
                                  });
  OwningOpRef<graph::GraphOp> graph = importFunction(function, callees);
  if (!graph)
    return nullptr;
  OwningOpRef<graph::GraphOp> trial = graph->clone();
  if (failed(expandTensorOps(*trial)) ||
      failed(decomposeComputes(*trial, {}, /*strict=*/true)))
    return nullptr;
  return graph;
}

void weft::remarkIsLeft(const Twine &subject, const Diagnostic &reason) {
  InFlightDiagnostic remark = emitRemark(reason.getLocation())
                              << subject
                              << " is left as it is: " << reason.str();
  for (const Diagnostic &note : reason.getNotes())
    remark.attachNote(note.getLocation()) << note.str();
}
