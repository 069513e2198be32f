//===- VectorizeLoops.cpp - Running loop iterations as lanes --------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The body of a vector loop is widened in place. Ops that are the same in all
// lanes stay as they are; each of the others is replaced by a vector op.
//
// Wherever code runs, at least one lane is active. That is what makes it safe
// to leave a uniform load, store or check scalar.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Vectorize/Passes.h"

#include "Transforms/Utils/ConstantExtent.h"
#include "Transforms/Utils/Shuffles.h"
#include "VectorAccess.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::weft {
#define GEN_PASS_DEF_VECTORIZELOOPSPASS
#include "Transforms/Vectorize/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

using nest::LoopKind;

/// The most stores that are interleaved into one.
constexpr int64_t maxChannels = 8;

namespace {
/// The lanes that are active.
struct Mask {
  /// Null if all are.
  Value flags;
  /// Whether the only inactive ones are those past the end of the vector loop.
  bool isTail = false;
};

class Vectorizer {
public:
  Vectorizer(MLIRContext *context, const Processor &processor, bool explain)
      : lanes(indices, processor), builder(UnknownLoc::get(context), context),
        explain(explain) {}

  LogicalResult run(nest::KernelOp function);

private:
  LogicalResult widenBlock(Block &block, Mask mask);
  LogicalResult widen(Operation *op, Mask mask);
  LogicalResult widenVectorLoop(nest::ForOp loop, Mask mask);
  LogicalResult widenSerialLoop(nest::ForOp loop, Mask mask);
  DenseSet<Value> findVarying(scf::WhileOp loop);
  LogicalResult widenWhileLoop(scf::WhileOp loop, Mask mask);
  LogicalResult widenUniformBranch(scf::IfOp branch, Mask mask);
  LogicalResult widenVaryingBranch(scf::IfOp branch, Mask mask);
  FailureOr<SmallVector<Value>> widenSide(Block &side, Value flags);
  void widenAccess(Operation *op, Value memref, ValueRange subscripts,
                   Mask mask);
  bool interleave(memref::StoreOp store, Mask mask);
  void widenAccumulate(nest::AccumulateOp op, Mask mask);
  void widenCheck(nest::CheckOp check, Mask mask);
  void runByLane(Operation *op, Value flags);
  Value widenAffine(Operation *op);

  Value restrict(Mask mask, Value flags);
  Value isAnySet(Value flags);
  void keepScalar(Operation *op);
  bool anyVaries(ValueRange values) {
    return llvm::any_of(values,
                        [&](Value value) { return lanes.varies(value); });
  }

  IndexEmitter indices;
  Lanes lanes;
  ImplicitLocOpBuilder builder;
  bool explain;
  nest::ForOp outermost;
  /// The ops that vector ops replace; the analysis still reads them.
  SmallVector<Operation *> replaced;
  SmallVector<BlockArgument> replacedArguments;
  DenseSet<Location> explained;
  /// The vectors that wait to be interleaved with that of a later store.
  DenseMap<Operation *, SmallVector<Value>> earlierChannels;
};
} // namespace

static void moveBefore(Block &body, OpBuilder &builder) {
  builder.getInsertionBlock()->getOperations().splice(
      builder.getInsertionPoint(), body.getOperations());
}

Value Vectorizer::restrict(Mask mask, Value flags) {
  if (!mask.flags)
    return flags;
  return arith::AndIOp::create(builder, lanes.spread(builder, mask.flags),
                               flags);
}

Value Vectorizer::isAnySet(Value flags) {
  return vector::ReductionOp::create(builder, vector::CombiningKind::OR, flags);
}

/// A uniform index may still be computed from the loop's variable, as in
/// `x - x`, so it is emitted anew.
void Vectorizer::keepScalar(Operation *op) {
  for (OpOperand &operand : op->getOpOperands())
    if (Expr formula = lanes.getFormula(operand.get());
        formula && !lanes.varies(formula))
      indices.set(operand, formula);
}

