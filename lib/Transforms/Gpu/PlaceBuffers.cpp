//===- PlaceBuffers.cpp - Copy where data crosses to the GPU --------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/Gpu/Passes.h"

#include "DeviceBuffers.h"
#include "Dialect/Nest/NestOps.h"
#include "Dialect/Offload/OffloadOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "weft-c/Types.h"

namespace mlir::weft {
#define GEN_PASS_DEF_PLACEBUFFERSPASS
#include "Transforms/Gpu/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::offload;

static void createCheck(OpBuilder &builder, Location loc, Value condition,
                        int32_t status, StringRef message) {
  nest::CheckOp::create(builder, loc, condition, status,
                        builder.getStrArrayAttr(message), ValueRange(),
                        /*deferred=*/false, /*note=*/nullptr);
}

namespace {
/// Walks a function in order, and knows at each point which sides are sure to
/// hold each buffer's value. A buffer that has no value yet counts as held by
/// both. One that is held by neither is a variable, whose ops find out.
class Placer {
public:
  explicit Placer(nest::EntryOp function);

  LogicalResult run();

private:
  Sides &getHolders(Value buffer);
  void require(Value buffer, Sides sides, OpBuilder &builder);
  void wait(OpBuilder &builder);
  void waitForDownloads(OpBuilder &builder);
  bool isOnDevice(memref::CopyOp copy);

  LogicalResult visit(Block &block);
  LogicalResult visit(Operation *op);
  void visitLaunch(gpu::LaunchOp launch);
  LogicalResult visitLoop(Operation *loop, ArrayRef<Value> shared);
  LogicalResult visitBranch(scf::IfOp branch, ArrayRef<Value> shared);
  LogicalResult visitCommits(ArrayRef<Operation *> commits, OpBuilder &builder);
  void checkHostTensors();

