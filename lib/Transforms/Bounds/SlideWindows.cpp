//===- SlideWindows.cpp - Reusing values between iterations ---------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A stage's *window* is the box that its consumers need in one iteration. The
// invariant is that the whole window holds valid values once the stage has run.
// So an iteration may skip what lay in the window of an earlier one, if that
// one ran and nothing has overwritten it since:
//
//   rows [y, y + 2]   becomes   rows [y > first ? y + 2 : y, y + 2]
//
// The first condition is evaluated at run time; no proof that the window moves
// steadily is needed. The second only matters for folded storage and updates.
//
// Where the earlier window has no short formula, the code records it instead.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Bounds/Passes.h"

#include "RecordedWindow.h"
#include "RegionInference.h"
#include "SteadyWindow.h"
#include "Transforms/Utils/Invariance.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::weft {
#define GEN_PASS_DEF_SLIDEWINDOWSPASS
#include "Transforms/Bounds/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

namespace {
/// An earlier iteration whose window overlaps this one's.
struct Reuse {
  /// The one dimension in which the two windows differ, if any.
  std::optional<unsigned> dim;
  bool movesForward;
  Interval earlier;
  /// That the earlier iteration ran, and needed its window.
  Expr ran;
  /// The loops that may run in full between the two iterations.
  ArrayRef<Expr> loopsBetween;
};

/// A stage's window, and the loops between its storage and compute levels.
struct Window {
  nest::StorageOp storage;
  Box box;
  /// Outermost first.
  SmallVector<nest::ForOp> loops;
  SmallVector<Expr> variables;
  /// What must hold for the stage to be reached.
  SmallVector<Expr> guards;
  /// Dimensions in which an update has no pure variable.
  llvm::SmallBitVector isImpure;

  bool moves(unsigned dim, ArrayRef<Expr> symbols) const {
    return llvm::any_of(symbols, [&](Expr symbol) {
      return box.dims[dim].min.dependsOn(symbol) ||
             box.dims[dim].max.dependsOn(symbol);
    });
  }
};

class WindowSlider final : public RegionInference {
public:
  explicit WindowSlider(bool explain) : explain(explain) {}

private:
  Box chooseRegion(nest::RegionOp last, Box &required) override;
  LogicalResult verifyRegion(nest::RegionOp first, const Box &live) override;
  void noteCoarsened(nest::RegionOp region, unsigned dim) override {
    auto storage = region.getBuffer().getDefiningOp<nest::StorageOp>();
    remark(storage,
           "computes more of '" + storage.getDimensionName(dim) +
               "' than each iteration needs: the exact bound is too complex");
  }

  Box getUnslid(nest::RegionOp region);
  void widenToUnslid(nest::RegionOp region, Box &required);
  std::optional<Box> followLeadingEdge(nest::RegionOp region, Window &window);
  std::optional<Reuse> findReuse(const Window &window, unsigned position);
  Box followRecord(nest::RegionOp last, const Window &window);
  void foldStorage(const Window &window, ArrayRef<Reuse> reuses);
  int64_t getVectorLanes(nest::StorageOp storage, unsigned dim);

  void remark(nest::StorageOp storage, const Twine &text) const {
    if (explain)
      emitRemark(storage.getLoc(), "'") << storage.getStage() << "' " << text;
  }

  bool explain;
  /// Reads subscripts in terms of loop variables, not of coordinates.
  IndexReader subscripts;
};
} // namespace

/// The region as bounds inference left it.
Box WindowSlider::getUnslid(nest::RegionOp region) {
  return indices.readBox(region.getLower(), region.getUpper(),
                         region.getCondition());
}

/// Whether `condition` holds wherever `fact` does, also through the selections
/// that a hull of boxes makes on it.
static bool implies(Expr fact, Expr condition) {
  condition = rewrite(condition, [&](Expr, Expr part) {
    bool isDecided = part.is(ExprKind::Select) &&
                     holds(assuming(fact, part.getOperands()[0]));
    return isDecided ? part.getOperands()[1] : part;
  });
  return holds(negate(fact)) || holds(assuming(fact, condition));
}

