//===- PartCompiler.cpp - Compile parts of a host's module ----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "PartCompiler.h"

#include "Conversion/NestToStandard/Passes.h"
#include "Conversion/TensorToGraph/Functions.h"
#include "Conversion/ToLLVM/Passes.h"
#include "Pipelines/Phases.h"
#include "Transforms/Arithmetic/Passes.h"
#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;
using namespace mlir::weft;

OpPassManager weft::getHostLowering(const PipelineOptions &given) {
  PipelineOptions options;
  options.copyOptionValuesFrom(given);
  options.keepInGlobals = true;
  OpPassManager lowering(ModuleOp::getOperationName());
  addPhases(lowering, Phase::Graph, Phase::Standard, options);
  lowering.addPass(createKeepInGlobalsPass());
  lowering.addPass(createInlineMathPass());
  if (options.selectInstructions)
    addSelectionPasses(lowering);
  lowering.addPass(createWidenBooleansPass());
  // LLVM hoists no load from a loop unless it knows the buffers to be apart.
  lowering.addPass(createLowerAffinePass());
  lowering.addPass(
      createOutlineTasksPass({/*useRuntime=*/false, /*keepLoops=*/true}));
  // An allocation whose size folds later would lose its mark; see
  // `prepareForHost`.
  lowering.addPass(createCanonicalizerPass());
  lowering.addPass(createCSEPass());
  lowering.addPass(createCanonicalizerPass());
  lowering.addPass(createPinMaskedLoadsPass());
  lowering.addPass(createPassPointersPass());
  return lowering;
}

void weft::registerHostDialects(const PipelineOptions &options,
                                DialectRegistry &registry) {
  getHostLowering(options).getDependentDialects(registry);
  registry.insert<bufferization::BufferizationDialect, cf::ControlFlowDialect,
                  LLVM::LLVMDialect, memref::MemRefDialect>();
}

PartCompiler::PartCompiler(ModuleOp module, const PipelineOptions &options)
    : symbols(module), importer(symbols), module(module), options(options),
      scratch(ModuleOp::create(module.getLoc())) {}

void PartCompiler::name(Part &part) {
  StringRef wanted = part.getFunction().getSymName();
  std::string name = wanted.str();
  const std::array suffixes = {"", "_run", "_run_shapes"};
  while (llvm::any_of(suffixes, [&](const char *suffix) {
    return graphNames.contains(name + suffix);
  }))
    name = (wanted + "_" + Twine(++graphNames[wanted])).str();
  for (const char *suffix : suffixes)
    graphNames.try_emplace(name + suffix);
  part.graph->setSymName(name);
}

SmallVector<Part *> PartCompiler::addParts(func::FuncOp function,
                                           OpFilter isChosen) {
  size_t first = parts.size();
  importer.nameStages(function);
  findTensorParts(function, isChosen, importer, parts);
  findMemRefParts(function, isChosen, importer, parts);
  SmallVector<Part *> added;
  for (Part &part : llvm::drop_begin(parts, first)) {
    name(part);
    added.push_back(&part);
  }
  return added;
}

Part *PartCompiler::addFunction(func::FuncOp function) {
  Part part;
  part.kind = Part::Kind::Function;
  part.position = function.front().getTerminator();
  part.ops.insert_range(
      llvm::make_pointer_range(function.front().without_terminator()));
  llvm::append_range(part.inputs, function.getArguments());
  llvm::append_range(part.results, part.position->getOperands());
  if (failed(importer.import(part, part.position)))
    return nullptr;
  name(part);
  return &parts.emplace_back(std::move(part));
}

void PartCompiler::emitRemarks() const {
  DenseSet<std::pair<Location, StringAttr>> seen;
  for (const auto &[op, reason] : importer.reasons)
    if (seen.insert({reason->getLocation(),
                     StringAttr::get(op->getContext(), reason->str())})
            .second)
      remarkIsLeft("a part of '" +
                       op->getParentOfType<func::FuncOp>().getSymName() + "'",
                   *reason);
}

LogicalResult PartCompiler::checkOptions() {
  if (options.usesGpu())
    return emitError(module.getLoc(),
                     "only the target 'cpu' can be compiled in place");
  Operation *handler = symbols.lookup(options.onFailure);
  auto function = dyn_cast_if_present<func::FuncOp>(handler);
  FunctionType type = getHandlerType(module.getContext());
  if (handler && (!function || function.getFunctionType() != type))
    return emitError(handler->getLoc(),
                     "'on-failure' needs a 'func.func' of the type ")
           << type;
  return success();
}

