//===- AutoSchedule.cpp - A plain schedule for any graph ------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Every choice here is legal by construction: a stage is inlined, at root or
// inside its only consumer, and only pure loops are moved, unrolled, vectorized
// or parallel.
//
//===----------------------------------------------------------------------===//

#include "Analysis/NodeGraph.h"
#include "Analysis/ScheduleTable.h"
#include "RegisterTiles.h"
#include "Transforms/Graph/Passes.h"

namespace mlir::weft {
#define GEN_PASS_DEF_AUTOSCHEDULEPASS
#include "Transforms/Graph/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::graph;

/// The length assumed where neither a type nor an estimate gives one.
static constexpr double unknownLength = 1024;
/// Shorter loops, such as those over colors, stay serial.
static constexpr double minLength = 8;
/// With fewer points, waking the threads costs more than they save.
static constexpr double minParallelPoints = 1 << 15;
/// The most ops in a stage that is inlined wherever it is read.
static constexpr size_t maxTinyOps = 4;
/// The most ops in a stage that is inlined into its only, pointwise, read.
static constexpr size_t maxInlinedOps = 256;
/// How often a reduction reads each point of a stage before it is stored.
static constexpr double minRereads = 4;
/// The most ops in a stage that is unrolled along with a register tile.
static constexpr size_t maxUnrolledOps = 64;
/// Tiles inside consumers are on the stack, which is limited.
static constexpr size_t maxTilesOnStack = 64;

namespace {
/// Rough numbers of iterations. They are doubles so that they cannot overflow.
using Lengths = SmallVector<double>;

class AutoScheduler {
public:
  AutoScheduler(const NodeGraph &graph, const Processor &processor);

  void fill(schedule::ScheduleOp schedule);

private:
  double estimate(ExtentAttr extent) const;
  void require(Operation *stage, ArrayRef<double> needed);
  void estimateLoops(Operation *node);
  bool isPlainCopy(Operation *stage) const;
  bool isReread(Operation *stage, AtOp read) const;
  size_t countOps(Operation *stage) const;
  void chooseInlining(Operation *stage);
  StageOp findConsumer(UpdateOp update) const;
  void chooseTiles();
  void scheduleLoops(OpBuilder &builder, Operation *node);

