//===- RegisterTiles.cpp - Register tiles for reductions ------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "RegisterTiles.h"

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::graph;

/// Less work does not repay the time to compile a tile.
static constexpr double minPoints = 1 << 12;
/// A tile is so fast that threads need this much work.
static constexpr double minParallelPoints = 1 << 19;
/// With fewer tasks, threads get uneven shares.
static constexpr double minTasks = 16;
/// How often each element must be read for a transposed copy to pay.
static constexpr double minReadsOfCopy = 4;
/// The operands of a longer reduction fall out of the cache between tiles.
static constexpr double maxUnblockedTerms = 1 << 12;
/// So many terms repay loading and storing a tile.
static constexpr double minTermsInBlock = 32;
/// The shortest loop that is worth a vector.
static constexpr double minVectorLength = 4;
/// A larger body leaves no registers for a tile.
static constexpr size_t maxOps = 32;
/// It takes about this many accumulators to hide the arithmetic's latency.
static constexpr double minAccumulators = 10;

//===----------------------------------------------------------------------===//
// Accesses
//===----------------------------------------------------------------------===//

AffineMap weft::getLoopSubscripts(AtOp read) {
  SmallVector<AffineExpr> loops;
  for (Value index : read.getIndices()) {
    auto loop = dyn_cast<BlockArgument>(index);
    if (!loop)
      return {};
    loops.push_back(getAffineDimExpr(loop.getArgNumber(), read.getContext()));
  }
  return read.getMap().replaceDimsAndSymbols(
      loops, {}, read->getBlock()->getNumArguments(), 0);
}

/// The only subscript that depends on `loop`, if it steps by one with it.
static std::optional<unsigned> findUnitStep(AffineMap subscripts,
                                            unsigned loop) {
  std::optional<unsigned> found;
  for (auto [position, subscript] : llvm::enumerate(subscripts.getResults())) {
    if (!subscript.isFunctionOfDim(loop))
      continue;
    AffineExpr rest =
        subscript - getAffineDimExpr(loop, subscript.getContext());
    if (found || simplifyAffineExpr(rest, subscripts.getNumDims(), 0)
                     .isFunctionOfDim(loop))
      return std::nullopt;
    found = position;
  }
  return found;
}

/// Whether lanes along `loop` make `read` load only scalars and dense vectors.
static bool isDense(AtOp read, unsigned loop, const Nodes &nodes,
                    const InlinedStages &inlined) {
  AffineMap subscripts = getLoopSubscripts(read);
  if (!subscripts)
    return false;
  if (!subscripts.isFunctionOfDim(loop))
    return true;
  std::optional<unsigned> dimension = findUnitStep(subscripts, loop);
  if (!dimension)
    return false;
  auto stage = nodes.lookup<StageOp>(read.getSourceAttr());
  if (!stage || !inlined.contains(stage))
    return *dimension + 1 == subscripts.getNumResults();
  return llvm::all_of(stage.getBody()->getOps<AtOp>(), [&](AtOp inner) {
    return isDense(inner, *dimension, nodes, inlined);
  });
}

/// About how many different points `read` reads.
double RegisterTile::countPoints(AtOp read) const {
  double points = 1;
  for (AffineExpr subscript : getLoopSubscripts(read).getResults()) {
    double span = 1;
    for (auto [loop, length] : llvm::enumerate(lengths))
      if (subscript.isFunctionOfDim(loop))
        span += length - 1;
    points *= span;
  }
  return points;
}

//===----------------------------------------------------------------------===//
// Choosing
//===----------------------------------------------------------------------===//

/// Finds the tile that covers the loops in the least time. A load counts as
/// half of an arithmetic instruction, beside which it can run.
void RegisterTile::chooseFactors(std::optional<unsigned> rowLoop,
                                 unsigned vectorLoop, int64_t numRegisters) {
  double height = rowLoop ? lengths[*rowLoop] : 1;
  double least = HUGE_VAL;
  for (int64_t vectors : {1, 2, 4, 8}) {
    // Operands that rows share take a register for each vector, and one more.
    for (int64_t rows = 1; rows == 1 || (rows + 1) * vectors < numRegisters;
         ++rows) {
      double down = std::ceil(height / double(rows));
      double across = std::ceil(lengths[vectorLoop] / double(vectors * lanes));
      // The last tile skips its surplus rows.
      double meanRows = height / down;
      double arithmetic = std::max(meanRows * double(vectors), minAccumulators);
      double loads = meanRows + double(vectors);
      double cost = down * across * (2 * arithmetic + loads);
      if (cost >= least)
        continue;
      least = cost;
      factors[vectorLoop] = vectors * lanes;
      if (rowLoop)
        factors[*rowLoop] = rows;
    }
  }
}

