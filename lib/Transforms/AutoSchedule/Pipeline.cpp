//===- Pipeline.cpp - A graph as the scheduler sees it --------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Pipeline.h"

#include "Analysis/ConstantNodes.h"
#include "Analysis/NarrowProduct.h"
#include "BodyReader.h"

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::autoschedule;

double Access::countBytes(ArrayRef<Span> loops) const {
  return source->elementBytes *
         countPoints(
             llvm::map_to_vector(subscripts, [&](const Subscript &subscript) {
               return subscript.getSpan(loops);
             }));
}

std::optional<unsigned> Definition::findLoop(unsigned dimension) const {
  const unsigned *found = llvm::find(pureDimensions, dimension);
  if (found == pureDimensions.end())
    return std::nullopt;
  return found - pureDimensions.begin();
}

unsigned Definition::findLongestReduction(unsigned end) const {
  unsigned longest = getNumPure();
  for (unsigned loop : llvm::seq(longest, end))
    if (getLength(loop) >= getLength(longest))
      longest = loop;
  return longest;
}

bool Definition::accumulates() const {
  // A reduction that keeps its dimension stores at a constant there.
  return getNumLoops() > getNumPure() &&
         llvm::all_of(llvm::seq(stage->getRank()), [&](unsigned dimension) {
           return findLoop(dimension) ||
                  (store.subscripts[dimension].getConstant() &&
                   stage->staticDimensions.contains(dimension) &&
                   stage->region[dimension].getLength() == 1);
         });
}

Work Definition::getWork(ArrayRef<Subscript> point) const {
  double cases = 1;
  if (caseLoop && point[*caseLoop].getConstant())
    cases = getLength(*caseLoop);
  for (auto [loop, coordinate] : llvm::enumerate(point))
    if (parityLoops.contains(loop) && coordinate.getUnitLoop() &&
        coordinate.even.contains(*coordinate.getUnitLoop()))
      cases *= 2;
  if (cases == 1)
    return work;
  return {work.narrow / cases, work.bytes / cases, work.perLane / cases,
          static_cast<size_t>(static_cast<double>(work.numOps) / cases) + 1};
}

namespace {
class PipelineReader {
public:
  PipelineReader(const NodeGraph &graph, Estimates &estimates,
                 const Machine &machine)
      : nodes(graph.getNodes()), estimates(estimates), isGpu(machine.isGpu),
        hasTensorCores(machine.hasTensorCores) {
    if (machine.preparesConstants)
      constants = findConstantNodes(graph);
    if (!machine.isGpu)
      addInvariants(graph);
  }

  void read(Operation *node);

  std::unique_ptr<Pipeline> pipeline = std::make_unique<Pipeline>();

private:
  void readDefinition(graph::DefinitionOpInterface op, Stage &stage);
  void addInvariants(const NodeGraph &graph);

  const graph::Nodes &nodes;
  Estimates &estimates;
  bool isGpu, hasTensorCores;
  DenseSet<Operation *> constants;
  DenseMap<StringAttr, Stage *> stages;
};
} // namespace

/// What a loop reads from outside it is as good as constant to its steps.
void PipelineReader::addInvariants(const NodeGraph &graph) {
  const LoopScopes &scopes = estimates.getScopes();
  for (Operation *node : graph.getOrder())
    for (const Dependency &edge : graph.getDependencies(node))
      if (edge.kind == Dependency::Kind::Data &&
          isa<graph::DefinitionOpInterface>(node) &&
          graph::Nodes::isTensor(edge.node) && !scopes.getLoop(edge.node) &&
          scopes.getLoop(node))
        constants.insert(edge.node);
}