/// Upstream's deallocation refuses a fence or an intrinsic, but takes a call.
static void outlineOpaqueOps(ModuleOp lowered) {
  SmallVector<Operation *> ops;
  lowered.walk([&](Operation *op) {
    if (isa<LLVM::FenceOp, LLVM::CallIntrinsicOp>(op))
      ops.push_back(op);
  });
  SymbolTable symbols(lowered);
  DenseMap<std::pair<Attribute, Type>, LLVM::LLVMFuncOp> functions;
  for (Operation *op : ops) {
    ImplicitLocOpBuilder b(op->getLoc(), op->getContext());
    auto type = LLVM::LLVMFunctionType::get(
        op->getNumResults() ? op->getResult(0).getType()
                            : b.getType<LLVM::LLVMVoidType>(),
        llvm::to_vector(op->getOperandTypes()));
    LLVM::LLVMFuncOp &function = functions[{op->getAttrDictionary(), type}];
    if (!function) {
      function = LLVM::LLVMFuncOp::create(
          b, ("weft_" + op->getName().stripDialect()).str(), type,
          LLVM::Linkage::Private);
      function.setAlwaysInline(true);
      // That is left to LLVM: MLIR's inliner takes no function with this mark.
      function.setPassthroughAttr(b.getStrArrayAttr({"noduplicate"}));
      symbols.insert(function);
      b.setInsertionPointToEnd(function.addEntryBlock(b));
      Operation *copy = b.clone(*op);
      copy->setOperands(function.getArguments());
      LLVM::ReturnOp::create(b, copy->getResults());
    }
    b.setInsertionPoint(op);
    op->replaceAllUsesWith(
        LLVM::CallOp::create(b, function, op->getOperands()));
    op->erase();
  }
}

void PartCompiler::prepareForHost(const Processor &processor) {
  Builder builder(module.getContext());
  outlineOpaqueOps(*scratch);
  scratch->walk([&](Operation *op) {
    // Weft frees what it allocates; upstream's deallocation must not. Inlining
    // could make a size constant, and folding that drops the attribute.
    if (isa<memref::AllocOp, memref::DeallocOp>(op))
      op->setAttr(bufferization::BufferizationDialect::kManualDeallocation,
                  builder.getUnitAttr());
    if (auto function = dyn_cast<func::FuncOp>(op)) {
      function.setNoInline(true);
      op->removeAttr(LLVM::LLVMDialect::getEmitCWrapperAttrName());
      op->setAttr("llvm.linkage",
                  builder.getAttr<LLVM::LinkageAttr>(LLVM::Linkage::Internal));
    }
    if (!options.selectInstructions || !isa<FunctionOpInterface>(op))
      return;
    op->setAttr("target_cpu", builder.getStringAttr(processor.getName()));
    if (!processor.getFeatureString().empty())
      op->setAttr("target_features",
                  LLVM::TargetFeaturesAttr::get(builder.getContext(),
                                                processor.getFeatureString()));
  });
}

LogicalResult PartCompiler::compile(
    function_ref<LogicalResult(OpPassManager &, ModuleOp)> run) {
  if (failed(checkOptions()))
    return failure();
  SmallVector<std::string> names;
  for (Part &part : parts) {
    names.push_back(part.graph->getSymName().str() + "_run");
    scratch->push_back(part.graph.release());
  }
  // A nested module keeps the lowering away from the host's other ops.
  module.push_back(*scratch);
  OpPassManager lowering = getHostLowering(options);
  FailureOr<Processor> processor = failure();
  if (succeeded(run(lowering, *scratch)))
    processor = Processor::of(*scratch);
  (*scratch)->remove();
  if (failed(processor))
    return failure();

  prepareForHost(*processor);
  SymbolTable own(*scratch);
  for (const std::string &name : names)
    entries.emplace_back(own.lookup<func::FuncOp>(name),
                         own.lookup<func::FuncOp>(name + "_shapes"));
  for (Operation &op : *scratch) {
    StringAttr name = SymbolTable::getSymbolName(&op);
    if ((symbols.lookup(name) || name == options.onFailure) &&
        failed(own.renameToUnique(&op, {&symbols})))
      return failure();
  }
  return success();
}

SmallVector<Operation *> PartCompiler::commit(RewriterBase &rewriter) {
  if (!parts.empty() && !options.onFailure.empty() &&
      !symbols.lookup(options.onFailure)) {
    auto handler = func::FuncOp::create(module.getLoc(), options.onFailure,
                                        getHandlerType(module.getContext()));
    handler.setPrivate();
    symbols.insert(handler);
  }
  for (Operation &op : llvm::make_early_inc_range(*scratch)) {
    SymbolTable::setSymbolVisibility(&op, SymbolTable::Visibility::Private);
    op.remove();
    symbols.insert(&op);
  }

  CallContext context{symbols, options.onFailure,
                      DenseMap<Value, Operation *>()};
  for (Part &part : parts)
    for (Value result : part.results)
      context.positions[result] = part.position;
  // One part may use the results of another, so all calls come first.
  SmallVector<Operation *> calls;
  Replacements replacements;
  for (auto [part, entry] : llvm::zip(parts, entries))
    calls.push_back(
        emitCall(part, entry.first, entry.second, context, replacements));
  for (auto [old, value] : replacements.values)
    rewriter.replaceAllUsesWith(old, value);

  SetVector<func::FuncOp> functions;
  DenseSet<Operation *> taken(llvm::from_range, replacements.ops);
  for (auto [part, call] : llvm::zip(parts, calls)) {
    functions.insert(part.getFunction());
    taken.insert_range(part.ops);
    for (Operation *release : part.releases)
      rewriter.moveOpAfter(release, call);
  }
  for (func::FuncOp function : functions) {
    SmallVector<Operation *> ops;
    function.walk([&](Operation *op) {
      if (taken.contains(op))
        ops.push_back(op);
    });
    for (Operation *op : llvm::reverse(ops))
      if (op->use_empty())
        rewriter.eraseOp(op);
  }
  return calls;
}
