//===- InlineCalls.cpp - Replace calls by their callees -------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/Graph/Passes.h"

#include "Dialect/Graph/Nodes.h"
#include "Dialect/Schedule/ScheduleOps.h"
#include "Support/Suggestions.h"
#include "Transforms/Graph/Calls.h"
#include "llvm/ADT/SetVector.h"

namespace mlir::weft {
#define GEN_PASS_DEF_INLINECALLSPASS
#include "Transforms/Graph/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

using namespace mlir::weft::graph;
using schedule::ScheduleOp;

/// Calls within calls can multiply a small module beyond all bounds.
constexpr size_t maxInlinedOps = 1 << 20, maxDepth = 100;

SmallVector<StringAttr> weft::getCallees(GraphOp graph) {
  SmallVector<StringAttr> names;
  for (Operation &node : graph.getOps())
    if (isa<CallOp, IterateOp>(node))
      names.push_back(node.getAttrOfType<StringAttr>("callee"));
  return names;
}

/// Moves the flags of `graph` onto its ops, which can then join any other.
static void spellOutFastMath(GraphOp graph) {
  graph.walk([&](arith::ArithFastMathInterface op) {
    arith::FastMathFlagsAttr own = op.getFastMathFlagsAttr();
    op->setAttr(op.getFastMathAttrName(),
                arith::FastMathFlagsAttr::get(
                    op->getContext(), own ? own.getValue() | graph.getFastmath()
                                          : graph.getFastmath()));
  });
}

namespace {
/// Copies one callee into its caller.
class CallSite {
public:
  CallSite(Nodes &nodes, Operation *call, GraphOp callee);

  LogicalResult copyNodes();
  void copyDirectives(ScheduleOp from, ScheduleOp to);

  /// The nodes that have the results.
  SmallVector<FlatSymbolRefAttr> results;

private:
  FlatSymbolRefAttr getCopy(StringRef name) const {
    return FlatSymbolRefAttr::get(
        StringAttr::get(call->getContext(), prefix + name));
  }
  FailureOr<PlaceholderOp> bind(Attribute name);
  FailureOr<FlatSymbolRefAttr> findTensor(Attribute name);
  LogicalResult add(Operation *node);
  LogicalResult addAlias(PlaceholderOp placeholder, Attribute source);
  LogicalResult addLoop(IterateOp iterate);

  Nodes &nodes;
  Operation *call;
  Nodes callee;
  std::string prefix;
  ImplicitLocOpBuilder builder;
  AttrTypeReplacer rename;
  DenseSet<Operation *> bound;
};

class Inliner {
public:
  explicit Inliner(ModuleOp module) : module(module), symbols(module) {
    for (ScheduleOp schedule : module.getOps<ScheduleOp>())
      schedules[schedule.getGraphAttr().getAttr()].push_back(schedule);
  }

  LogicalResult run();

private:
  LogicalResult flatten(GraphOp graph);
  FailureOr<GraphOp> findCallee(Operation *call);
  void mergeSchedules(GraphOp caller, GraphOp callee, CallSite &site);