/// In a loop that starts early, the stage computes just what its window's
/// leading edge has swept. Turns the required `window.box` into what must stay
/// live.
std::optional<Box> WindowSlider::followLeadingEdge(nest::RegionOp region,
                                                   Window &window) {
  auto count = int64_t(window.loops.front().getWarmUp());
  Expr variable = window.variables.front();
  Box swept = getUnslid(region);
  std::optional<SteadyWindow> steady =
      SteadyWindow::match(window.storage, swept, variable);
  Expr first = variable.getBounds().min + count;
  if (window.loops.size() != 1 || !count || !steady ||
      !steady->isWarmAfter(count, first))
    return std::nullopt;

  // All that has been computed once this iteration is done.
  unsigned dim = steady->getDimension();
  Interval done = {steady->getRange(first).min, steady->getRange(variable).max};
  swept.dims[dim] = steady->mirror(done);
  swept = confine(region, swept);
  done = steady->mirror(swept.dims[dim]);

  // It must cover what the consumers now read, before and after the old start.
  ExprContext &context = indices.getContext();
  Expr distance = context.createSymbol({}, {context.getConstant(0), Expr()});
  Expr later = context.createSymbol({}, {first, variable.getBounds().max});
  for (Expr iteration : {first - 1 - distance, later}) {
    Box needs = substitute(window.box, variable, iteration);
    Box has = substitute(swept, variable, iteration);
    if (!implies(needs.condition, has.condition))
      return std::nullopt;
    for (auto [outer, inner] : llvm::zip(has.dims, needs.dims))
      if (!implies(needs.condition, inner.min - outer.min) ||
          !implies(needs.condition, outer.max - inner.max))
        return std::nullopt;
  }

  Expr edge = steady->getRange(variable - 1).max + 1;
  Expr oldest = min(steady->mirror(window.box.dims[dim]).min, edge);
  window.box = swept;
  window.box.dims[dim] = steady->mirror({max(oldest, done.min), done.max});
  Interval fresh = {max(edge, done.min), done.max};
  swept.dims[dim] = steady->mirror(fresh);
  swept.condition = both(swept.condition, fresh.max - fresh.min);
  return swept;
}

/// What sliding consumers require varies from the first iteration to the rest,
/// and each link of a chain would look one iteration further back. The window
/// from before sliding is simpler, and serves if it is large enough.
void WindowSlider::widenToUnslid(nest::RegionOp region, Box &required) {
  Box unslid = confine(region, getUnslid(region));
  if (holds(assuming(required.condition, unslid.condition)))
    required.condition = unslid.condition;
  for (auto [range, wider] : llvm::zip(required.dims, unslid.dims))
    if (holds(contains(wider, range)))
      range = wider;
}

std::optional<Reuse> WindowSlider::findReuse(const Window &window,
                                             unsigned position) {
  ArrayRef<Expr> variables = ArrayRef(window.variables).drop_front(position);
  nest::ForOp loop = window.loops[position];
  auto refuse = [&](const Twine &reason) {
    remark(window.storage, "does not slide along '" + loop.getLoopName() +
                               "' of '" + loop.getOwner() + "': " + reason);
    return std::nullopt;
  };

  // The loops right inside that move the same dimension act as one with this
  // loop: as they start over, the last iteration before was their last.
  auto dims = llvm::seq<unsigned>(window.box.dims.size());
  auto getMoving = [&](ArrayRef<Expr> symbols) {
    return llvm::filter_to_vector(
        dims, [&](unsigned dim) { return window.moves(dim, symbols); });
  };
  SmallVector<unsigned> moving = getMoving(variables.front());
  if (moving.size() > 1)
    return refuse("its window moves in more than one dimension at once");
  size_t length = 1;
  while (!moving.empty() && length < variables.size() &&
         getMoving(variables[length]) == moving)
    ++length;

  Reuse reuse = {std::nullopt, true, {}, {}, variables.drop_front(length)};
  for (unsigned dim : dims)
    if (window.isImpure[dim] && window.moves(dim, variables))
      return refuse("its window moves in '" +
                    nest::StorageOp(window.storage).getDimensionName(dim) +
                    "', which an update does not treat point by point");

  auto goBack = [&](Expr expr) {
    for (Expr inner : llvm::reverse(variables.slice(1, length - 1)))
      expr = substitute(expr, inner, inner.getBounds().max);
    return substitute(expr, variables.front(), variables.front() - 1);
  };
  reuse.ran = goBack(window.box.condition);
  for (Expr guard : window.guards)
    reuse.ran = both(reuse.ran, goBack(guard));
  for (auto [depth, variable] : llvm::enumerate(variables)) {
    Interval range = variable.getBounds();
    reuse.ran = both(reuse.ran, both(goBack(variable - range.min),
                                     goBack(range.max - variable)));
    if (depth > 0 && depth < length)
      reuse.ran = both(reuse.ran, range.min - variable);
  }
  if (moving.empty())
    return reuse;

  reuse.dim = moving.front();
  Interval now = window.box.dims[*reuse.dim];
  reuse.earlier = {goBack(now.min), goBack(now.max)};
  if (holds(now.min - reuse.earlier.max - 1) ||
      holds(reuse.earlier.min - now.max - 1))
    return refuse("the windows of two iterations do not overlap");

  Expr step = variables[length - 1];
  Interval before = {substitute(now.min, step, step - 1),
                     substitute(now.max, step, step - 1)};
  reuse.movesForward =
      isAtMost(before.min, now.min) && isAtMost(before.max, now.max);
  if (!reuse.movesForward &&
      !(isAtMost(now.min, before.min) && isAtMost(now.max, before.max))) {
    // A window that only grows at one end still slides.
    reuse.movesForward = isAtMost(before.min, now.min);
    if (!reuse.movesForward && !isAtMost(now.max, before.max))
      return refuse("its window does not provably move in one direction");
  }
  return reuse;
}

