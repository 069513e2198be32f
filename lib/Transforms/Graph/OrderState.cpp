//===- OrderState.cpp - Reads and assigns as pure dataflow ----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   assign @set(@v, @x)              alias @set = @x
//   assign_add @bump(@v, @y)     =>  realize @bump = (@set + @y)[...]
//   read @r = @v after [@set]        alias @r = @set
//   entry fetches [@r, @bump]        entry fetches [...] commits [@v = @bump]
//
//===----------------------------------------------------------------------===//

#include "Analysis/LoopScopes.h"
#include "Analysis/ScheduleTable.h"
#include "Analysis/TensorTable.h"
#include "Support/Processor.h"
#include "Transforms/Graph/Passes.h"
#include "Transforms/Graph/UniqueNames.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/ADT/bit.h"

namespace mlir::weft {
#define GEN_PASS_DEF_ORDERSTATEPASS
#include "Transforms/Graph/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::graph;

//===----------------------------------------------------------------------===//
// What each read sees
//===----------------------------------------------------------------------===//

/// Maps each read to the last assign to its variable that it depends on, if
/// there is one. `assigns` is in the order of the run.
///
/// This is a reachability question for each pair of a read and an assign. One
/// sweep over the graph answers it for 64 assigns, with a bit for each.
static DenseMap<Operation *, Operation *>
findAssignsSeen(const NodeGraph &graph, ArrayRef<AssignOpInterface> assigns) {
  SmallVector<std::pair<Operation *, Attribute>> reads;
  for (Operation *node : graph.getOrder())
    TypeSwitch<Operation *>(node).Case<ReadOp, IsInitializedOp>([&](auto read) {
      if (read.getAfter())
        reads.emplace_back(read, read.getVariableAttr());
    });
  DenseMap<Operation *, Operation *> seen;
  if (reads.empty())
    return seen;

  SmallVector<std::pair<unsigned, unsigned>> edges;
  for (Operation *node : graph.getOrder())
    for (const Dependency &edge : graph.getDependencies(node))
      edges.emplace_back(graph.getPosition(node), graph.getPosition(edge.node));

  while (!assigns.empty()) {
    ArrayRef<AssignOpInterface> batch = assigns.take_front(64);
    assigns = assigns.drop_front(batch.size());

    SmallVector<uint64_t> reached(graph.getOrder().size());
    DenseMap<Attribute, uint64_t> assignsTo;
    uint64_t bit = 1;
    for (AssignOpInterface assign : batch) {
      reached[graph.getPosition(assign)] = bit;
      assignsTo[assign.getVariableAttr()] |= bit;
      bit <<= 1;
    }
    for (auto [node, dependency] : edges)
      reached[node] |= reached[dependency];
    for (auto [read, variable] : reads)
      if (uint64_t bits =
              reached[graph.getPosition(read)] & assignsTo.lookup(variable))
        seen[read] = batch[llvm::bit_width(bits) - 1];
  }
  return seen;
}

//===----------------------------------------------------------------------===//
// Rewriting
//===----------------------------------------------------------------------===//

namespace {
/// Creates the replacements of reads and assigns, next to them and with their
/// names. The originals stay until the end, since `nodes` refers to them.
class StateRewriter {
public:
  StateRewriter(const Nodes &nodes, ArrayRef<schedule::ScheduleOp> schedules,
                unsigned vectorBits, bool gpu)
      : nodes(nodes), schedules(schedules), vectorBits(vectorBits), gpu(gpu),
        names(nodes.getGraph(), schedules),
        builder(nodes.getGraph().getContext()) {}

  /// Assigns must come in the order of the run.
  void rewrite(AssignOpInterface assign);
  /// Reads must come after all assigns. `seen` is null for the starting value.
  void rewrite(ReadOp read, Operation *seen);
  void rewrite(EntryOp entry);

private:
  FlatSymbolRefAttr createAlias(Operation *node, StringAttr name,
                                FlatSymbolRefAttr source);
  void createAccumulation(AssignOpInterface assign, FlatSymbolRefAttr previous);
  void vectorize(StageOp stage, RankedTensorType type);
  void mapToDevice(StageOp stage);

