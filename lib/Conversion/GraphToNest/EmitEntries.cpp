//===- EmitEntries.cpp - The function around each run ---------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Conversion/GraphToNest/Passes.h"

#include "Analysis/ScheduleTable.h"
#include "PartBinder.h"
#include "ScopeEmitter.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/DialectResourceBlobManager.h"

namespace mlir::weft {
#define GEN_PASS_DEF_EMITENTRIESPASS
#include "Conversion/GraphToNest/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

using graph::Nodes;

/// Reports if an exported function cannot have this name.
static LogicalResult checkIsFree(SymbolTable &symbols, StringRef name,
                                 Location loc) {
  Operation *holder = symbols.lookup(name);
  if (!holder)
    return success();
  InFlightDiagnostic error = emitError(loc, "the function '")
                             << name << "' would have the name of another "
                             << "symbol; rename the graph or the entry";
  error.attachNote(holder->getLoc()) << "the name is taken by this";
  return error;
}

namespace {
/// Builds one of the two functions of an entry.
class EntryBuilder {
public:
  /// `schedule` may be null without loops and windows.
  EntryBuilder(const LoopScopes &scopes, graph::EntryOp entry,
               schedule::ScheduleOp schedule, SymbolTable &symbols,
               bool offloads);

  LogicalResult emitRun();
  LogicalResult emitShapes();

private:
  LogicalResult start(const Twine &suffix);
  LogicalResult bindWindows();
  void addArguments(ArrayRef<Operation *> tensors, nest::Role role);
  Value getMemRef(Operation *node) { return binder.getInfo(node).memref; }
  Value emitConstant(graph::ConstantOp constant);
  Value viewState(Operation *node, int64_t offset);
  Value getStoredValue(graph::VariableOp variable);
  void checkState();
  void bindInputs();
  LogicalResult saveOverwrittenFeeds();
  void emitCommits();

  const LoopScopes &scopes;
  const NodeGraph &graph;
  const Nodes &nodes;
  graph::EntryOp entry;
  schedule::ScheduleOp schedule;
  SymbolTable &symbols;
  SmallVector<Operation *> feeds, fetches;