  const NodeGraph &graph;
  const Nodes &nodes;
  const Processor &processor;
  /// The lengths of the loops of each stage, pad and update.
  DenseMap<Operation *, Lengths> lengths;
  /// The ops that read or realize each stage.
  DenseMap<Operation *, SmallVector<Operation *>> users;
  InlinedStages inlined;
  /// The tile that decides the loops of an update, its stage or its consumer.
  DenseMap<Operation *, RegisterTile> tiles;
};
} // namespace

//===----------------------------------------------------------------------===//
// Loop lengths
//===----------------------------------------------------------------------===//

double AutoScheduler::estimate(ExtentAttr extent) const {
  std::optional<int64_t> length = extent.evaluate([&](ExtentAtomAttr atom) {
    int64_t value = unknownLength;
    if (std::optional<unsigned> dimension = atom.getDimension()) {
      Operation *tensor = nodes.lookup(atom.getNode());
      RankedTensorType type = nodes.getTensorType(tensor);
      auto placeholder = dyn_cast<PlaceholderOp>(tensor);
      if (!type.isDynamicDim(*dimension))
        value = type.getDimSize(*dimension);
      else if (placeholder && placeholder.getEstimateAttr())
        value = placeholder.getEstimateAttr()[*dimension];
    }
    return value;
  });
  return length ? static_cast<double>(*length) : unknownLength;
}

/// How many values `subscript` spans if its indices span `indices`.
static double estimateSpan(AffineExpr subscript, ArrayRef<double> indices) {
  if (auto dim = dyn_cast<AffineDimExpr>(subscript))
    return indices[dim.getPosition()];
  auto binary = dyn_cast<AffineBinaryOpExpr>(subscript);
  if (!binary)
    return 1;
  double lhs = estimateSpan(binary.getLHS(), indices);
  auto constant = dyn_cast<AffineConstantExpr>(binary.getRHS());
  if (!constant || subscript.getKind() == AffineExprKind::Add)
    return lhs + estimateSpan(binary.getRHS(), indices) - 1;
  double rhs = std::abs(static_cast<double>(constant.getValue()));
  if (subscript.getKind() == AffineExprKind::Mod)
    return std::min(lhs, rhs);
  return subscript.getKind() == AffineExprKind::Mul ? lhs * rhs : lhs / rhs;
}

void AutoScheduler::require(Operation *stage, ArrayRef<double> needed) {
  Lengths &known = lengths[stage];
  known.resize(needed.size());
  for (auto [length, more] : llvm::zip(known, needed))
    length = std::max(length, more);
}

/// Passes what `node` needs on to its producers. Consumers come first.
void AutoScheduler::estimateLoops(Operation *node) {
  Lengths own;
  if (auto realize = dyn_cast<RealizeOp>(node)) {
    for (auto [size, extent] :
         llvm::zip(realize.getType().getShape(),
                   realize.getExtents().getAsRange<ExtentAttr>()))
      own.push_back(ShapedType::isDynamic(size) ? estimate(extent)
                                                : static_cast<double>(size));
    return require(nodes.lookup(realize.getStageAttr()), own);
  }

  if (auto update = dyn_cast<UpdateOp>(node)) {
    const Lengths &stage = lengths[nodes.lookup(update.getStageAttr())];
    for (unsigned dimension : update.getPureDimensions())
      own.push_back(stage[dimension]);
    for (auto [lower, upper] :
         llvm::zip(update.getLowerBounds().getAsRange<ExtentAttr>(),
                   update.getUpperBounds().getAsRange<ExtentAttr>()))
      own.push_back(estimate(upper) - estimate(lower));
    lengths[node] = own;
  } else if (Nodes::isStage(node)) {
    // A stage that nothing reads may still be listed in the schedule.
    lengths[node].resize(nodes.getRank(node), unknownLength);
    own = lengths[node];
  }

  for (const Dependency &edge : graph.getDependencies(node)) {
    auto read = dyn_cast<AtOp>(edge.user);
    if (!read || !Nodes::isStage(edge.node))
      continue;
    Lengths indices, needed;
    for (Value index : read.getIndices()) {
      auto loop = dyn_cast<BlockArgument>(index);
      indices.push_back(loop ? own[loop.getArgNumber()] : unknownLength);
    }
    for (AffineExpr subscript : read.getMap().getResults())
      needed.push_back(estimateSpan(subscript, indices));
    require(edge.node, needed);
  }
}

//===----------------------------------------------------------------------===//
// Choices
//===----------------------------------------------------------------------===//

/// Whether each iteration around `read` reads a point of its own.
static bool isPointwise(AtOp read) {
  return llvm::all_of(read->getBlock()->getArguments(), [&](Value loop) {
    return llvm::any_of(llvm::seq(read.getMap().getNumResults()),
                        [&](unsigned position) {
                          return isBareSubscript(
                              read.getMap(), read.getIndices(), position, loop);
                        });
  });
}

/// Whether inlining `stage` leaves just a load at linear subscripts.
bool AutoScheduler::isPlainCopy(Operation *stage) const {
  do {
    auto definition = dyn_cast<StageOp>(stage);
    if (!definition ||
        !llvm::hasSingleElement(definition.getBody()->without_terminator()))
      return false;
    auto read = dyn_cast<AtOp>(definition.getBody()->front());
    if (!read)
      return true;
    auto divides = [](AffineExpr subscript) {
      return subscript
          .walk([](AffineExpr part) {
            return isa<AffineBinaryOpExpr>(part) &&
                           part.getKind() > AffineExprKind::Mul
                       ? WalkResult::interrupt()
                       : WalkResult::advance();
          })
          .wasInterrupted();
    };
    if (read.getFill() || llvm::any_of(read.getMap().getResults(), divides))
      return false;
    stage = nodes.lookup(read.getSourceAttr());
  } while (inlined.contains(stage));
  return true;
}

/// Whether `read` is in an update that comes back to the points of `stage`.
bool AutoScheduler::isReread(Operation *stage, AtOp read) const {
  Operation *reader = read->getParentOp();
  return isa<UpdateOp>(reader) && getLoopSubscripts(read) &&
         llvm::product_of(lengths.at(stage)) * minRereads <=
             llvm::product_of(lengths.at(reader));
}

/// The size of `stage` with its producers inlined.
size_t AutoScheduler::countOps(Operation *stage) const {
  size_t numOps = 1;
  if (auto definition = dyn_cast<graph::StageOp>(stage))
    numOps = llvm::range_size(definition.getBody()->without_terminator());
  for (const Dependency &edge : graph.getDependencies(stage))
    numOps += inlined.lookup(edge.node);
  return numOps;
}

/// Decides whether to inline `stage`. Producers come first.
void AutoScheduler::chooseInlining(Operation *stage) {
  ArrayRef<Operation *> reads = users[stage];
  if (!nodes.getUpdates(stage).empty() ||
      llvm::any_of(reads, llvm::IsaPred<RealizeOp>))
    return;
  auto rereads = [&](Operation *user) {
    return isReread(stage, cast<AtOp>(user));
  };
  if (llvm::any_of(reads, rereads) && !isPlainCopy(stage))
    return;

  size_t numOps = countOps(stage);
  bool computedOnce = reads.size() == 1 && isPointwise(cast<AtOp>(reads[0]));
  if (numOps <= (computedOnce ? maxInlinedOps : maxTinyOps))
    inlined[stage] = numOps;
}

/// The only stage that reads the result of `update`, perhaps through inlined
/// ones, if it reads each point at its own coordinates.
StageOp AutoScheduler::findConsumer(UpdateOp update) const {
  Operation *stage = nodes.lookup(update.getStageAttr());
  if (nodes.getUpdates(stage).size() != 1 || countOps(stage) > maxUnrolledOps)
    return {};
  do {
    auto reads =
        llvm::filter_to_vector(users.lookup(stage), [&](Operation *op) {
          return op->getParentOp() != update;
        });
    AtOp read = reads.size() == 1 ? dyn_cast<AtOp>(reads.front()) : AtOp();
    AffineMap subscripts = read ? getLoopSubscripts(read) : AffineMap();
    if (!subscripts || !subscripts.isIdentity())
      return {};
    stage = read->getParentOp();
  } while (inlined.contains(stage));
  if (!isa<StageOp>(stage) || !nodes.getUpdates(stage).empty() ||
      tiles.contains(stage) || countOps(stage) > maxUnrolledOps)
    return {};
  return cast<StageOp>(stage);
}

void AutoScheduler::chooseTiles() {
  size_t tilesOnStack = 0;
  for (UpdateOp update : nodes.getGraph().getOps<UpdateOp>()) {
    std::optional<RegisterTile> tile = RegisterTile::choose(
        nodes, update, lengths[update], inlined, processor);
    if (!tile)
      continue;
    StageOp consumer = findConsumer(update);
    if (consumer && !tile->isBlocked() && tilesOnStack++ < maxTilesOnStack) {
      tile->computeIn(consumer);
      tiles.try_emplace(consumer, *tile);
      tiles.try_emplace(nodes.lookup(update.getStageAttr()), *tile);
    }
    tiles.try_emplace(update, *tile);
  }
}

void AutoScheduler::scheduleLoops(OpBuilder &builder, Operation *node) {
  auto definition = dyn_cast<DefinitionOpInterface>(node);
  ArrayAttr names =
      definition ? definition.getLoopNames() : cast<PadOp>(node).getLoopNames();
  unsigned numPure =
      definition ? definition.getNumPureVariables() : names.size();

  double points = 1;
  SmallVector<StringAttr> longLoops;
  for (auto [i, length] : llvm::enumerate(lengths[node])) {
    points *= length;
    if (i < numPure && length >= minLength)
      longLoops.push_back(cast<StringAttr>(names[i]));
  }
  if (longLoops.empty())
    return;

  // The split leaves the name to the outer loop, so one loop can serve both.
  schedule::VectorizeOp::create(
      builder, node->getLoc(), longLoops.back(),
      schedule::FactorAttr::getNative(builder.getContext()), /*tail=*/nullptr);
  if (points >= minParallelPoints)
    schedule::ParallelOp::create(builder, node->getLoc(), longLoops.front(),
                                 /*factor=*/nullptr, /*tail=*/nullptr);
}

AutoScheduler::AutoScheduler(const NodeGraph &graph, const Processor &processor)
    : graph(graph), nodes(graph.getNodes()), processor(processor) {
  for (Operation *node : llvm::reverse(graph.getOrder())) {
    estimateLoops(node);
    for (const Dependency &edge : graph.getDependencies(node))
      if (Nodes::isStage(edge.node))
        users[edge.node].push_back(edge.user);
  }
  for (Operation *node : graph.getOrder())
    if (Nodes::isStage(node))
      chooseInlining(node);
  chooseTiles();
}

void AutoScheduler::fill(schedule::ScheduleOp schedule) {
  OpBuilder builder(schedule.getContext());
  UniqueNames names(nodes.getGraph());
  for (Operation &node : nodes.getGraph().getOps()) {
    if (!lengths.contains(&node) || inlined.contains(&node))
      continue;
    builder.setInsertionPointToEnd(schedule.getBody());
    auto block =
        schedule::StageOp::create(builder, node.getLoc(), Nodes::getRef(&node));
    builder.setInsertionPointToEnd(block.getBody());
    if (auto tile = tiles.find(&node); tile != tiles.end()) {
      tile->second.emit(builder, cast<DefinitionOpInterface>(node), names);
      continue;
    }
    if (Nodes::isStage(&node))
      schedule::ComputeRootOp::create(builder, node.getLoc());
    scheduleLoops(builder, &node);
    if (block.getBody()->empty())
      block.erase();
  }
}

namespace {
struct AutoSchedulePass final
    : weft::impl::AutoSchedulePassBase<AutoSchedulePass> {
  void runOnOperation() override {
    FailureOr<Processor> processor = Processor::of(getOperation());
    if (failed(processor))
      return signalPassFailure();
    ScheduleTable schedules(getOperation());
    for (GraphOp graph : getOperation().getOps<GraphOp>()) {
      std::optional<schedule::ScheduleOp> schedule =
          schedules.getSelected(graph);
      if (!schedule)
        return signalPassFailure();
      if (schedule->getName() != schedule::ScheduleOp::autoName ||
          !schedule->getBody()->empty())
        continue;
      std::optional<NodeGraph> dependencies = NodeGraph::create(graph);
      if (!dependencies)
        return signalPassFailure();
      AutoScheduler(*dependencies, *processor).fill(*schedule);
    }
  }
};
} // namespace