//===----------------------------------------------------------------------===//
// Control flow
//===----------------------------------------------------------------------===//

LogicalResult Vectorizer::widenVectorLoop(nest::ForOp loop, Mask mask) {
  FailureOr<int64_t> bound =
      getConstantExtent(loop, indices, maxLanes / lanes.getCount());
  if (failed(bound))
    return failure();
  replaced.push_back(loop);
  if (*bound == 0)
    return success();

  // A tail that loop partitioning split off is one short of a full vector.
  Expr lower = indices.read(loop.getLower());
  Expr extent = indices.read(loop.getUpper()) - lower;
  bool isFull = holds(extent - *bound);
  Expr lane = lanes.enterLoop(isFull ? *bound : llvm::PowerOf2Ceil(*bound));
  indices.bind(loop.getVariable(), lower + lane);

  Mask inner = {mask.flags ? lanes.spread(builder, mask.flags) : Value(),
                mask.isTail};
  if (!isFull)
    inner = {restrict(mask, lanes.getMask(builder, extent - 1 - lane)),
             !mask.flags && !lanes.varies(extent)};
  if (!isFull && !holds(extent - 1)) {
    Value runs =
        lanes.varies(extent)
            ? isAnySet(inner.flags)
            : indices.emitCondition(builder, loop.getLoc(), extent - 1);
    builder.setInsertionPoint(scf::IfOp::create(builder, runs).thenYield());
  }

  SmallVector<Operation *> ops =
      llvm::to_vector(llvm::make_pointer_range(*loop.getBody()));
  moveBefore(*loop.getBody(), builder);
  for (Operation *op : ops)
    if (failed(widen(op, inner)))
      return failure();
  lanes.leaveLoop();
  return success();
}

LogicalResult Vectorizer::widenSerialLoop(nest::ForOp loop, Mask mask) {
  if (loop.getKind() == LoopKind::Parallel)
    return emitError(loop.getLoc(),
                     "a parallel loop cannot lie in a vector loop");
  if (!anyVaries(loop->getOperands())) {
    keepScalar(loop);
    return widenBlock(*loop.getBody(), mask);
  }

  // All lanes count their own iterations together, for as long as any has one.
  Location loc = loop.getLoc();
  Expr lower = indices.read(loop.getLower());
  Expr extent = indices.read(loop.getUpper()) - lower;
  Value zero = indices.emit(builder, loc, 0), longest;
  if (lanes.varies(extent)) {
    Value extents = lanes.getVector(builder, extent);
    if (mask.flags)
      extents = arith::SelectOp::create(builder, mask.flags, extents,
                                        lanes.getVector(builder, zero));
    longest = vector::ReductionOp::create(builder, vector::CombiningKind::MAXSI,
                                          extents);
  } else {
    longest = indices.emit(builder, loc, extent);
  }
  auto counter = nest::ForOp::create(builder, loop.getKind(), zero, longest,
                                     loop.getOwner(), loop.getLoopName());
  Expr step = indices.read(counter.getVariable());
  indices.bind(loop.getVariable(), lower + step);
  replaced.push_back(loop);

  builder.setInsertionPointToEnd(counter.getBody());
  if (lanes.varies(extent))
    mask = {restrict(mask, lanes.getMask(builder, extent - 1 - step))};
  SmallVector<Operation *> ops =
      llvm::to_vector(llvm::make_pointer_range(*loop.getBody()));
  moveBefore(*loop.getBody(), builder);
  return success(llvm::all_of(
      ops, [&](Operation *op) { return succeeded(widen(op, mask)); }));
}