/// Work is shared along a loop that some read ignores, also a read further up.
static void findSharing(Definition &definition) {
  for (const Access &read : definition.reads) {
    const Stage &source = *read.source;
    if (llvm::all_of(read.subscripts, [](const Subscript &subscript) {
          return subscript.getLoops().empty();
        }))
      continue;
    for (unsigned loop : llvm::seq(definition.getNumLoops()))
      if (!read.dependsOn(loop))
        definition.sharingLoops.insert(loop);
    for (const Subscript &subscript : read.subscripts)
      for (auto [loop, slope] : llvm::enumerate(subscript.slopes))
        if (std::abs(slope) == 0.5)
          definition.halvedLoops.insert(loop);
    if (source.definitions.size() != 1 || &source == definition.stage)
      continue;
    const Definition &inner = *source.definitions.front();
    for (auto [dimension, subscript] : llvm::enumerate(read.subscripts)) {
      if (inner.sharingLoops.contains(dimension))
        definition.sharingLoops |= subscript.getLoops();
      if (inner.halvedLoops.contains(dimension) && subscript.getUnitLoop())
        definition.halvedLoops |= subscript.getLoops();
    }
  }
}

/// The loop that the last selection by a loop compares with a constant.
static std::optional<unsigned> findCaseLoop(Block &body) {
  for (Operation &op : llvm::reverse(body)) {
    auto choice = dyn_cast<arith::SelectOp>(op);
    auto test =
        choice ? choice.getCondition().getDefiningOp<arith::CmpIOp>() : nullptr;
    if (test && test.getPredicate() == arith::CmpIPredicate::eq &&
        test.getRhs().getDefiningOp<arith::ConstantOp>())
      if (auto loop = dyn_cast<BlockArgument>(test.getLhs()))
        return loop.getArgNumber();
  }
  return std::nullopt;
}

/// The loops that `value` depends on.
static LoopSet findLoops(Value value, Block &body) {
  LoopSet loops;
  SetVector<Value> inputs;
  inputs.insert(value);
  for (size_t next = 0; next < inputs.size(); ++next) {
    if (Operation *op = inputs[next].getDefiningOp())
      inputs.insert_range(graph::getInputs(op));
    else if (Value(inputs[next]).getParentBlock() == &body)
      loops.insert(cast<BlockArgument>(inputs[next]).getArgNumber());
  }
  return loops;
}

static bool canBeKept(const Stage &stage) {
  double sourceBytes = 0;
  for (const Definition *definition : stage.definitions)
    for (const Access &read : definition->reads)
      if (read.source != &stage)
        sourceBytes = std::max(sourceBytes, read.source->countBytes());
  return llvm::all_of(llvm::seq(stage.getRank()),
                      [&](unsigned dimension) {
                        return stage.staticDimensions.contains(dimension);
                      }) &&
         (stage.isTensor() || isWorthKeeping(stage.countBytes(), sourceBytes));
}