  ModuleOp module;
  SymbolTable symbols;
  DenseMap<StringAttr, SmallVector<ScheduleOp>> schedules;
  SetVector<Operation *> active, called;
  size_t numOps = 0;
};
} // namespace

//===----------------------------------------------------------------------===//
// One call
//===----------------------------------------------------------------------===//

CallSite::CallSite(Nodes &nodes, Operation *call, GraphOp callee)
    : nodes(nodes), call(call), callee(callee),
      prefix((Nodes::getName(call).getValue() + "/").str()),
      builder(call->getLoc(), call) {
  rename.addReplacement([this](FlatSymbolRefAttr name) {
    return std::pair<Attribute, WalkResult>(getCopy(name.getValue()),
                                            WalkResult::skip());
  });
}

LogicalResult CallSite::add(Operation *node) {
  Operation *holder = nodes.lookup(Nodes::getName(node));
  if (!holder) {
    nodes.insert(node);
    return success();
  }
  InFlightDiagnostic error = emitError(call->getLoc(), "this needs the name '");
  error << Nodes::getName(node).getValue() << "' for a node of its callee";
  error.attachNote(holder->getLoc()) << "the name is taken by this";
  node->erase();
  return error;
}

FailureOr<FlatSymbolRefAttr> CallSite::findTensor(Attribute name) {
  StringRef text = cast<StringAttr>(name);
  FailureOr<Operation *> node = callee.resolve(text, call->getLoc());
  if (failed(node))
    return failure();
  if (!Nodes::isTensor(*node))
    return emitError(call->getLoc(), "the callee's '")
           << text
           << "' is no tensor node; 'graph.realize' makes one of a stage";
  return getCopy(text);
}

FailureOr<PlaceholderOp> CallSite::bind(Attribute name) {
  if (failed(findTensor(name)))
    return failure();
  auto placeholder = callee.lookup<PlaceholderOp>(cast<StringAttr>(name));
  if (!placeholder)
    return emitError(call->getLoc(), "the callee's '")
           << cast<StringAttr>(name).getValue() << "' is no placeholder";
  bound.insert(placeholder);
  return placeholder;
}

LogicalResult CallSite::addAlias(PlaceholderOp placeholder, Attribute source) {
  return add(AliasOp::create(
      builder, getCopy(placeholder.getSymName()).getAttr(),
      cast<FlatSymbolRefAttr>(source), placeholder.getTypeAttr()));
}

LogicalResult CallSite::addLoop(IterateOp iterate) {
  FlatSymbolRefAttr loop = getCopy("(loop)"), end = getCopy("(repeat)");
  if (StringAttr name = iterate.getCounterAttr()) {
    FailureOr<PlaceholderOp> counter = bind(name);
    if (failed(counter) || failed(addAlias(*counter, loop)))
      return failure();
  }
  SmallVector<Attribute> carries;
  for (auto [name, start] :
       llvm::zip_equal(iterate.getCarried(), iterate.getStarts())) {
    FailureOr<PlaceholderOp> carried = bind(name);
    if (failed(carried))
      return failure();
    carries.push_back(getCopy(carried->getSymName()));
    if (failed(add(CarryOp::create(
            builder, getCopy(carried->getSymName()).getAttr(),
            cast<FlatSymbolRefAttr>(start), loop, carried->getTypeAttr()))))
      return failure();
  }
  FailureOr<FlatSymbolRefAttr> until = iterate.getUntil()
                                           ? findTensor(iterate.getUntilAttr())
                                           : FlatSymbolRefAttr();
  if (failed(until) ||
      failed(add(
          LoopOp::create(builder, loop.getValue(), iterate.getStepsAttr()))) ||
      failed(add(RepeatOp::create(
          builder, end.getAttr(), loop, builder.getArrayAttr(carries),
          builder.getArrayAttr(llvm::to_vector_of<Attribute>(results)), *until,
          /*after=*/nullptr))))
    return failure();
  for (auto [result, name, carry] :
       llvm::zip_equal(results, iterate.getCarried(), carries)) {
    result = getCopy((cast<StringAttr>(name).getValue() + "(final)").str());
    if (failed(add(FinalOp::create(builder, result.getAttr(),
                                   cast<FlatSymbolRefAttr>(carry), end))))
      return failure();
  }
  return success();
}

LogicalResult CallSite::copyNodes() {
  auto getList = [&](StringRef key) {
    return call->getAttrOfType<ArrayAttr>(key);
  };
  for (auto [name, input] :
       llvm::zip_equal(getList("parameters"), getList("inputs"))) {
    FailureOr<PlaceholderOp> parameter = bind(name);
    if (failed(parameter) || failed(addAlias(*parameter, input)))
      return failure();
  }
  for (Attribute name : getList("outputs")) {
    FailureOr<FlatSymbolRefAttr> output = findTensor(name);
    if (failed(output))
      return failure();
    results.push_back(*output);
  }
  if (auto iterate = dyn_cast<IterateOp>(call);
      iterate && failed(addLoop(iterate)))
    return failure();

  for (Operation &node : callee.getGraph().getOps()) {
    if (isa<EntryOp>(node) || bound.contains(&node))
      continue;
    auto placeholder = dyn_cast<PlaceholderOp>(node);
    if (isa<VariableOp>(node) ||
        (placeholder && !placeholder.getDefaultValue())) {
      InFlightDiagnostic error = emitError(call->getLoc(), "the callee's '");
      error << Nodes::getName(&node).getValue()
            << (placeholder ? "' is not bound, and has no default"
                            : "' is a variable; pass its value in, and assign "
                              "a result to it here");
      error.attachNote(node.getLoc()) << "it is declared here";
      return error;
    }
    if (placeholder) {
      if (failed(
              addAlias(placeholder, getCopy(*placeholder.getDefaultValue()))))
        return failure();
      continue;
    }
    Operation *copy = builder.clone(node);
    SymbolTable::setSymbolName(copy, getCopy(Nodes::getName(&node)).getAttr());
    rename.recursivelyReplaceElementsIn(copy);
    if (failed(add(copy)))
      return failure();
  }
  return success();
}

/// The caller has the last word on a stage.
void CallSite::copyDirectives(ScheduleOp from, ScheduleOp to) {
  DenseSet<Attribute> settled;
  for (auto block : to.getOps<schedule::StageOp>())
    settled.insert(block.getStageAttr());
  auto end = OpBuilder::atBlockEnd(to.getBody());
  for (Operation &directive : from.getOps()) {
    auto block = dyn_cast<schedule::StageOp>(directive);
    if (block ? !settled.contains(getCopy(block.getStage()))
              : !isa<schedule::AutoOp>(directive) ||
                    to.getOps<schedule::AutoOp>().empty())
      rename.recursivelyReplaceElementsIn(end.clone(directive));
  }
}

//===----------------------------------------------------------------------===//
// All calls
//===----------------------------------------------------------------------===//

void Inliner::mergeSchedules(GraphOp caller, GraphOp callee, CallSite &site) {
  SmallVector<ScheduleOp> theirs = schedules.lookup(callee.getSymNameAttr());
  if (theirs.empty())
    return;
  auto find = [](ArrayRef<ScheduleOp> list, ScheduleOp other) {
    const auto *found = llvm::find_if(list, [&](ScheduleOp schedule) {
      return schedule.getName() == other.getName();
    });
    return found == list.end() ? ScheduleOp() : *found;
  };
  SmallVector<ScheduleOp> &ours = schedules[caller.getSymNameAttr()];
  auto builder = OpBuilder::atBlockEnd(module.getBody());
  if (ours.empty()) {
    ours.push_back(ScheduleOp::create(
        builder, theirs.front().getLoc(), theirs.front().getName(),
        caller.getSymName(), theirs.front().getGenerated()));
    auto inside =
        OpBuilder::atBlockEnd(&ours.front().getBodyRegion().emplaceBlock());
    schedule::AutoOp::create(inside, caller.getLoc());
  }
  for (ScheduleOp schedule : theirs)
    if (!find(ours, schedule))
      ours.emplace_back(cast<ScheduleOp>(builder.clone(*ours.front())))
          .setName(schedule.getName());
  for (ScheduleOp schedule : ours) {
    ScheduleOp namesake = find(theirs, schedule);
    site.copyDirectives(namesake ? namesake : theirs.front(), schedule);
  }
}

FailureOr<GraphOp> Inliner::findCallee(Operation *call) {
  auto name = call->getAttrOfType<StringAttr>("callee");
  auto callee = symbols.lookup<GraphOp>(name);
  if (!callee) {
    InFlightDiagnostic error = emitError(call->getLoc(), "no graph named '");
    error << name.getValue() << "'";
    suggestNames(error, name,
                 llvm::map_to_vector(module.getOps<GraphOp>(),
                                     std::mem_fn(&GraphOp::getSymName)),
                 "graphs");
    return error;
  }
  if (active.contains(callee))
    return emitError(call->getLoc(), "'")
           << name.getValue()
           << "' would call itself; use 'graph.iterate' in another graph";
  if (active.size() <= maxDepth && failed(flatten(callee)))
    return failure();
  callee.walk([&](Operation *) { ++numOps; });
  if (numOps > maxInlinedOps || active.size() > maxDepth)
    return emitError(call->getLoc(), "calls may lie ")
           << maxDepth << " deep, and add " << maxInlinedOps << " ops in all";
  called.insert(callee);
  return callee;
}

LogicalResult Inliner::flatten(GraphOp graph) {
  if (getCallees(graph).empty())
    return success();
  active.insert(graph);
  Nodes nodes(graph);
  DenseMap<Attribute, SmallVector<ResultOp>> results;
  for (ResultOp result : graph.getOps<ResultOp>())
    results[result.getComputeAttr()].push_back(result);

  for (Operation *call :
       llvm::filter_to_vector(llvm::make_pointer_range(graph.getOps()),
                              llvm::IsaPred<CallOp, IterateOp>)) {
    FailureOr<GraphOp> callee = findCallee(call);
    if (failed(callee))
      return failure();
    if (callee->getFastmath() != graph.getFastmath()) {
      spellOutFastMath(graph);
      spellOutFastMath(*callee);
      graph.setFastmath(arith::FastMathFlags::none);
    }
    CallSite site(nodes, call, *callee);
    if (failed(site.copyNodes()))
      return failure();
    mergeSchedules(graph, *callee, site);

    auto replace = [&](Operation *node, unsigned position) {
      OpBuilder builder(node);
      auto alias = AliasOp::create(builder, node->getLoc(),
                                   Nodes::getName(node), site.results[position],
                                   TypeAttr::get(nodes.getTensorType(node)));
      nodes.erase(node);
      nodes.insert(alias);
    };
    for (ResultOp result : results.lookup(Nodes::getRef(call)))
      replace(result, result.getPosition());
    replace(call, 0);
  }
  active.pop_back();
  // Only now can the types on both sides of each call be compared.
  return graph.verifyRegions();
}

LogicalResult Inliner::run() {
  for (GraphOp graph : module.getOps<GraphOp>())
    if (failed(flatten(graph)))
      return failure();
  for (Operation *callee : called) {
    if (!cast<GraphOp>(callee).getOps<EntryOp>().empty())
      continue;
    for (ScheduleOp schedule : schedules.lookup(Nodes::getName(callee)))
      schedule.erase();
    callee->erase();
  }
  return success();
}

LogicalResult weft::inlineCalls(ModuleOp module) {
  return Inliner(module).run();
}

namespace {
struct InlineCallsPass final
    : weft::impl::InlineCallsPassBase<InlineCallsPass> {
  void runOnOperation() override {
    if (failed(inlineCalls(getOperation())))
      signalPassFailure();
  }
};
} // namespace