/// The values in `loop` that may differ between the lanes that are still in it.
DenseSet<Value> Vectorizer::findVarying(scf::WhileOp loop) {
  SetVector<Value> varying;
  // The vector loop, whose variable is among the inputs, no longer lies around
  // it.
  loop.walk([&](Operation *op) {
    for (Value input : op->getOperands())
      if (loop.isDefinedOutsideOfLoop(input) && lanes.varies(input))
        varying.insert(input);
  });
  size_t next = 0;
  while (next < varying.size()) {
    for (OpOperand &use : varying[next++].getUses()) {
      Operation *user = use.getOwner();
      unsigned position = use.getOperandNumber();
      if (!loop->isAncestor(user))
        continue;
      for (Operation *op = user; op != loop; op = op->getParentOp())
        if (isa<scf::WhileOp>(op))
          varying.insert_range(op->getResults());
      auto inner = dyn_cast<scf::WhileOp>(
          user->hasTrait<OpTrait::IsTerminator>() ? user->getParentOp() : user);
      if (!inner) {
        varying.insert_range(
            (isa<scf::YieldOp>(user) ? user->getParentOp() : user)
                ->getResults());
        continue;
      }
      if (!isa<scf::ConditionOp>(user))
        varying.insert(inner.getBeforeArguments()[position]);
      else if (position > 0)
        varying.insert(inner.getAfterArguments()[position - 1]);
    }
  }
  return {varying.begin(), varying.end()};
}

/// A lane that has finished goes on computing, but not reading. Its results are
/// latched, so that the carried values wait for no selection.
LogicalResult Vectorizer::widenWhileLoop(scf::WhileOp loop, Mask mask) {
  DenseSet<Value> varying = findVarying(loop);
  auto pass = [&](ValueRange values, ValueRange receivers) {
    SmallVector<Value> passed;
    for (auto [value, receiver] : llvm::zip_equal(values, receivers))
      passed.push_back(
          varying.contains(receiver) ? lanes.getVector(builder, value) : value);
    return passed;
  };
  if (varying.empty()) {
    loop.walk([&](Operation *op) { keepScalar(op); });
    return success();
  }
  auto used = llvm::filter_to_vector(
      loop->getResults(), [](Value result) { return !result.use_empty(); });
  SmallVector<Value> starts = pass(loop.getInits(), loop.getBeforeArguments());
  SmallVector<Type> types =
      llvm::map_to_vector(loop.getAfterArguments(), [&](Value value) {
        return varying.contains(value) ? lanes.getType(value.getType())
                                       : value.getType();
      });
  // The mask and the latches go last, in both regions.
  starts.push_back(
      restrict(mask, lanes.getMask(builder, indices.getContext().getTrue())));
  for (Value result : used)
    starts.push_back(arith::ConstantOp::create(
        builder, builder.getZeroAttr(lanes.getType(result.getType()))));
  size_t numAdded = used.size() + 1;
  llvm::append_range(types, ValueRange(starts).take_back(numAdded).getTypes());
  auto wide = scf::WhileOp::create(builder, types, starts, nullptr, nullptr);
  keepScalar(wide);
  replaced.push_back(loop);

  // A test that all lanes share leaves the mask as it is.
  scf::ConditionOp test = loop.getConditionOp();
  bool diverges = varying.contains(test.getCondition());
  SmallVector<Value> tested(loop.getBeforeArguments()),
      passed(loop.getAfterArguments());
  // Formulas name the arguments that stay scalar, so the blocks are kept.
  auto widenRegion = [&](Region &from, Region &region) {
    region.takeBody(from);
    Block &to = region.front();
    for (BlockArgument scalar : llvm::to_vector(to.getArguments())) {
      if (!varying.contains(scalar))
        continue;
      lanes.setVector(scalar, to.insertArgument(scalar.getArgNumber(),
                                                lanes.getType(scalar.getType()),
                                                scalar.getLoc()));
      replacedArguments.push_back(scalar);
    }
    for (Type type : ArrayRef(types).take_back(numAdded))
      to.addArgument(type, loop.getLoc());
    Value flags = to.getArguments().take_back(numAdded).front();
    LogicalResult result = widenBlock(to, diverges ? Mask{flags} : mask);
    builder.setInsertionPoint(to.getTerminator());
    return result;
  };
  if (failed(widenRegion(loop.getBefore(), wide.getBefore())))
    return failure();
  SmallVector<Value> added(wide.getBeforeArguments().take_back(numAdded));
  for (auto [result, latch] : llvm::zip_equal(used, llvm::drop_begin(added))) {
    Value value =
        lanes.getVector(builder, test.getArgs()[result.getResultNumber()]);
    latch = diverges
                ? arith::SelectOp::create(builder, added.front(), value, latch)
                : value;
  }
  if (diverges) {
    added.front() = restrict({added.front()},
                             lanes.getVector(builder, test.getCondition()));
    test.getConditionMutable().assign(isAnySet(added.front()));
  }
  test.getArgsMutable().assign(pass(test.getArgs(), passed));
  test.getArgsMutable().append(added);
  keepScalar(test);

  if (failed(widenRegion(loop.getAfter(), wide.getAfter())))
    return failure();
  scf::YieldOp yield = wide.getYieldOp();
  yield->setOperands(pass(yield.getOperands(), tested));
  yield.getResultsMutable().append(
      wide.getAfterArguments().take_back(numAdded));
  keepScalar(yield);
  for (auto [result, latch] :
       llvm::zip_equal(used, wide.getResults().take_back(used.size())))
    lanes.setVector(result, latch);
  return success();
}