  const Nodes &nodes;
  ArrayRef<schedule::ScheduleOp> schedules;
  unsigned vectorBits;
  bool gpu;
  UniqueNames names;
  OpBuilder builder;
  /// The last assign so far to each variable.
  DenseMap<Attribute, FlatSymbolRefAttr> latest;
};
} // namespace

/// Creates an alias with the type and the location of `node`.
FlatSymbolRefAttr StateRewriter::createAlias(Operation *node, StringAttr name,
                                             FlatSymbolRefAttr source) {
  AliasOp::create(builder, node->getLoc(), name, source,
                  TypeAttr::get(nodes.getTensorType(node)));
  return FlatSymbolRefAttr::get(name);
}

void StateRewriter::createAccumulation(AssignOpInterface assign,
                                       FlatSymbolRefAttr previous) {
  Location loc = assign.getLoc();
  StringRef name = assign.getSymNameAttr();
  RankedTensorType type = nodes.getTensorType(assign);

  FlatSymbolRefAttr operand = assign.getValueAttr();
  if (!nodes.getTensorType(nodes.lookup(operand)).hasStaticShape())
    operand = createAlias(assign, names.take(name + "/operand"), operand);

  SmallVector<Attribute> loops, extents;
  for (auto [i, extent] : llvm::enumerate(type.getShape())) {
    loops.push_back(builder.getStringAttr("d" + Twine(i)));
    extents.push_back(ExtentAttr::get(builder.getContext(), extent));
  }
  Type element = getSignlessType(type.getElementType());
  auto stage = StageOp::create(builder, loc, names.take(name + "/result"),
                               builder.getArrayAttr(loops), element);
  RealizeOp::create(builder, loc, assign.getSymNameAttr(), Nodes::getRef(stage),
                    builder.getArrayAttr(extents), TypeAttr::get(type),
                    /*after=*/nullptr);

  builder.setInsertionPointToStart(stage.getBody());
  auto read = [&](FlatSymbolRefAttr tensor) -> Value {
    return AtOp::create(builder, loc, element, tensor, stage.getPureVariables())
        .getResult(0);
  };
  Value lhs = read(previous);
  Value rhs = read(operand);
  Value result;
  if (isa<AssignAddOp>(*assign))
    result = element.isFloat()
                 ? arith::AddFOp::create(builder, loc, lhs, rhs).getResult()
                 : arith::AddIOp::create(builder, loc, lhs, rhs).getResult();
  else
    result = element.isFloat()
                 ? arith::SubFOp::create(builder, loc, lhs, rhs).getResult()
                 : arith::SubIOp::create(builder, loc, lhs, rhs).getResult();
  YieldOp::create(builder, loc, result);

  // No schedule can name this stage, so all but `none` get a block for it.
  for (schedule::ScheduleOp schedule : schedules) {
    if (schedule.getName() == schedule::ScheduleOp::noneName)
      continue;
    builder.setInsertionPointToEnd(schedule.getBody());
    builder.setInsertionPointToEnd(
        schedule::StageOp::create(builder, loc, Nodes::getRef(stage))
            .getBody());
    // The host reads each integer scalar anyway, since it may decide shapes.
    if (gpu && !isIntegerScalar(type))
      mapToDevice(stage);
    else
      vectorize(stage, type);
  }
}

void StateRewriter::vectorize(StageOp stage, RankedTensorType type) {
  ArrayRef<int64_t> shape = type.getShape();
  while (!shape.empty() && shape.back() == 1)
    shape = shape.drop_back();
  if (shape.empty())
    return;
  auto loop = cast<StringAttr>(stage.getLoopNames()[shape.size() - 1]);
  int64_t lanes =
      vectorBits / std::max<int64_t>(type.getElementTypeBitWidth(), 8);
  // A shifted tail would keep the sum from being stored in place.
  schedule::VectorizeOp::create(
      builder, stage.getLoc(), loop,
      schedule::FactorAttr::get(builder.getContext(), lanes),
      /*tail=*/nullptr)
      .setTail(schedule::Tail::Guard);
}

/// One thread for each element, whatever the shape.
void StateRewriter::mapToDevice(StageOp stage) {
  constexpr int64_t blockThreads = 256;
  Location loc = stage.getLoc();
  StringAttr blocks = builder.getStringAttr("block");
  StringAttr threads = builder.getStringAttr("thread");
  auto loops = llvm::to_vector(stage.getLoopNames().getAsRange<StringAttr>());
  if (loops.empty()) {
    schedule::GpuSingleBlockOp::create(builder, loc, blocks);
    return;
  }
  StringAttr all = loops.front();
  for (StringAttr loop : llvm::drop_begin(loops)) {
    StringAttr fused = builder.getStringAttr("to_" + loop.getValue());
    schedule::FuseOp::create(builder, loc, all, loop, fused);
    all = fused;
  }
  schedule::SplitOp::create(
      builder, loc, all, blocks, threads,
      schedule::FactorAttr::get(builder.getContext(), blockThreads),
      /*tail=*/nullptr)
      .setTail(schedule::Tail::Guard);
  schedule::GpuBlocksOp::create(builder, loc, builder.getArrayAttr(blocks));
  schedule::GpuThreadsOp::create(builder, loc, builder.getArrayAttr(threads));
}

void StateRewriter::rewrite(AssignOpInterface assign) {
  builder.setInsertionPoint(assign);
  FlatSymbolRefAttr variable = assign.getVariableAttr();
  FlatSymbolRefAttr previous =
      std::exchange(latest[variable], Nodes::getRef(assign));
  if (isa<AssignOp>(*assign)) {
    createAlias(assign, assign.getSymNameAttr(), assign.getValueAttr());
    return;
  }
  if (!previous)
    previous = createAlias(assign, names.take(variable.getValue() + "/start"),
                           variable);
  createAccumulation(assign, previous);
}

void StateRewriter::rewrite(ReadOp read, Operation *seen) {
  FlatSymbolRefAttr source = read.getVariableAttr();
  if (read.getLast())
    source = latest.lookup_or(source, source);
  else if (seen)
    source = Nodes::getRef(seen);
  builder.setInsertionPoint(read);
  AliasOp::create(builder, read.getLoc(), read.getSymName(), source.getValue(),
                  nodes.getTensorType(read), read.getOrZero());
}

void StateRewriter::rewrite(EntryOp entry) {
  SmallVector<Attribute> fetches, commits;
  for (auto fetch : entry.getFetches().getAsRange<FlatSymbolRefAttr>())
    if (!nodes.lookup<GroupOp>(fetch))
      fetches.push_back(fetch);
  for (VariableOp variable : nodes.getGraph().getOps<VariableOp>())
    if (FlatSymbolRefAttr value = latest.lookup(Nodes::getRef(variable)))
      commits.push_back(CommitAttr::get(builder.getContext(),
                                        Nodes::getRef(variable), value));
  entry.setFetchesAttr(builder.getArrayAttr(fetches));
  entry.setCommitsAttr(builder.getArrayAttr(commits));
}

//===----------------------------------------------------------------------===//
// The pass
//===----------------------------------------------------------------------===//

static LogicalResult verifyReady(GraphOp graph) {
  auto entries = graph.getOps<EntryOp>();
  if (!graph.getSourceName() || !llvm::hasSingleElement(entries) ||
      !graph.getOps<InitializerOp>().empty())
    return emitError(graph.getLoc())
           << "the graph '" << graph.getUserName()
           << "' is not pruned to one entry; run 'weft-prune-to-entries' first";
  if (EntryOp entry = *entries.begin(); entry.getCommits())
    return emitError(entry.getLoc(), "this entry already has 'commits'");
  for (VariableOp variable : graph.getOps<VariableOp>())
    if (!variable.getOffset())
      return emitError(variable.getLoc())
             << "the variable '" << variable.getSymName()
             << "' has no place in the state; run 'weft-expand-variables' "
                "first";
  return success();
}

static void replaceByTrue(IsInitializedOp test) {
  OpBuilder builder(test);
  auto type = RankedTensorType::get({}, builder.getI1Type());
  ConstantOp::create(builder, test.getLoc(), test.getSymName(),
                     DenseElementsAttr::get(type, true), /*after=*/nullptr);
  test.erase();
}

/// What each repeat must come after, once no other node has such a list.
static SmallVector<std::pair<RepeatOp, ArrayAttr>>
listLoopMembers(const NodeGraph &graph) {
  SmallVector<std::pair<RepeatOp, ArrayAttr>> lists;
  LoopScopes scopes(graph);
  for (LoopOp loop : graph.getNodes().getGraph().getOps<LoopOp>()) {
    SmallVector<Attribute> members;
    for (Operation *node : scopes.getNodes(loop))
      if (isa<RealizeOp, RequireOp, RepeatOp, AliasOp>(node))
        members.push_back(Nodes::getRef(node));
    lists.emplace_back(scopes.getRepeat(loop),
                       ArrayAttr::get(loop.getContext(), members));
  }
  return lists;
}

static LogicalResult orderState(GraphOp graph,
                                ArrayRef<schedule::ScheduleOp> schedules,
                                unsigned vectorBits, bool gpu) {
  if (failed(verifyReady(graph)))
    return failure();
  std::optional<NodeGraph> dependencies = NodeGraph::create(graph);
  if (!dependencies)
    return failure();

  // An assign is ready as soon as the assigns that it depends on have run,
  // wherever the nodes in between are declared.
  SmallVector<AssignOpInterface> assigns;
  for (Operation *node : dependencies->getOrderDeferring(
           [](Operation *op) { return isa<AssignOpInterface>(op); }))
    if (auto assign = dyn_cast<AssignOpInterface>(node))
      assigns.push_back(assign);
  DenseMap<Operation *, Operation *> seen =
      findAssignsSeen(*dependencies, assigns);

  auto loopMembers = listLoopMembers(*dependencies);
  StateRewriter rewriter(dependencies->getNodes(), schedules, vectorBits, gpu);
  for (AssignOpInterface assign : assigns)
    rewriter.rewrite(assign);
  for (ReadOp read : graph.getOps<ReadOp>())
    rewriter.rewrite(read, seen.lookup(read));
  EntryOp entry = *graph.getOps<EntryOp>().begin();
  rewriter.rewrite(entry);
  for (auto test : llvm::make_early_inc_range(graph.getOps<IsInitializedOp>()))
    if (seen.contains(test) ||
        (entry.getFeeds() &&
         llvm::is_contained(entry.getFeedsAttr(), test.getVariableAttr())))
      replaceByTrue(test);

  for (Operation &node : llvm::make_early_inc_range(graph.getOps())) {
    if (isa<ReadOp, AssignOpInterface, GroupOp>(node))
      node.erase();
    else if (auto ordered = dyn_cast<OrderedOpInterface>(node))
      ordered.setAfterAttr(nullptr);
  }
  for (auto [repeat, members] : loopMembers)
    repeat.setAfterAttr(members);
  return success();
}

namespace {
struct OrderStatePass final : weft::impl::OrderStatePassBase<OrderStatePass> {
  using Base::Base;

  void runOnOperation() override {
    FailureOr<Processor> processor = Processor::of(getOperation());
    if (failed(processor))
      return signalPassFailure();
    ScheduleTable schedules(getOperation());
    for (GraphOp graph : getOperation().getOps<GraphOp>())
      if (failed(orderState(graph, schedules.getAll(graph),
                            processor->getVectorBits(), gpu)))
        return signalPassFailure();
  }
};
} // namespace