  ImplicitLocOpBuilder builder;
  IndexEmitter indices;
  TensorBinder binder;
  ScopeEmitter emitter;
  nest::EntryOp function;
  /// For an entry with windows. Without, each fetch has an empty list of
  /// ranges.
  std::optional<PartBinder> parts;
  SmallVector<PartBinder::Ranges> windows;
  Value state;
  /// Each variable has one view, so that `weft-update-in-place` sees all uses.
  DenseMap<Operation *, Value> storedValues;
};
} // namespace

EntryBuilder::EntryBuilder(const LoopScopes &scopes, graph::EntryOp entry,
                           schedule::ScheduleOp schedule, SymbolTable &symbols,
                           bool offloads)
    : scopes(scopes), graph(scopes.getGraph()), nodes(graph.getNodes()),
      entry(entry), schedule(schedule), symbols(symbols),
      builder(entry.getLoc(), entry.getContext()),
      binder(graph, builder, indices),
      emitter(scopes, schedule, symbols, binder, builder, indices, offloads) {
  for (auto name : entry.getFeedsAttr().getAsRange<FlatSymbolRefAttr>())
    feeds.push_back(nodes.lookup(name));
  for (auto name : entry.getFetches().getAsRange<FlatSymbolRefAttr>())
    if (Operation *node = nodes.lookup(name); Nodes::isTensor(node))
      fetches.push_back(node);
}

/// Creates the function, and finds all extents from its feeds.
LogicalResult EntryBuilder::start(const Twine &suffix) {
  std::string name =
      (nodes.getGraph().getUserName() + "_" + entry.getSymName() + suffix)
          .str();
  if (failed(checkIsFree(symbols, name, entry.getLoc())))
    return failure();
  function = nest::EntryOp::create(builder, name);
  symbols.insert(function);
  addArguments(feeds, nest::Role::Feed);
  builder.setInsertionPointToEnd(&function.front());
  if (graph::takesWindows(entry))
    return bindWindows();
  windows.resize(fetches.size());
  for (auto [node, argument] : llvm::zip(feeds, function.getArguments()))
    if (failed(binder.bindFeed(node, argument)))
      return failure();
  return binder.bindExtents(scopes.getNodes(nullptr));
}

LogicalResult EntryBuilder::bindWindows() {
  for (auto commit : entry.getCommitsAttr().getAsRange<graph::CommitAttr>())
    return emitError(nodes.lookup(commit.getValue())->getLoc(),
                     "a run with windows cannot assign to '")
           << commit.getVariable().getValue()
           << "', since each window would do so again";
  int64_t count = 0;
  for (Operation *node : llvm::concat<Operation *>(feeds, fetches))
    count += 2 * int64_t(nodes.getRank(node));
  parts.emplace(
      scopes, binder, builder, indices,
      function.appendArgument(MemRefType::get(count, builder.getI64Type()),
                              nest::Role::Frames));
  for (auto [node, argument] : llvm::zip(feeds, function.getArguments()))
    if (failed(parts->bindFeed(node, argument)))
      return failure();
  if (failed(binder.bindExtents(scopes.getNodes(nullptr))))
    return failure();
  for (Operation *node : fetches) {
    std::optional<PartBinder::Ranges> window = parts->addWindow(node);
    if (!window)
      return failure();
    windows.push_back(*window);
  }
  parts->findParts(schedule);
  return success();
}

void EntryBuilder::addArguments(ArrayRef<Operation *> tensors,
                                nest::Role role) {
  auto types = llvm::map_to_vector(tensors, [&](Operation *node) -> Type {
    return getArgumentType(nodes.getTensorType(node));
  });
  function.appendArguments(types, role);
}

LogicalResult EntryBuilder::emitShapes() {
  if (failed(start("_shapes")))
    return failure();
  SmallVector<Expr> numbers;
  for (Operation *node : fetches)
    numbers.append(binder.getInfo(node).extents);
  SmallVector<PartBinder::Ranges> boxes = windows;
  if (parts)
    for (Operation *node : feeds)
      boxes.push_back(parts->getNeeds(node));
  for (ArrayRef<Interval> box : boxes) {
    for (Interval range : box)
      numbers.push_back(range.min);
    for (Interval range : box)
      numbers.push_back(range.getExtent());
  }

  Value extents = function.appendArgument(
      MemRefType::get(int64_t(numbers.size()), builder.getI64Type()),
      nest::Role::Extents);
  for (auto [position, number] : llvm::enumerate(numbers)) {
    Value value = arith::IndexCastOp::create(
        builder, builder.getI64Type(),
        indices.emit(builder, builder.getLoc(), number));
    memref::StoreOp::create(
        builder, value, extents,
        indices.emit(builder, builder.getLoc(), int64_t(position)));
  }
  return indices.finish(function);
}

Value EntryBuilder::emitConstant(graph::ConstantOp constant) {
  MemRefType type = getDenseType(nodes.getTensorType(constant));
  ElementsAttr value = constant.getValue();
  if (auto dense = dyn_cast<DenseElementsAttr>(value))
    value = dense.bitcast(type.getElementType());
  else
    value = DenseResourceElementsAttr::get(
        value.getShapedType().clone(type.getElementType()),
        cast<DenseResourceElementsAttr>(value).getRawHandle());
  // The user's name could be that of a function which the code calls.
  OpBuilder detached(builder.getContext());
  auto global = memref::GlobalOp::create(
      detached, constant.getLoc(),
      (function.getSymName() + ".constant." +
       Twine(graph.getPosition(constant)))
          .str(),
      builder.getStringAttr("private"), type, value, /*constant=*/true,
      builder.getI64IntegerAttr(stateAlignment));
  StringAttr name = symbols.insert(global, function->getIterator());
  return memref::GetGlobalOp::create(builder, constant.getLoc(), type, name);
}

/// The bytes at `offset`, in the type of `node`.
Value EntryBuilder::viewState(Operation *node, int64_t offset) {
  Location loc = node->getLoc();
  return memref::ViewOp::create(
      builder, loc, getDenseType(nodes.getTensorType(node)), state,
      indices.emit(builder, loc, offset), ValueRange());
}

Value EntryBuilder::getStoredValue(graph::VariableOp variable) {
  return nest::VariableOp::create(
      builder, variable.getLoc(), getDenseType(nodes.getTensorType(variable)),
      state, weftGetValueOffset(int64_t(*variable.getOffset())));
}

void EntryBuilder::checkState() {
  Location loc = entry.getLoc();
  Expr needed = indices.getConstant(*nodes.getGraph().getStateBytes());
  Value size = memref::DimOp::create(builder, state, 0);
  Failure tooSmall(Status::WrongShape, loc);
  tooSmall << "the state has " << indices.read(size) << " bytes, but needs "
           << needed;
  tooSmall.unless(builder, indices,
                  arith::CmpIOp::create(builder, arith::CmpIPredicate::sge,
                                        size,
                                        indices.emit(builder, loc, needed)));

  // Each use of a variable's starting value goes through an alias.
  DenseSet<Operation *> settled(feeds.begin(), feeds.end());
  for (auto alias : nodes.getGraph().getOps<graph::AliasOp>()) {
    auto variable = nodes.lookup<graph::VariableOp>(alias.getSourceAttr());
    if (!variable || alias.getOrZero() || !settled.insert(variable).second)
      continue;
    Value flag = memref::LoadOp::create(
        builder, state, indices.emit(builder, loc, *variable.getOffset()));
    Value isSet =
        arith::CmpIOp::create(builder, arith::CmpIPredicate::ne, flag,
                              arith::ConstantIntOp::create(builder, 0, 8));
    Failure uninitialized(Status::Uninitialized, alias.getLoc());
    uninitialized << "the variable " << variable.getSymNameAttr()
                  << " is uninitialized";
    if (StringAttr why = cast<graph::GraphDialect>(variable->getDialect())
                             ->getNoPresetAttrHelper()
                             .getAttr(variable))
      uninitialized << ": " << why.getValue();
    uninitialized
        .attachNote(variable.getLoc(),
                    "first run an initializer or an assign that sets it")
        .unless(builder, indices, isSet);
  }
}

void EntryBuilder::bindInputs() {
  for (Operation *node : scopes.getNodes(nullptr)) {
    if (!Nodes::isTensor(node) || getMemRef(node))
      continue;
    TensorInfo info = binder.getInfo(node);
    if (auto constant = dyn_cast<graph::ConstantOp>(node)) {
      info.memref = emitConstant(constant);
    } else if (auto variable = dyn_cast<graph::VariableOp>(node)) {
      info.memref = storedValues.at(variable);
      if (isIntegerScalar(nodes.getTensorType(node)))
        info.parameter = binder.loadParameter(node, info.memref);
    } else if (auto test = dyn_cast<graph::IsInitializedOp>(node)) {
      auto variable = nodes.lookup<graph::VariableOp>(test.getVariableAttr());
      info.memref = viewState(node, *variable.getOffset());
      info.parameter = binder.loadParameter(node, info.memref);
    }
    binder.tensors.add(Nodes::getName(node), info);
  }
}

/// `weft-read-in-place` drops each copy that the schedule does not need.
LogicalResult EntryBuilder::saveOverwrittenFeeds() {
  MLIRContext *context = builder.getContext();
  DenseI64ArrayAttr positions =
      graph::GraphDialect::InPlaceAttrHelper(context).getAttr(entry);
  if (!positions)
    return success();
  for (auto [output, position] : llvm::enumerate(positions.asArrayRef())) {
    if (position == -1)
      continue;
    if (output >= fetches.size() || size_t(position) >= feeds.size())
      return emitError(entry.getLoc(), "'graph.in_place' is out of range");
    Operation *feed = feeds[position];
    TensorInfo info = binder.getInfo(feed);
    Value copy = emitter.allocate(feed);
    nest::NestDialect::CopyOfAttrHelper(context).setAttr(
        copy.getDefiningOp(),
        builder.getI64IntegerAttr(int64_t(feeds.size() + output)));
    emitter.emitCopy(feed, std::exchange(info.memref, copy), copy);
    binder.tensors.add(Nodes::getName(feed), info);
  }
  return success();
}

void EntryBuilder::emitCommits() {
  // A value that lies in the state is copied out first, or a swap would lose
  // it. On a GPU, so is a slot of a loop: a variable takes over whole buffers.
  SmallVector<std::pair<graph::VariableOp, Value>> commits;
  for (auto commit : entry.getCommitsAttr().getAsRange<graph::CommitAttr>()) {
    auto variable = nodes.lookup<graph::VariableOp>(commit.getVariable());
    Operation *value = nodes.lookup(commit.getValue());
    Value source = getMemRef(value);
    Operation *origin = binder.getOrigin(value);
    if (isa<graph::VariableOp, graph::IsInitializedOp>(origin) ||
        (isa<graph::FinalOp>(origin) && emitter.isCopiedOnGpu(variable))) {
      source = emitter.allocate(variable);
      emitter.emitCopy(variable, getMemRef(value), source);
    }
    commits.emplace_back(variable, source);
  }
  for (auto [variable, source] : commits)
    emitter.emitCopy(variable, source, storedValues.at(variable));
  for (graph::VariableOp variable : llvm::make_first_range(commits)) {
    for (auto [byte, value] : {std::pair<int, int>(0, 1), {WeftIsStamped, 0}}) {
      Value flag = arith::ConstantIntOp::create(builder, value, 8);
      memref::StoreOp::create(
          builder, flag, state,
          indices.emit(builder, builder.getLoc(),
                       int64_t(*variable.getOffset()) + byte));
    }
  }
}

LogicalResult EntryBuilder::emitRun() {
  if (failed(start("")))
    return failure();
  addArguments(fetches, nest::Role::Output);

  if (parts)
    for (auto [node, argument] : llvm::zip(feeds, function.getArguments()))
      if (failed(parts->bindPart(node, argument)))
        return failure();

  // A realize goes straight into the first output that asks for just it.
  SmallVector<Value> outputs;
  DenseMap<Operation *, Value> firstOutputs;
  for (auto [node, window, argument] :
       llvm::zip(fetches, windows,
                 function.getArguments().take_back(fetches.size()))) {
    outputs.push_back(binder.checkArgument(node, argument, "output", window));
    Operation *origin = binder.getOrigin(node);
    if (llvm::equal(window, binder.getInfo(origin).part, isSame))
      firstOutputs.try_emplace(origin, outputs.back());
  }
  if (nodes.getGraph().getStateBytes().value_or(0) > 0) {
    state = function.appendArgument(
        MemRefType::get(ShapedType::kDynamic, builder.getI8Type()),
        nest::Role::State);
    checkState();
    for (auto variable : nodes.getGraph().getOps<graph::VariableOp>())
      storedValues[variable] = getStoredValue(variable);
  }
  bindInputs();
  if (failed(saveOverwrittenFeeds()) ||
      failed(emitter.emitScope(scopes.getNodes(nullptr), firstOutputs)))
    return failure();
  for (auto [node, window, output] : llvm::zip(fetches, windows, outputs)) {
    if (getMemRef(node) == output)
      continue;
    if (window.empty())
      emitter.emitCopy(node, getMemRef(node), output);
    else
      emitter.emitCrop(node, window, output);
  }
  emitCommits();
  return indices.finish(function);
}

static LogicalResult emitStateBytes(graph::GraphOp graph,
                                    SymbolTable &symbols) {
  ImplicitLocOpBuilder builder(graph.getLoc(), graph.getContext());
  std::string name = (graph.getUserName() + "_state_bytes").str();
  if (failed(checkIsFree(symbols, name, graph.getLoc())))
    return failure();
  auto function = func::FuncOp::create(
      builder, name, builder.getFunctionType({}, builder.getI64Type()));
  function->setAttr("llvm.emit_c_interface", builder.getUnitAttr());
  symbols.insert(function);
  builder.setInsertionPointToEnd(function.addEntryBlock());
  Value bytes =
      arith::ConstantIntOp::create(builder, *graph.getStateBytes(), 64);
  func::ReturnOp::create(builder, bytes);
  return success();
}

static LogicalResult emitEntries(ModuleOp module, bool offloads) {
  SymbolTable symbols(module);
  ScheduleTable schedules(module);
  DenseSet<StringRef> graphsWithState;
  for (auto graph : llvm::to_vector(module.getOps<graph::GraphOp>())) {
    auto entries = graph.getOps<graph::EntryOp>();
    graph::EntryOp entry =
        llvm::hasSingleElement(entries) ? *entries.begin() : nullptr;
    bool hasState = graph.getStateBytes().value_or(0) > 0;
    if (!entry || !entry.getFeeds() || !entry.getCommits() ||
        llvm::any_of(graph.getOps<graph::VariableOp>(), [&](auto variable) {
          return !hasState || !variable.getOffset();
        }))
      return emitError(graph.getLoc(), "run weft-expand-variables, "
                                       "weft-prune-to-entries and "
                                       "weft-order-state first");
    FailureOr<NodeGraph> nodes = NodeGraph::create(graph);
    if (failed(nodes))
      return failure();
    LoopScopes scopes(*nodes);
    FailureOr<schedule::ScheduleOp> schedule =
        scopes.hasLoops() || graph::takesWindows(entry)
            ? schedules.getSelected(graph)
            : schedule::ScheduleOp();
    if (failed(schedule) || failed(scopes.verify()) ||
        failed(EntryBuilder(scopes, entry, *schedule, symbols, offloads)
                   .emitRun()) ||
        failed(EntryBuilder(scopes, entry, *schedule, symbols, offloads)
                   .emitShapes()))
      return failure();
    entry.erase();
    for (auto require :
         llvm::make_early_inc_range(graph.getOps<graph::RequireOp>()))
      require.erase();
    if (hasState && graphsWithState.insert(graph.getUserName()).second &&
        failed(emitStateBytes(graph, symbols)))
      return failure();
    // Each of its pipelines has a graph of its own.
    if (scopes.hasLoops()) {
      schedule->erase();
      symbols.erase(graph);
    }
  }
  return success();
}

namespace {
struct EmitEntriesPass final
    : weft::impl::EmitEntriesPassBase<EmitEntriesPass> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(emitEntries(getOperation(), offload)))
      signalPassFailure();
  }
};
} // namespace