LogicalResult Vectorizer::widenUniformBranch(scf::IfOp branch, Mask mask) {
  keepScalar(branch);
  SmallVector<Operation *, 2> yields;
  for (Region &side : branch->getRegions()) {
    if (side.empty())
      continue;
    if (failed(widenBlock(side.front(), mask)))
      return failure();
    yields.push_back(side.front().getTerminator());
  }
  if (llvm::none_of(yields, [&](Operation *op) {
        return anyVaries(op->getOperands());
      })) {
    llvm::for_each(yields, [&](Operation *yield) { keepScalar(yield); });
    return success();
  }

  for (Operation *yield : yields) {
    builder.setInsertionPoint(yield);
    for (OpOperand &operand : yield->getOpOperands())
      operand.set(lanes.getVector(builder, operand.get()));
  }
  builder.setInsertionPoint(branch);
  auto wide = scf::IfOp::create(builder, yields.front()->getOperandTypes(),
                                branch.getCondition());
  wide.getThenRegion().takeBody(branch.getThenRegion());
  wide.getElseRegion().takeBody(branch.getElseRegion());
  for (auto [scalar, vector] :
       llvm::zip(branch.getResults(), wide.getResults()))
    lanes.setVector(scalar, vector);
  replaced.push_back(branch);
  return success();
}

/// Runs one side of a branch in the lanes of `flags`, if there are any.
FailureOr<SmallVector<Value>> Vectorizer::widenSide(Block &side, Value flags) {
  Operation *yield = side.getTerminator();
  auto types =
      llvm::map_to_vector(yield->getOperandTypes(), [&](Type type) -> Type {
        return lanes.getType(type);
      });
  auto guard = scf::IfOp::create(builder, types, isAnySet(flags));
  guard.getThenRegion().takeBody(*side.getParent());
  if (failed(widenBlock(side, {flags})))
    return failure();

  builder.setInsertionPoint(yield);
  for (OpOperand &operand : yield->getOpOperands())
    operand.set(lanes.getVector(builder, operand.get()));
  if (!types.empty()) {
    builder.createBlock(&guard.getElseRegion());
    scf::YieldOp::create(
        builder, llvm::map_to_vector(types, [&](Type type) -> Value {
          return arith::ConstantOp::create(builder, builder.getZeroAttr(type));
        }));
  }
  builder.setInsertionPointAfter(guard);
  return SmallVector<Value>(guard.getResults());
}

