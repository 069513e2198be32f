//===- CompileInPlace.cpp - Compile what Weft can of a module -------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "PartCompiler.h"

#include "Conversion/TensorToGraph/Computes.h"
#include "Conversion/TensorToGraph/Functions.h"
#include "Pipelines/Passes.h"

namespace mlir::weft {
#define GEN_PASS_DEF_COMPILEINPLACEPASS
#include "Pipelines/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

/// Offers `add` each function that is public, unused, or used by something that
/// it did not take whole. Returns the private functions that only those use.
static SetVector<Operation *>
findInlinedFunctions(ModuleOp module, const SymbolTable &symbols,
                     function_ref<bool(func::FuncOp)> add) {
  SetVector<Operation *> helpers, needed;
  auto ops = llvm::filter_to_vector(
      llvm::make_pointer_range(module),
      [](Operation *op) { return !isa<schedule::ScheduleOp>(op); });
  for (Operation *op : ops)
    forEachSymbolUse(op, symbols, [&](Operation *, Operation *symbol) {
      if (auto function = dyn_cast<func::FuncOp>(symbol);
          function && function.isPrivate() && !function.isExternal())
        helpers.insert(function);
    });
  needed.insert_range(ops);
  needed.remove_if([&](Operation *op) { return helpers.contains(op); });
  for (size_t i = 0; i < needed.size(); ++i) {
    auto function = dyn_cast<func::FuncOp>(needed[i]);
    if (!function || function.isExternal() || !add(function))
      forEachSymbolUse(needed[i], symbols, [&](Operation *, Operation *symbol) {
        needed.insert(symbol);
      });
  }
  helpers.remove_if([&](Operation *op) { return needed.contains(op); });
  return helpers;
}

static bool mayBeWhole(func::FuncOp function, bool isScheduled) {
  return isTensorFunction(function) && function.getBody().hasOneBlock() &&
         function.getNumResults() != 0 &&
         llvm::all_of(function.getArgumentTypes(), canImport) &&
         (isScheduled ||
          llvm::none_of(llvm::make_pointer_range(function.front()),
                        isBetterInHost));
}

static LogicalResult addSchedule(PartCompiler &compiler,
                                 schedule::ScheduleOp schedule,
                                 ArrayRef<Part *> parts) {
  if (parts.empty())
    return emitError(schedule.getLoc())
           << "this schedule cannot apply, since Weft does not compile '"
           << schedule.getGraph() << "'";
  llvm::StringMap<Value> arguments;
  for (BlockArgument argument : parts.front()->getFunction().getArguments())
    arguments["arg" + std::to_string(argument.getArgNumber())] = argument;
  return compiler.addSchedule(schedule, parts, arguments);
}

namespace {
struct CompileInPlacePass final
    : weft::impl::CompileInPlacePassBase<CompileInPlacePass> {
  using Base::Base;

  void configure(PipelineOptions &options) const {
    options.schedule = schedule.getValue();
    options.cpu = cpu.getValue();
    options.triple = triple.getValue();
    options.target = target.getValue();
    options.strict = strict.getValue();
    options.explain = explain.getValue();
    options.cores = cores.getValue();
    options.selectInstructions = selectInstructions.getValue();
    options.onFailure = onFailure.getValue();
  }

  void getDependentDialects(DialectRegistry &registry) const override {
    PipelineOptions options;
    configure(options);
    registerHostDialects(options, registry);
  }

  LogicalResult compile(PartCompiler &compiler) {
    SymbolTable &symbols = compiler.symbols;
    auto schedules = llvm::filter_to_vector(
        getOperation().getOps<schedule::ScheduleOp>(),
        [&](schedule::ScheduleOp own) {
          return !symbols.lookup<graph::GraphOp>(own.getGraph());
        });
    DenseSet<StringRef> scheduled;
    for (schedule::ScheduleOp own : schedules)
      scheduled.insert(own.getGraph());

    DenseMap<Operation *, SmallVector<Part *>> parts;
    SetVector<Operation *> inlined = findInlinedFunctions(
        getOperation(), symbols, [&](func::FuncOp function) {
          Part *whole =
              mayBeWhole(function, scheduled.contains(function.getSymName()))
                  ? compiler.addFunction(function)
                  : nullptr;
          parts[function] =
              whole ? SmallVector<Part *>{whole}
                    : compiler.addParts(function,
                                        [](Operation *) { return true; });
          return whole != nullptr;
        });
    compiler.emitRemarks();

    for (schedule::ScheduleOp own : schedules) {
      Operation *function = symbols.lookup(own.getGraph());
      if (inlined.contains(function))
        return emitError(own.getLoc())
               << "this schedule cannot apply, since '" << own.getGraph()
               << "' is inlined into its callers; schedule them instead";
      // The lowering suggests a name.
      if (!function)
        compiler.addAsItIs(own);
      else if (failed(addSchedule(compiler, own, parts.lookup(function))))
        return failure();
    }
    if (failed(compiler.compile([&](OpPassManager &passes, ModuleOp module) {
          return runPipeline(passes, module);
        })))
      return failure();

    IRRewriter rewriter(&getContext());
    compiler.commit(rewriter);
    for (Operation *function : inlined)
      symbols.erase(function);
    for (schedule::ScheduleOp own : schedules)
      own.erase();
    return success();
  }

  void runOnOperation() override {
    PipelineOptions options;
    configure(options);
    PartCompiler compiler(getOperation(), options);
    if (failed(compile(compiler)))
      signalPassFailure();
  }
};
} // namespace