bool RegisterTile::isBlocked() const {
  auto reductions = ArrayRef(lengths).drop_front(outerLoops.size());
  return llvm::product_of(reductions) > maxUnblockedTerms &&
         llvm::product_of(reductions.drop_front()) >= minTermsInBlock;
}

void RegisterTile::chooseThreads() {
  double tasks = 1;
  bool isPartial = false;
  for (unsigned loop : outerLoops) {
    double tiles = lengths[loop] / double(factors[loop]);
    if (parallelLoops.empty() && tiles <= 1)
      continue;
    // In a fused loop, whole tiles could not be told from a partial one.
    isPartial |= tiles != std::ceil(tiles);
    if (!parallelLoops.empty() && (isPartial || tasks >= minTasks))
      return;
    parallelLoops.push_back(loop);
    tasks *= tiles;
  }
}

std::optional<RegisterTile> RegisterTile::choose(const Nodes &nodes,
                                                 UpdateOp update,
                                                 ArrayRef<double> lengths,
                                                 const InlinedStages &inlined,
                                                 const Processor &processor) {
  Operation *stage = nodes.lookup(update.getStageAttr());
  unsigned rank = nodes.getRank(stage);
  double points = llvm::product_of(lengths);
  if (rank == 0 || update.getNumPureVariables() != rank ||
      lengths.size() == rank || points < minPoints ||
      nodes.getResultTypes(stage).size() != 1)
    return std::nullopt;

  RegisterTile tile(update, lengths);
  SmallVector<unsigned> dimensions = update.getPureDimensions();
  unsigned vectorLoop = llvm::find(dimensions, rank - 1) - dimensions.begin();
  if (lengths[vectorLoop] < minVectorLength)
    return std::nullopt;

  size_t numOps = update.getBody()->getOperations().size();
  SmallVector<AtOp> operands;
  DenseMap<Attribute, unsigned> numReads;
  for (AtOp read : update.getBody()->getOps<AtOp>()) {
    if (!getLoopSubscripts(read))
      return std::nullopt;
    numOps += inlined.lookup(nodes.lookup(read.getSourceAttr()));
    ++numReads[read.getSourceAttr()];
    if (read.getSource() != update.getStage())
      operands.push_back(read);
  }
  if (numOps > maxOps)
    return std::nullopt;

  double vectorPoints = 0, scalarPoints = 0;
  std::optional<unsigned> rowLoop;
  for (AtOp read : operands) {
    AffineMap subscripts = getLoopSubscripts(read);
    double size = tile.countPoints(read);
    if (!subscripts.isFunctionOfDim(vectorLoop)) {
      scalarPoints += size;
      continue;
    }
    vectorPoints += size;
    // The rows of a tile share the vectors that they load.
    for (unsigned loop : llvm::seq(rank))
      if (lengths[loop] > 1 && !subscripts.isFunctionOfDim(loop))
        rowLoop = loop;
    if (isDense(read, vectorLoop, nodes, inlined))
      continue;
    std::optional<unsigned> dimension = findUnitStep(subscripts, vectorLoop);
    if (!dimension || read.getFill() || read.getChecked() ||
        numReads[read.getSourceAttr()] > 1 || size * minReadsOfCopy > points)
      return std::nullopt;
    tile.transposed.emplace_back(read, *dimension);
  }

  unsigned bits = nodes.getResultTypes(stage).front().getIntOrFloatBitWidth();
  tile.lanes = std::max(1U, processor.getVectorBits() / std::max(8U, bits));
  bool hasManyRegisters =
      processor.has("avx512f") || !processor.getTriple().isX86();
  tile.chooseFactors(rowLoop, vectorLoop, hasManyRegisters ? 32 : 16);

  if (rowLoop)
    tile.innerLoops.push_back(*rowLoop);
  tile.innerLoops.push_back(vectorLoop);
  for (unsigned loop : llvm::seq(rank))
    if (loop != vectorLoop)
      tile.outerLoops.push_back(loop);
  // The larger operand passes through the cache only once.
  bool goesFirst = scalarPoints > 0 && vectorPoints > scalarPoints;
  tile.outerLoops.insert(
      goesFirst ? tile.outerLoops.begin() : tile.outerLoops.end(), vectorLoop);
  if (points >= minParallelPoints)
    tile.chooseThreads();
  return tile;
}