LogicalResult Vectorizer::widenVaryingBranch(scf::IfOp branch, Mask mask) {
  Value taken = lanes.getVector(builder, branch.getCondition());
  Block *otherwise = branch.elseBlock();
  auto ifTrue = widenSide(*branch.thenBlock(), restrict(mask, taken));
  if (failed(ifTrue))
    return failure();
  replaced.push_back(branch);
  if (!otherwise)
    return success();

  Value all = lanes.getMask(builder, indices.getContext().getTrue());
  auto ifFalse = widenSide(
      *otherwise, restrict(mask, arith::XOrIOp::create(builder, taken, all)));
  if (failed(ifFalse))
    return failure();
  for (auto [result, first, second] :
       llvm::zip(branch.getResults(), *ifTrue, *ifFalse))
    lanes.setVector(result,
                    arith::SelectOp::create(builder, taken, first, second));
  return success();
}

//===----------------------------------------------------------------------===//
// Effects
//===----------------------------------------------------------------------===//

/// Runs the scalar `op` once for each lane in `flags`.
void Vectorizer::runByLane(Operation *op, Value flags) {
  keepScalar(op);
  SmallVector<std::pair<Value, Value>> vectors;
  for (Value operand : op->getOperands())
    if (lanes.varies(operand))
      vectors.emplace_back(operand, lanes.getVector(builder, operand));

  SmallVector<Value> ends = {
      arith::ConstantIndexOp::create(builder, 0),
      arith::ConstantIndexOp::create(builder, lanes.getCount())};
  auto loop = nest::ForOp::create(builder, LoopKind::Serial, ends[0], ends[1]);
  builder.setInsertionPointToEnd(loop.getBody());
  auto extract = [&](Value vector) -> Value {
    return vector::ExtractOp::create(builder, vector,
                                     OpFoldResult(loop.getVariable()));
  };
  if (flags)
    builder.setInsertionPoint(
        scf::IfOp::create(builder, extract(flags)).thenYield());
  IRMapping mapping;
  for (auto [scalar, vector] : vectors)
    mapping.map(scalar, extract(vector));
  builder.clone(*op, mapping);
}

/// How many elements `other` lies behind `address`, if that is a constant.
static std::optional<int64_t> getDistance(const Address &address,
                                          ArrayRef<Expr> other) {
  size_t dim = llvm::mismatch(address.subscripts, other).first -
               address.subscripts.begin();
  if (dim == other.size())
    return 0;
  if (!address.getDenseStride(dim))
    return std::nullopt;
  return (Address{address.memref, SmallVector<Expr>(other)}.getJoinedSubscript(
              dim) -
          address.getJoinedSubscript(dim))
      .getConstant();
}

/// The next store in the block to the memref of `store`, if it is to the
/// following element, and nothing but that element is loaded in between.
static memref::StoreOp findNextChannel(memref::StoreOp store,
                                       IndexReader &indices) {
  Address address = {store.getMemref(), indices.read(store.getIndices())};
  auto follows = [&](auto access) {
    return access &&
           getDistance(address, indices.read(access.getIndices())) == 1;
  };
  Operation *next = store->getNextNode();
  while (next && next->getNumRegions() == 0 &&
         (!llvm::is_contained(next->getOperands(), store.getMemref()) ||
          follows(dyn_cast<memref::LoadOp>(next))))
    next = next->getNextNode();
  auto partner = dyn_cast_if_present<memref::StoreOp>(next);
  return follows(partner) ? partner : nullptr;
}

