//===- OutlineTasks.cpp - Threads share parallel loops --------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Conversion/ToLLVM/Passes.h"
#include "RuntimeCalls.h"
#include "Tasks.h"

#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Dialect/OpenMP/OpenMPDialect.h"

namespace mlir::weft {
#define GEN_PASS_DEF_OUTLINETASKSPASS
#include "Conversion/ToLLVM/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

namespace {
class Dispatcher {
public:
  Dispatcher(ModuleOp module, bool useRuntime, bool keepsLoops)
      : symbols(module), runtime(symbols), converter(module.getContext()),
        useRuntime(useRuntime), keepsLoops(keepsLoops) {}

  /// Outlines the parallel loops of `function`, and of the tasks from those.
  LogicalResult run(FunctionOpInterface function);

private:
  void addFunction(func::FuncOp function, Operation *user);
  func::FuncOp defineThunk(const Task &task, LLVM::LLVMStructType closureType);
  LogicalResult callRuntime(ImplicitLocOpBuilder &builder, const Task &task);
  void shareWithOpenMP(ImplicitLocOpBuilder &builder, const Task &task);

  SymbolTable symbols;
  RuntimeCalls runtime;
  LLVMTypeConverter converter;
  bool useRuntime, keepsLoops;
};
} // namespace

void Dispatcher::addFunction(func::FuncOp function, Operation *user) {
  function.setPrivate();
  function->setAttr(
      "llvm.linkage",
      LLVM::LinkageAttr::get(function.getContext(), LLVM::Linkage::Internal));
  symbols.insert(function, user->getIterator());
}

/// Defines a `weft_task`, which takes the captures out of a closure.
func::FuncOp Dispatcher::defineThunk(const Task &task,
                                     LLVM::LLVMStructType closureType) {
  func::FuncOp callee = task.function;
  ImplicitLocOpBuilder builder(callee.getLoc(), callee.getContext());
  Type index = builder.getIndexType();
  auto thunk = func::FuncOp::create(
      builder, (callee.getSymName() + ".thunk").str(),
      builder.getFunctionType(
          {builder.getType<LLVM::LLVMPointerType>(), index, index}, {}));
  addFunction(thunk, callee);
  builder.setInsertionPointToEnd(thunk.addEntryBlock());
  Value closure =
      LLVM::LoadOp::create(builder, closureType, thunk.getArgument(0));
  SmallVector<Value> operands(thunk.getArguments().drop_front());
  for (auto [position, capture] : llvm::enumerate(task.captures))
    operands.push_back(castUntilConverted(
        builder,
        LLVM::ExtractValueOp::create(builder, closure, int64_t(position)),
        capture.getType()));
  func::CallOp::create(builder, callee, operands);
  func::ReturnOp::create(builder);
  return thunk;
}

LogicalResult Dispatcher::callRuntime(ImplicitLocOpBuilder &builder,
                                      const Task &task) {
  SmallVector<Type> types;
  for (Value capture : task.captures)
    if (!types.emplace_back(converter.convertType(capture.getType())))
      return emitError(builder.getLoc(), "a parallel loop cannot use a ")
             << capture.getType() << " from outside";
  auto type = LLVM::LLVMStructType::getLiteral(builder.getContext(), types);
  Value fields = LLVM::PoisonOp::create(builder, type);
  for (auto [position, capture] : llvm::enumerate(task.captures))
    fields = LLVM::InsertValueOp::create(
        builder, fields, castUntilConverted(builder, capture, types[position]),
        int64_t(position));
  Value closure = createStackSlot(builder, type);
  LLVM::StoreOp::create(builder, fields, closure);

  func::FuncOp thunk = defineThunk(task, type);
  Value address = func::ConstantOp::create(builder, thunk.getFunctionType(),
                                           thunk.getSymName());
  SmallVector<Value> arguments = {
      runtime.getHost(builder),
      arith::IndexCastOp::create(builder, builder.getI64Type(), task.count),
      castUntilConverted(builder, address, closure.getType()), closure};
  runtime.call(builder, "weftParallelFor", nullptr, arguments);
  return success();
}

/// Upstream's `convert-scf-to-openmp` offers only a static schedule.
void Dispatcher::shareWithOpenMP(ImplicitLocOpBuilder &builder,
                                 const Task &task) {
  auto constant = [&](int64_t value) -> Value {
    return arith::ConstantIndexOp::create(builder, value);
  };
  Value threads = arith::IndexCastOp::create(
      builder, builder.getIndexType(),
      runtime.call(builder, "omp_get_max_threads", builder.getI32Type(), {})
          .getResult());
  Value chunks =
      arith::MulIOp::create(builder, threads, constant(WeftChunksPerThread));
  Value one = constant(1);
  Value size = arith::MaxUIOp::create(
      builder, arith::DivUIOp::create(builder, task.count, chunks), one);

  omp::ParallelOperands forking;
  forking.ifExpr = arith::CmpIOp::create(builder, arith::CmpIPredicate::ugt,
                                         task.count, one);
  // Being nonmonotonic lets each thread start on a contiguous part of its own,
  // and steal from the others when that is done. The region's end is a barrier.
  omp::WsloopOperands sharing;
  sharing.scheduleKind = builder.getAttr<omp::ClauseScheduleKindAttr>(
      omp::ClauseScheduleKind::Dynamic);
  sharing.scheduleMod = builder.getAttr<omp::ScheduleModifierAttr>(
      omp::ScheduleModifier::nonmonotonic);
  sharing.nowait = builder.getUnitAttr();
  omp::LoopNestOperands bounds;
  bounds.collapseNumLoops = builder.getI64IntegerAttr(1);
  bounds.loopLowerBounds = {constant(0)};
  bounds.loopUpperBounds = {task.count};
  bounds.loopSteps = {size};

  builder.createBlock(&omp::ParallelOp::create(builder, forking).getRegion());
  auto shared = omp::WsloopOp::create(builder, sharing);
  omp::TerminatorOp::create(builder);
  builder.createBlock(&shared.getRegion());
  Region &body = omp::LoopNestOp::create(builder, bounds).getRegion();
  Value begin =
      builder.createBlock(&body, {}, builder.getIndexType(), builder.getLoc())
          ->getArgument(0);
  SmallVector<Value> operands = {
      begin, arith::MinUIOp::create(builder,
                                    arith::AddIOp::create(builder, begin, size),
                                    task.count)};
  llvm::append_range(operands, task.captures);
  func::CallOp::create(builder, task.function, operands);
  omp::YieldOp::create(builder, ValueRange());
}

static void callInLoop(ImplicitLocOpBuilder &builder, const Task &task) {
  Value zero = arith::ConstantIndexOp::create(builder, 0),
        one = arith::ConstantIndexOp::create(builder, 1);
  auto loop = scf::ParallelOp::create(builder, zero, task.count, one);
  builder.setInsertionPointToStart(loop.getBody());
  Value begin = loop.getInductionVars().front();
  SmallVector<Value> operands = {begin,
                                 arith::AddIOp::create(builder, begin, one)};
  llvm::append_range(operands, task.captures);
  func::CallOp::create(builder, task.function, operands);
}

LogicalResult Dispatcher::run(FunctionOpInterface function) {
  SmallVector<scf::ParallelOp> loops;
  function.walk<WalkOrder::PreOrder>([&](scf::ParallelOp loop) {
    loops.push_back(loop);
    return WalkResult::skip();
  });
  for (auto [number, loop] : llvm::enumerate(loops)) {
    Task task =
        outlineTask(loop, (function.getName() + ".task" + Twine(number)).str());
    addFunction(task.function, function);
    ImplicitLocOpBuilder builder(loop.getLoc(), loop);
    if (keepsLoops)
      callInLoop(builder, task);
    else if (!useRuntime)
      shareWithOpenMP(builder, task);
    else if (failed(callRuntime(builder, task)))
      return failure();
    loop.erase();
    if (runtime.hasFailed() || failed(run(task.function)))
      return failure();
  }
  return success();
}

namespace {
struct OutlineTasksPass final
    : weft::impl::OutlineTasksPassBase<OutlineTasksPass> {
  using Base::Base;
  void runOnOperation() override {
    SmallVector<scf::ParallelOp> loops;
    getOperation().walk([&](scf::ParallelOp loop) { loops.push_back(loop); });
    for (scf::ParallelOp loop : loops) {
      if (loop.getNumReductions() != 0) {
        emitError(loop.getLoc(), "a parallel loop with a reduction is not "
                                 "supported; use an atomic update");
        return signalPassFailure();
      }
    }
    // Inner loops come first.
    IRRewriter rewriter(&getContext());
    for (scf::ParallelOp loop : loops)
      joinWithBody(rewriter, loop);

    Dispatcher dispatcher(getOperation(), useRuntime, keepLoops);
    for (FunctionOpInterface function :
         llvm::to_vector(getOperation().getOps<FunctionOpInterface>()))
      if (failed(dispatcher.run(function)))
        return signalPassFailure();
  }
};
} // namespace