void PipelineReader::readDefinition(graph::DefinitionOpInterface op,
                                    Stage &stage) {
  Definition &definition = pipeline->definitions.emplace_back();
  definition.index = pipeline->definitions.size() - 1;
  definition.stage = &stage;
  stage.definitions.push_back(&definition);
  definition.name = op.getSymNameAttr();
  llvm::append_range(definition.loopNames,
                     op.getLoopNames().getAsRange<StringAttr>());
  definition.writtenLoops = definition.loopNames;
  Box loops = estimates.getRegion(op);
  std::tie(definition.loops, definition.staticLoops) =
      estimates.evaluate(loops);
  definition.hasPlainBounds = llvm::all_of(loops.dims, [](Interval range) {
    constexpr unsigned maxSize = 6;
    return range.isBounded() && range.min.getConstant() &&
           range.max.getSize() <= maxSize;
  });

  BodyReader body(*op.getBody(), estimates);
  definition.work = body.getWork();
  definition.sharingLoops = body.getComparedLoops();
  definition.halvedLoops = definition.parityLoops = body.getParityLoops();
  for (graph::AtOp read : graph::getReads(op))
    definition.reads.push_back({stages.at(read.getSourceAttr().getAttr()),
                                body.getPoint(read.getMap(), read.getIndices()),
                                read.getFill() || read.getChecked()});
  findSharing(definition);

  definition.store.source = &stage;
  definition.isExtern = graph::getExtern(op) != nullptr;
  op->walk([&](graph::PrintOp) { definition.prints = true; });
  auto update = dyn_cast<graph::UpdateOp>(*op);
  if (!update) {
    definition.caseLoop = findCaseLoop(*op.getBody());
    for (unsigned loop : llvm::seq(stage.getRank())) {
      definition.pureDimensions.push_back(loop);
      definition.store.subscripts.push_back(
          Subscript::getLoop(stage.getRank(), loop));
    }
    return;
  }
  graph::StoreOp store = update.getStore();
  definition.store.subscripts =
      body.getPoint(store.getMap(), store.getIndices());
  definition.pureDimensions = update.getPureDimensions();
  definition.isUpdate = true;
  UpdateTraits traits(update, estimates.getTensors());
  definition.isCommutative = traits.isCommutative();
  StringRef obstacle;
  if (auto product = hasTensorCores
                         ? NarrowProduct::match(update, nodes, traits, obstacle)
                         : std::nullopt;
      product && !store.getCondition() &&
      llvm::none_of(*update.getBody(), [](Operation &inner) {
        return graph::hasEffects(&inner);
      })) {
    definition.factorBytes = product->narrowType.getIntOrFloatBitWidth() / 8.0;
    for (auto [factor, own] :
         llvm::zip_equal(product->factors, definition.factorLoops))
      own = findLoops(factor.value, *update.getBody());
  }
  definition.endsIndependently =
      !traits.independent.empty() &&
      traits.independent.test(traits.independent.size() - 1);
}

void PipelineReader::read(Operation *node) {
  if (auto realize = dyn_cast<graph::RealizeOp>(node))
    stages.at(realize.getStageAttr().getAttr())->isRealized = true;
  auto op = dyn_cast<graph::StageOp>(node);
  if (!op && !graph::Nodes::isTensor(node))
    return;

  Stage &stage = pipeline->stages.emplace_back(node->getLoc());
  stage.index = pipeline->stages.size() - 1;
  stage.name = graph::Nodes::getName(node);
  stages[stage.name] = &stage;
  pipeline->order.push_back(&stage);
  std::tie(stage.region, stage.staticDimensions) =
      estimates.evaluate(estimates.getRegion(node));
  stage.isInLoop = estimates.getScopes().getLoop(node) != nullptr;
  stage.narrowestBytes = 8;
  for (Type type : nodes.getResultTypes(node)) {
    double bytes = std::max(type.getIntOrFloatBitWidth() / 8.0, 1.0);
    stage.elementBytes += bytes;
    stage.narrowestBytes = std::min(stage.narrowestBytes, bytes);
  }
  if (op) {
    readDefinition(op, stage);
    for (graph::UpdateOp update : nodes.getUpdates(op))
      readDefinition(update, stage);
  }
  stage.isParameter =
      stage.getRank() == 0 &&
      llvm::all_of(nodes.getResultTypes(node), llvm::IsaPred<IntegerType>) &&
      llvm::all_of(stage.definitions, [&](const Definition *definition) {
        return llvm::all_of(definition->reads, [&](const Access &read) {
          return read.source == &stage || read.source->isParameter;
        });
      });
  stage.isConstant = constants.contains(node) && canBeKept(stage) &&
                     (!isGpu || op || isa<graph::ConstantOp>(node));
}

std::unique_ptr<Pipeline> Pipeline::read(const NodeGraph &graph,
                                         schedule::ScheduleOp schedule,
                                         const Machine &machine) {
  Estimates estimates(graph);
  estimates.inferRegions(schedule);
  PipelineReader reader(graph, estimates, machine);
  for (Operation *node : graph.getOrder())
    reader.read(node);
  std::reverse(reader.pipeline->order.begin(), reader.pipeline->order.end());
  return std::move(reader.pipeline);
}