/// Stores to adjacent channels, as unrolling leaves them, become one store of
/// all their lanes. Returns whether `store` was taken as one of those.
bool Vectorizer::interleave(memref::StoreOp store, Mask mask) {
  Address address = {store.getMemref(), indices.read(store.getIndices())};
  SmallVector<Value> channels = earlierChannels.lookup(store);
  if (channels.empty()) {
    // Only lanes that keep their distance cannot overwrite each other.
    size_t dim = address.findVaryingDim(lanes);
    std::optional<LaneOffsets> row =
        address.getDenseStride(dim)
            ? lanes.getOffsets(address.getJoinedSubscript(dim))
            : std::nullopt;
    int64_t count = 1;
    for (memref::StoreOp last = store; row && count <= maxChannels &&
                                       (last = findNextChannel(last, indices));)
      ++count;
    if (count == 1 || count > maxChannels ||
        llvm::any_of(llvm::enumerate(row->offsets),
                     [&](auto offset) {
                       return offset.value() != int64_t(offset.index()) * count;
                     }) ||
        lanes.getCount() == 1)
      return false;
  }
  channels.push_back(lanes.getVector(builder, store.getValue()));
  if (memref::StoreOp next = findNextChannel(store, indices)) {
    earlierChannels[next] = channels;
    return true;
  }

  auto count = int64_t(channels.size());
  address = address.joinFrom(builder, address.findVaryingDim(lanes));
  Expr channel = lanes.enterLoop(count);
  address.subscripts.back() = address.subscripts.back() + channel - (count - 1);
  Value values = zipLanes(builder, channels);
  VectorAccess(lanes, address,
               mask.flags ? lanes.spread(builder, mask.flags) : Value())
      .store(builder, values, store.getNontemporal());
  lanes.leaveLoop();
  return true;
}

/// Whether the block of `load` also loads another constant channel.
static bool hasSiblings(memref::LoadOp load) {
  auto getChannel = [](memref::LoadOp op) {
    return op.getIndices().empty()
               ? std::nullopt
               : getConstantIntValue(op.getIndices().back());
  };
  return getChannel(load) && !nest::getEnclosingGrid(load) &&
         llvm::any_of(load->getBlock()->getOps<memref::LoadOp>(),
                      [&](memref::LoadOp other) {
                        return other.getMemref() == load.getMemref() &&
                               getChannel(other) != getChannel(load);
                      });
}

void Vectorizer::widenAccess(Operation *op, Value memref, ValueRange subscripts,
                             Mask mask) {
  auto store = dyn_cast<memref::StoreOp>(op);
  if (store && interleave(store, mask))
    return;
  IntegerAttr overrun =
      nest::NestDialect::OverrunAttrHelper(op->getContext()).getAttr(op);
  bool mayOverrun =
      mask.isTail && overrun && lanes.getCount() <= overrun.getInt();
  VectorAccess access(
      lanes, {cast<TypedValue<MemRefType>>(memref), indices.read(subscripts)},
      mayOverrun ? Value() : mask.flags);
  if (store)
    access.store(builder, lanes.getVector(builder, store.getValue()),
                 store.getNontemporal());
  else
    lanes.setVector(
        op->getResult(0),
        access.load(builder, hasSiblings(cast<memref::LoadOp>(op))));

  // Accesses in a masked tail matter little.
  if (explain && !access.getObstacle().empty() && !mask.flags &&
      explained.insert(op->getLoc()).second)
    emitRemark(op->getLoc(), "vectorizing '")
        << outermost.getLoopName().split('.').first << "' of '"
        << outermost.getOwner() << "' makes this a "
        << (store ? "scatter" : "gather") << ": " << access.getObstacle();
}

/// How to reduce a vector of `type` the way that `kind` would lane by lane.
static std::optional<vector::CombiningKind>
getReduction(arith::AtomicRMWKind kind, Type type) {
  using From = arith::AtomicRMWKind;
  using To = vector::CombiningKind;
  if (type.isF16() || type.isBF16())
    return std::nullopt;
  static constexpr std::pair<From, To> kinds[] = {
      {From::addi, To::ADD},   {From::addf, To::ADD},   {From::muli, To::MUL},
      {From::mulf, To::MUL},   {From::andi, To::AND},   {From::ori, To::OR},
      {From::xori, To::XOR},   {From::mins, To::MINSI}, {From::maxs, To::MAXSI},
      {From::minu, To::MINUI}, {From::maxu, To::MAXUI}};
  for (auto [from, to] : kinds)
    if (from == kind)
      return to;
  return std::nullopt;
}