/// The most lanes that address `dim` in one access, or 1.
int64_t WindowSlider::getVectorLanes(nest::StorageOp storage, unsigned dim) {
  int64_t lanes = 1;
  for (Operation *user : storage->getUsers()) {
    Value subscript;
    if (auto load = dyn_cast<nest::LoadOp>(user))
      subscript = load.getIndices()[dim];
    else if (auto store = dyn_cast<nest::StoreOp>(user))
      subscript = store.getIndices()[dim];
    else
      continue;
    for (nest::ForOp loop : nest::getEnclosingLoops(user, storage->getBlock()))
      if (Expr variable = subscripts.read(loop.getVariable());
          loop.getKind() == nest::LoopKind::Vector &&
          subscripts.read(subscript).dependsOn(variable))
        lanes = std::max(lanes,
                         getConstantUpperBound(variable.getBounds().getExtent())
                             .value_or(1));
  }
  return lanes;
}

void WindowSlider::foldStorage(const Window &window, ArrayRef<Reuse> reuses) {
  constexpr int64_t maxFold = 1 << 20;
  // A vector that straddles the fold is slow, so few of them should.
  constexpr int64_t vectorsPerFold = 16;

  nest::StorageOp storage = window.storage;
  Box all = indices.readBox(storage.getLower(), storage.getUpper());
  SmallVector<int64_t> folds;
  for (auto [dim, range] : llvm::enumerate(window.box.dims)) {
    bool isFoldedFurtherOut = llvm::count(folds, 0) != int64_t(folds.size());
    folds.push_back(storage.getFold(dim));
    if (folds.back() || !window.moves(dim, window.variables))
      continue;
    auto refuse = [&, name = storage.getDimensionName(dim)](StringRef reason) {
      remark(storage, "is not folded in '" + name + "': " + reason);
    };
    std::optional<int64_t> size = getConstantUpperBound(range.getExtent());
    int64_t lanes = getVectorLanes(storage, dim);
    if (window.isImpure[dim]) {
      refuse("an update reaches beyond the window there");
    } else if (!size || *size > maxFold || lanes > maxFold) {
      refuse("its window has no constant size; 'fold_storage' can promise one");
    } else if (llvm::any_of(reuses, [&, dim = dim](const Reuse &reuse) {
                 return window.moves(dim, reuse.loopsBetween);
               })) {
      refuse("an outer loop reuses its values");
    } else if (lanes > 1 && isFoldedFurtherOut) {
      refuse("vectors would straddle the fold");
    } else {
      int64_t fold = llvm::PowerOf2Ceil(std::max<int64_t>(
          {*size, 1, lanes > 1 ? lanes * vectorsPerFold : 1}));
      if (!holds(-all.dims[dim].getExtent() + fold))
        folds.back() = fold;
    }
  }
  if (llvm::count(folds, 0) != int64_t(folds.size()))
    storage.setFolds(ArrayRef(folds));
}

/// Going back an iteration takes a substitution, which cannot reach into a
/// value that the algebra does not see through. It also copies the loops'
/// bounds, so these multiply when a stage slides within one that slides.
static bool canGoBack(const Window &window, const Box &unslid) {
  constexpr size_t maxLoopsSize = 200;
  SmallVector<Expr> parts = window.guards;
  for (Expr variable : window.variables)
    parts.append({variable.getBounds().min, variable.getBounds().max});
  size_t size = 0;
  for (Expr part : parts)
    size += part ? part.getSize() : 0;
  if (size > maxLoopsSize)
    return false;

  parts.append({window.box.condition, unslid.condition});
  for (Interval range :
       llvm::concat<const Interval>(window.box.dims, unslid.dims))
    parts.append({range.min, range.max});
  Block *scope = window.storage->getBlock();
  auto isOpaque = [&](Expr symbol) {
    Operation *op = symbol.getValue().getDefiningOp();
    return op && op->getBlock() != scope && scope->findAncestorOpInBlock(*op);
  };
  return llvm::all_of(parts, [&](Expr part) {
    return part && llvm::none_of(part.getSymbols(), isOpaque);
  });
}