  nest::EntryOp function;
  DeviceBuffers device;
  DenseMap<Value, Sides> holders;
  SetVector<Value> outputs, hostTensors;
  /// Whether the host is about to use data from a copy that may have failed.
  bool hasDownloaded = false;
};
} // namespace

Placer::Placer(nest::EntryOp function) : function(function) {
  for (Operation &op : function.front())
    for (auto [buffer, access] : findAccesses(&op))
      if (getKind(buffer) == BufferKind::Tensor && access.lastWriter)
        outputs.insert(buffer);
}

Sides &Placer::getHolders(Value buffer) {
  BufferKind kind = getKind(buffer);
  Sides atFirst = Host;
  if (kind == BufferKind::Temporary || outputs.contains(buffer))
    atFirst = Both;
  else if (kind == BufferKind::Variable)
    atFirst = Neither;
  return holders.try_emplace(buffer, atFirst).first->second;
}

void Placer::require(Value buffer, Sides sides, OpBuilder &builder) {
  Sides &held = getHolders(buffer);
  for (Sides side : {Host, Device}) {
    if (!(sides & side) || (held & side))
      continue;
    device.copyTo(side, builder, buffer);
    hasDownloaded |= side == Host;
  }
  held = Sides(held | sides);
}

void Placer::wait(OpBuilder &builder) {
  Location loc = function.getLoc();
  createCheck(builder, loc, WaitOp::create(builder, loc), WEFT_GPU_FAILED,
              "the GPU failed");
  hasDownloaded = false;
}

void Placer::waitForDownloads(OpBuilder &builder) {
  if (hasDownloaded)
    wait(builder);
}

/// Whether `copy` is from a whole buffer that the device holds, to another.
bool Placer::isOnDevice(memref::CopyOp copy) {
  Value source = findBuffer(copy.getSource());
  auto isWhole = [](Value view) {
    Value buffer = findBuffer(view);
    return view == buffer || getKind(buffer) == BufferKind::Tensor;
  };
  return copy->getParentOp() == function && device.hasTwin(source) &&
         (getHolders(source) & Device) && isWhole(copy.getSource()) &&
         isWhole(copy.getTarget());
}

//===----------------------------------------------------------------------===//
// Control flow
//===----------------------------------------------------------------------===//

void Placer::visitLaunch(gpu::LaunchOp launch) {
  SmallVector<Value> buffers = llvm::to_vector(findAccesses(launch).keys());
  device.redirect(launch, buffers);

  // The host adds to the counters between any two launches.
  for (Value buffer : buffers) {
    if (getKind(buffer) != BufferKind::Counters)
      continue;
    OpBuilder builder(launch);
    device.copyTo(Device, builder, buffer);
    builder.setInsertionPointAfter(launch);
    device.copyTo(Host, builder, buffer);
  }
}

/// Each iteration starts with the value on the side that writes it last.
LogicalResult Placer::visitLoop(Operation *loop, ArrayRef<Value> shared) {
  llvm::MapVector<Value, Access> accesses = findAccesses(loop);
  auto settle = [&](OpBuilder builder) {
    for (Value buffer : shared) {
      require(buffer, accesses[buffer].lastWriter, builder);
      getHolders(buffer) = accesses[buffer].lastWriter;
    }
    waitForDownloads(builder);
  };
  settle(OpBuilder(loop));
  for (Region &region : loop->getRegions()) {
    Block &block = region.front();
    if (failed(visit(block)))
      return failure();
    settle(block.mightHaveTerminator() ? OpBuilder::atBlockTerminator(&block)
                                       : OpBuilder::atBlockEnd(&block));
  }
  return success();
}

/// Where the two arms would leave a value on different sides, the first yields.
LogicalResult Placer::visitBranch(scf::IfOp branch, ArrayRef<Value> shared) {
  auto saved = llvm::map_to_vector(
      shared, [&](Value buffer) { return getHolders(buffer); });
  if (branch.elseBlock() && failed(visit(*branch.elseBlock())))
    return failure();
  for (auto [buffer, other] : llvm::zip_equal(shared, saved))
    std::swap(getHolders(buffer), other);
  if (failed(visit(*branch.thenBlock())))
    return failure();

  OpBuilder builder(branch.thenYield());
  for (auto [buffer, other] : llvm::zip_equal(shared, saved)) {
    if (!(getHolders(buffer) & other))
      require(buffer, other, builder);
    getHolders(buffer) = Sides(getHolders(buffer) & other);
  }
  waitForDownloads(builder);
  return success();
}

LogicalResult Placer::visit(Operation *op) {
  OpBuilder builder(op);
  if (auto copy = dyn_cast<memref::CopyOp>(op); copy && isOnDevice(copy)) {
    Value target = findBuffer(copy.getTarget());
    gpu::MemcpyOp::create(
        builder, op->getLoc(), /*asyncToken=*/Type(), ValueRange(),
        device.getTwin(builder, target),
        device.getTwin(builder, findBuffer(copy.getSource())));
    getHolders(target) = Device;
    copy.erase();
    return success();
  }

  // The buffers that must cross within `op`.
  SmallVector<Value> shared;
  for (auto [buffer, access] : findAccesses(op)) {
    BufferKind kind = getKind(buffer);
    if (kind == BufferKind::Tensor && (access.sides & Host))
      hostTensors.insert(buffer);
    if (kind == BufferKind::Counters)
      continue;
    if (access.sides == Both && access.lastWriter) {
      shared.push_back(buffer);
      continue;
    }
    require(buffer, access.sides, builder);
    if (access.lastWriter)
      getHolders(buffer) = access.lastWriter;
  }
  waitForDownloads(builder);

  if (!hasLaunch(op))
    return success();
  if (auto launch = dyn_cast<gpu::LaunchOp>(op)) {
    visitLaunch(launch);
    return success();
  }
  if (auto branch = dyn_cast<scf::IfOp>(op))
    return visitBranch(branch, shared);
  if (auto loop = dyn_cast<nest::ForOp>(op);
      isa<scf::WhileOp>(op) ||
      (loop && loop.getKind() == nest::LoopKind::Serial))
    return visitLoop(op, shared);
  return emitError(op->getLoc(), "only serial loops and branches can hold a "
                                 "launch");
}

LogicalResult Placer::visit(Block &block) {
  for (Operation *op : llvm::to_vector(llvm::make_pointer_range(block)))
    if (failed(visit(op)))
      return failure();
  return success();
}

//===----------------------------------------------------------------------===//
// The end of a run
//===----------------------------------------------------------------------===//

/// All that could fail goes to `builder`, in front of the first of `commits`.
LogicalResult Placer::visitCommits(ArrayRef<Operation *> commits,
                                   OpBuilder &builder) {
  for (Operation *op : commits) {
    if (hasLaunch(op))
      return emitError(op->getLoc(), "a kernel cannot change a variable, or "
                                     "run once one has changed");
    OpBuilder after(op->getBlock(), std::next(op->getIterator()));
    auto copy = dyn_cast<memref::CopyOp>(op);
    Value variable = copy && getKind(copy.getTarget()) == BufferKind::Variable
                         ? copy.getTarget()
                         : Value();
    if (variable && isOnDevice(copy)) {
      CommitOp::create(after, op->getLoc(), variable,
                       device.prepareCommit(
                           builder, findBuffer(copy.getSource()), variable));
      copy.erase();
      continue;
    }
    for (auto [buffer, access] : findAccesses(op)) {
      if (getKind(buffer) == BufferKind::Tensor)
        hostTensors.insert(buffer);
      // A copy needs nothing of the old value.
      if (buffer != variable)
        require(buffer, Host, builder);
      if (getKind(buffer) == BufferKind::Variable && access.lastWriter)
        CommitOp::create(after, op->getLoc(), buffer, Value());
    }
  }
  return success();
}

static bool writesState(Operation &op) {
  return llvm::any_of(findAccesses(&op), [](auto entry) {
    return entry.second.lastWriter &&
           llvm::is_contained({BufferKind::State, BufferKind::Variable},
                              getKind(entry.first));
  });
}

/// Returns the ops from the first that writes the state, once those that only
/// prepare for them have moved up.
static SmallVector<Operation *> gatherCommits(Block &body) {
  auto ops = llvm::make_range(body.begin(), body.end());
  SmallVector<Operation *> commits;
  for (Operation &op : llvm::make_early_inc_range(
           llvm::make_range(llvm::find_if(ops, writesState), ops.end()))) {
    auto isEarly = [&](Value operand) {
      Operation *source = operand.getDefiningOp();
      return !source || source->isBeforeInBlock(commits.front());
    };
    if (isPure(&op) && op.getNumRegions() == 0 &&
        llvm::all_of(op.getOperands(), isEarly))
      op.moveBefore(commits.front());
    else
      commits.push_back(&op);
  }
  return commits;
}

void Placer::checkHostTensors() {
  auto builder = OpBuilder::atBlockBegin(&function.front());
  SmallVector<int32_t> numbers;
  for (Value tensor : hostTensors) {
    numbers.push_back(int32_t(cast<BlockArgument>(tensor).getArgNumber()));
    // The ops that check an argument have the location of its node.
    auto users = tensor.getUsers();
    auto layout =
        llvm::find_if(users, llvm::IsaPred<memref::ExtractStridedMetadataOp>);
    Location loc = layout == users.end() ? tensor.getLoc() : layout->getLoc();
    createCheck(builder, loc, IsOnHostOp::create(builder, loc, tensor),
                WEFT_BAD_ARGUMENT,
                "this tensor is in the GPU's memory, but the CPU needs it");
  }
  OffloadDialect::OnHostAttrHelper(builder.getContext())
      .setAttr(function, builder.getDenseI32ArrayAttr(numbers));
}

LogicalResult Placer::run() {
  Block &body = function.front();
  SmallVector<Operation *> commits = gatherCommits(body);
  Block::iterator end =
      commits.empty() ? body.end() : commits.front()->getIterator();
  for (Operation *op : llvm::to_vector(
           llvm::make_pointer_range(llvm::make_range(body.begin(), end))))
    if (failed(visit(op)))
      return failure();

  // The wait marks the place, since the first commit may be erased.
  OpBuilder builder(&body, end);
  wait(builder);
  Operation *check = &*std::prev(end), *lastWait = check->getPrevNode();
  builder.setInsertionPoint(lastWait);
  for (Value output : outputs)
    require(output, Host, builder);
  if (failed(visitCommits(commits, builder)))
    return failure();

  checkHostTensors();
  if (!hasLaunch(function) && !hasDownloaded) {
    check->erase();
    lastWait->erase();
  }
  device.finish();
  return success();
}

/// Upstream would call a library for any copy but a dense one.
static void expandIfStrided(memref::CopyOp copy) {
  auto source = cast<MemRefType>(copy.getSource().getType());
  if (source == copy.getTarget().getType() && source.hasStaticShape() &&
      source.getLayout().isIdentity())
    return;
  ImplicitLocOpBuilder builder(copy.getLoc(), copy);
  Value zero = arith::ConstantIndexOp::create(builder, 0);
  auto extents =
      llvm::map_to_vector(llvm::seq(source.getRank()), [&](int64_t dim) {
        return builder.createOrFold<memref::DimOp>(copy.getTarget(), dim);
      });
  SmallVector<Value> point;
  for (Value extent : extents) {
    auto loop =
        nest::ForOp::create(builder, nest::LoopKind::Serial, zero, extent);
    builder.setInsertionPointToEnd(loop.getBody());
    point.push_back(loop.getVariable());
  }
  memref::StoreOp::create(
      builder, memref::LoadOp::create(builder, copy.getSource(), point),
      copy.getTarget(), point);
  copy.erase();
}

namespace {
struct PlaceBuffersPass final
    : weft::impl::PlaceBuffersPassBase<PlaceBuffersPass> {
  void runOnOperation() override {
    nest::EntryOp function = getOperation();
    if (failed(Placer(function).run()))
      return signalPassFailure();
    function.walk(expandIfStrided);
  }
};
} // namespace