void Vectorizer::widenAccumulate(nest::AccumulateOp op, Mask mask) {
  Type type = op.getValue().getType();
  std::optional<vector::CombiningKind> reduction =
      getReduction(op.getKind(), type);
  if (!reduction || anyVaries(op.getIndices()))
    return runByLane(op, mask.flags);

  Value values = lanes.getVector(builder, op.getValue());
  if (mask.flags) {
    Value identity =
        op.getKind() == arith::AtomicRMWKind::addf
            ? arith::ConstantOp::create(builder,
                                        builder.getFloatAttr(type, -0.0))
            : arith::getIdentityValue(op.getKind(), type, builder, op.getLoc());
    values = arith::SelectOp::create(builder, mask.flags, values,
                                     lanes.getVector(builder, identity));
  }
  // Only an update that allows regrouping can be atomic.
  Value total = vector::ReductionOp::create(builder, *reduction, values,
                                            isa<FloatType>(type)
                                                ? arith::FastMathFlags::reassoc
                                                : arith::FastMathFlags::none);
  keepScalar(op);
  builder.clone(*op)->setOperand(0, total);
}

void Vectorizer::widenCheck(nest::CheckOp check, Mask mask) {
  Value passes = lanes.getVector(builder, check.getCondition());
  Value all = lanes.getMask(builder, indices.getContext().getTrue());
  Value fails = restrict(mask, arith::XOrIOp::create(builder, passes, all));
  Value never = arith::ConstantOp::create(builder, builder.getBoolAttr(false));
  check.getConditionMutable().assign(never);
  keepScalar(check);
  builder.setInsertionPoint(
      scf::IfOp::create(builder, isAnySet(fails)).thenYield());
  if (anyVaries(check.getNumbers()))
    return runByLane(check, fails);
  builder.clone(*check);
}

//===----------------------------------------------------------------------===//
// Driver
//===----------------------------------------------------------------------===//

/// The index that `op` cuts to 32 bits or fewer, if any.
static Value getTruncatedIndex(Operation *op) {
  auto truncation = dyn_cast<arith::TruncIOp>(op);
  if (!truncation || truncation.getType().getIntOrFloatBitWidth() > 32 ||
      !truncation.getIn().getType().isInteger(64))
    return {};
  auto cast = truncation.getIn().getDefiningOp<arith::IndexCastOp>();
  return cast ? cast.getIn() : Value();
}

/// Computes an affine op part by part, for one whose whole formula is too large
/// to follow. Gives null for any other op.
Value Vectorizer::widenAffine(Operation *op) {
  if (!isa<affine::AffineApplyOp, affine::AffineMinOp, affine::AffineMaxOp>(op))
    return {};
  AffineMap map = op->getAttrOfType<AffineMapAttr>("map").getValue();
  SmallVector<Expr> operands = indices.read(op->getOperands());
  Value result;
  for (AffineExpr affine : map.getResults()) {
    Expr formula = fromAffine(indices.getContext(), affine, operands,
                              ArrayRef(operands).drop_front(map.getNumDims()));
    if (!formula || formula.is(ExprKind::Overflow))
      return {};
    Value part = lanes.getVector(builder, formula);
    if (!result)
      result = part;
    else if (isa<affine::AffineMinOp>(op))
      result = arith::MinSIOp::create(builder, result, part);
    else
      result = arith::MaxSIOp::create(builder, result, part);
  }
  return result;
}