Box WindowSlider::followRecord(nest::RegionOp last, const Window &window) {
  nest::StorageOp storage = window.storage;
  auto refuse = [&](const Twine &reason) {
    remark(storage, "does not slide: " + reason);
    return window.box;
  };
  // Lanes and a GPU's threads would share one record.
  for (auto loop = last->getParentOfType<nest::ForOp>(); loop;
       loop = loop->getParentOfType<nest::ForOp>())
    if (loop.getKind() == nest::LoopKind::Vector || isOnGpu(loop.getKind()))
      return refuse("its window is no short formula of the loops");
  nest::ForOp outermost = window.loops.front();
  for (auto [dim, range] : llvm::enumerate(window.box.dims))
    if (window.isImpure[dim] && (variesWithin(outermost, range.min) ||
                                 variesWithin(outermost, range.max)))
      return refuse("its window moves in '" + storage.getDimensionName(dim) +
                    "', which an update does not treat point by point");

  foldStorage(window, {});
  nest::RegionOp first = *llvm::find_if(
      last->getBlock()->getOps<nest::RegionOp>(),
      [&](nest::RegionOp region) { return region.getBuffer() == storage; });
  return slideByRecord(outermost, first, window.box, indices);
}

Box WindowSlider::chooseRegion(nest::RegionOp last, Box &required) {
  auto storage = last.getBuffer().getDefiningOp<nest::StorageOp>();
  Block *scope = storage->getBlock();
  Window window = {storage,
                   required,
                   {},
                   {},
                   getGuards(last, scope),
                   getImpureDimensions(storage)};
  for (nest::ForOp loop : nest::getEnclosingLoops(last, scope)) {
    window.loops.push_back(loop);
    window.variables.push_back(indices.read(loop.getVariable()));
  }
  if (window.loops.empty())
    return required;

  if (!canGoBack(window, getUnslid(last)))
    return followRecord(last, window);
  if (std::optional<Box> fresh = followLeadingEdge(last, window)) {
    required = window.box;
    foldStorage(window, {});
    return *fresh;
  }
  widenToUnslid(last, required);
  window.box = required;

  SmallVector<Reuse> reuses;
  for (unsigned position : llvm::seq(window.loops.size())) {
    std::optional<Reuse> reuse = findReuse(window, position);
    if (reuse && llvm::any_of(llvm::seq(storage.getRank()), [&](unsigned dim) {
          return storage.getFold(dim) && window.moves(dim, reuse->loopsBetween);
        }))
      remark(storage, "does not slide along '" +
                          window.loops[position].getLoopName() +
                          "': 'fold_storage' lets inner loops overwrite it");
    else if (reuse)
      reuses.push_back(*reuse);
  }
  foldStorage(window, reuses);

  Box fresh = required;
  for (const Reuse &reuse : reuses) {
    if (!reuse.dim) {
      fresh.condition = both(fresh.condition, negate(reuse.ran));
      continue;
    }
    Interval now = required.dims[*reuse.dim], &range = fresh.dims[*reuse.dim];
    if (reuse.movesForward)
      range.min =
          max(range.min, select(both(reuse.ran, now.min - reuse.earlier.min),
                                reuse.earlier.max + 1, now.min));
    else
      range.max =
          min(range.max, select(both(reuse.ran, reuse.earlier.max - now.max),
                                reuse.earlier.min - 1, now.max));
    fresh.condition = both(fresh.condition, range.max - range.min);
  }
  return fresh;
}

LogicalResult WindowSlider::verifyRegion(nest::RegionOp first,
                                         const Box &live) {
  auto storage = first.getBuffer().getDefiningOp<nest::StorageOp>();
  OpBuilder builder(first);
  for (auto [dim, range] : llvm::enumerate(live.dims)) {
    int64_t fold = storage.getFold(dim);
    if (!fold)
      continue;
    Expr fits = either(negate(live.condition), -range.getExtent() + fold);
    Expr size = range.getExtent();
    // A window that is too large wherever it is needed is known to be so now.
    if (std::optional<int64_t> least = getConstantLowerBound(size);
        least && *least > fold && !holds(fits)) {
      size = indices.getConstant(*least);
      fits = indices.getContext().getFalse();
    }
    Failure tooSmall(Status::BrokenPromise, storage.getLoc());
    tooSmall << "'fold_storage " << storage.getDimensionName(dim) << " by "
             << Twine(fold) << "' is too small: " << storage.getStageAttr()
             << " keeps " << size
             << " values live there; fold by at least that";
    if (failed(tooSmall.unless(builder, indices, fits)))
      return failure();
  }
  return success();
}

namespace {
struct SlideWindowsPass final
    : weft::impl::SlideWindowsPassBase<SlideWindowsPass> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(WindowSlider(explain).run(getOperation())))
      signalPassFailure();
  }
};
} // namespace