LogicalResult Vectorizer::widen(Operation *op, Mask mask) {
  builder.setInsertionPoint(op);
  builder.setLoc(op->getLoc());
  if (auto loop = dyn_cast<nest::ForOp>(op))
    return loop.getKind() == LoopKind::Vector ? widenVectorLoop(loop, mask)
                                              : widenSerialLoop(loop, mask);
  if (auto loop = dyn_cast<scf::WhileOp>(op))
    return widenWhileLoop(loop, mask);
  if (auto branch = dyn_cast<scf::IfOp>(op))
    return lanes.varies(branch.getCondition())
               ? widenVaryingBranch(branch, mask)
               : widenUniformBranch(branch, mask);
  if (isa<nest::AllocOp, nest::StorageOp>(op))
    return emitError(op->getLoc(), "storage must lie outside vector loops; run "
                                   "weft-flatten-storage first");

  // An op with a formula is emitted again, as needed, for whatever uses it.
  bool hasFormula =
      op->getNumResults() == 1 && lanes.getFormula(op->getResult(0));
  if (!hasFormula && !isa<nest::AccumulateOp, nest::PrintOp>(op) &&
      !anyVaries(op->getOperands())) {
    keepScalar(op);
    return success();
  }
  replaced.push_back(op);
  if (hasFormula)
    return success();

  if (auto load = dyn_cast<memref::LoadOp>(op)) {
    widenAccess(op, load.getMemref(), load.getIndices(), mask);
  } else if (auto store = dyn_cast<memref::StoreOp>(op)) {
    widenAccess(op, store.getMemref(), store.getIndices(), mask);
  } else if (auto accumulate = dyn_cast<nest::AccumulateOp>(op)) {
    widenAccumulate(accumulate, mask);
  } else if (auto check = dyn_cast<nest::CheckOp>(op)) {
    widenCheck(check, mask);
  } else if (isa<memref::PrefetchOp, nest::PrintOp>(op)) {
    runByLane(op, mask.flags);
  } else if (Value index = getTruncatedIndex(op)) {
    Value narrow = lanes.getNarrowVector(builder, indices.read(index));
    VectorType type = lanes.getType(op->getResult(0).getType());
    lanes.setVector(op->getResult(0),
                    type == narrow.getType()
                        ? narrow
                        : arith::TruncIOp::create(builder, type, narrow));
  } else if (Value vector = widenAffine(op)) {
    lanes.setVector(op->getResult(0), vector);
  } else if (OpTrait::hasElementwiseMappableTraits(op)) {
    auto operands = llvm::map_to_vector(op->getOperands(), [&](Value value) {
      return lanes.getVector(builder, value);
    });
    Operation *wide = builder.clone(*op);
    wide->setOperands(operands);
    for (auto [scalar, vector] :
         llvm::zip(op->getResults(), wide->getResults())) {
      vector.setType(lanes.getType(scalar.getType()));
      lanes.setVector(scalar, vector);
    }
  } else {
    return emitError(op->getLoc(), "'")
           << op->getName() << "' cannot be vectorized";
  }
  return success();
}

LogicalResult Vectorizer::widenBlock(Block &block, Mask mask) {
  for (Operation *op : llvm::to_vector(llvm::make_pointer_range(block)))
    if (!op->hasTrait<OpTrait::IsTerminator>() && failed(widen(op, mask)))
      return failure();
  return success();
}

LogicalResult Vectorizer::run(nest::KernelOp function) {
  SmallVector<nest::ForOp> loops;
  function.walk<WalkOrder::PreOrder>([&](nest::ForOp loop) {
    if (loop.getKind() != LoopKind::Vector)
      return WalkResult::advance();
    loops.push_back(loop);
    return WalkResult::skip();
  });
  for (nest::ForOp loop : loops) {
    outermost = loop;
    indices.keepFormulasOf(loop);
    if (failed(widen(loop, {})))
      return failure();
  }
  for (Operation *op : replaced)
    indices.discard(op);
  LogicalResult result = indices.finish(function);
  for (BlockArgument scalar : replacedArguments)
    scalar.getOwner()->eraseArgument(scalar.getArgNumber());
  return result;
}

namespace {
struct VectorizeLoopsPass final
    : weft::impl::VectorizeLoopsPassBase<VectorizeLoopsPass> {
  using Base::Base;

  void runOnOperation() override {
    FailureOr<Processor> processor = Processor::of(getOperation());
    if (failed(processor) ||
        failed(
            Vectorizer(&getContext(), *processor, explain).run(getOperation())))
      signalPassFailure();
  }
};
} // namespace
