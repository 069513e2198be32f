//===- Backend.cpp - From the LLVM dialect to machine code ----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/Backend.h"
#include "CodeGen/Constants.h"
#include "Units.h"
#include "Workarounds.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/TargetTransformInfo.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Passes/StandardInstrumentations.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/Scalar/LoopUnrollPass.h"

using namespace mlir;
using namespace mlir::weft;

Backend::Backend(std::unique_ptr<llvm::TargetMachine> machine, OptLevel level)
    : machine(std::move(machine)), level(level) {}

Backend::~Backend() = default;

static llvm::CodeGenOptLevel getCodeGenLevel(OptLevel level) {
  switch (level) {
  case OptLevel::O0:
    return llvm::CodeGenOptLevel::None;
  case OptLevel::O1:
    return llvm::CodeGenOptLevel::Less;
  case OptLevel::O2:
    return llvm::CodeGenOptLevel::Default;
  }
  llvm_unreachable("unknown level");
}

llvm::Expected<std::unique_ptr<Backend>>
Backend::create(const Processor &processor, OptLevel level) {
  std::string complaint;
  const llvm::Target *target =
      llvm::TargetRegistry::lookupTarget(processor.getTriple(), complaint);
  if (!target)
    return llvm::createStringError(complaint);
  // Only ops with the `contract` flag may fuse.
  llvm::TargetOptions options;
  options.AllowFPOpFusion = llvm::FPOpFusion::Strict;
  options.UseInitArray = true;
  std::unique_ptr<llvm::TargetMachine> machine(target->createTargetMachine(
      processor.getTriple(), processor.getName(), processor.getFeatureString(),
      options, llvm::Reloc::PIC_, llvm::CodeModel::Small,
      getCodeGenLevel(level)));
  if (!machine)
    return llvm::createStringError("LLVM was built without this processor");
  return std::unique_ptr<Backend>(new Backend(std::move(machine), level));
}

std::unique_ptr<llvm::Module> Backend::translate(ModuleOp module,
                                                 llvm::LLVMContext &context,
                                                 Constants *constants) const {
  WalkResult findOpenMP =
      module.walk<WalkOrder::PreOrder>([](Operation *op) -> WalkResult {
        if (op->getName().getDialectNamespace() != "omp")
          return WalkResult::advance();
        return emitError(
            op->getLoc(),
            "'omp' ops need OpenMP's runtime, which compiled code does "
            "not use; write 'scf.parallel' instead");
      });
  if (findOpenMP.wasInterrupted())
    return nullptr;
  if (constants)
    constants->takeFrom(module);

  DialectRegistry registry;
  registerBuiltinDialectTranslation(registry);
  registerLLVMDialectTranslation(registry);
  module.getContext()->appendDialectRegistry(registry);

  Builder builder(module);
  module->setAttr(LLVM::LLVMDialect::getTargetTripleAttrName(),
                  builder.getStringAttr(machine->getTargetTriple().str()));
  module->setAttr(LLVM::LLVMDialect::getDataLayoutAttrName(),
                  builder.getStringAttr(
                      machine->createDataLayout().getStringRepresentation()));
  std::unique_ptr<llvm::Module> result = translateModuleToLLVMIR(
      module, context, "weft", /*disableVerification=*/true);
  if (!result)
    return nullptr;

  if (constants)
    constants->renameIn(*result);
  markKernels(*result);
  result->setPICLevel(llvm::PICLevel::BigPIC);
  for (llvm::Function &function : *result) {
    if (function.isDeclaration())
      continue;
    function.setDoesNotThrow();
    function.addFnAttr("target-cpu", machine->getTargetCPU());
    function.addFnAttr("target-features", machine->getTargetFeatureString());
    // The schedule has chosen the width; some processors' tuning would halve
    // it.
    function.addFnAttr("prefer-vector-width", "512");
    // A frame that is too large must hit the guard page, and not skip it.
    function.addFnAttr("probe-stack", "inline-asm");
  }

  std::string complaint;
  llvm::raw_string_ostream stream(complaint);
  if (llvm::verifyModule(*result, &stream)) {
    emitError(module.getLoc(), "LLVM refuses the generated code: ")
        << StringRef(complaint).trim();
    return nullptr;
  }
  return result;
}

static bool hasLoop(const llvm::Function &function) {
  SmallVector<std::pair<const llvm::BasicBlock *, const llvm::BasicBlock *>>
      backEdges;
  llvm::FindFunctionBackedges(function, backEdges);
  return !backEdges.empty();
}

/// Parts of the optimizer take cubic time. That does not pay for an entry with
/// many tensors or kernels, nor for a kernel with hundreds of stages.
static bool isTooLargeToOptimize(const llvm::Function &function) {
  constexpr size_t maxBlocks = 3000, maxEntryInstructions = 2000;
  return function.size() > maxBlocks ||
         (!function.getName().starts_with(unitPrefix) &&
          function.getInstructionCount() > maxEntryInstructions &&
          !hasLoop(function));
}

void Backend::optimize(llvm::Module &module) const {
  if (level == OptLevel::O0)
    return;

  // Vectorizing and unrolling are the schedule's decisions. Only loops that
  // vanish altogether are unrolled, which lets small buffers become registers.
  llvm::PipelineTuningOptions tuning;
  tuning.LoopInterleaving = tuning.LoopUnrolling = false;
  tuning.LoopVectorization = tuning.SLPVectorization = false;
  llvm::PassInstrumentationCallbacks callbacks;
  llvm::OptNoneInstrumentation skipper(/*DebugLogging=*/false);
  skipper.registerCallbacks(callbacks);
  llvm::PassBuilder builder(machine.get(), tuning, std::nullopt, &callbacks);
  builder.registerLateLoopOptimizationsEPCallback(
      [](llvm::LoopPassManager &passes, llvm::OptimizationLevel) {
        passes.addPass(llvm::LoopFullUnrollPass());
      });

  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager callGraph;
  llvm::ModuleAnalysisManager modules;
  builder.registerLoopAnalyses(loops);
  builder.registerFunctionAnalyses(functions);
  builder.registerCGSCCAnalyses(callGraph);
  builder.registerModuleAnalyses(modules);
  builder.crossRegisterProxies(loops, functions, callGraph, modules);

  llvm::FunctionPassManager linearPasses;
  llvm::cantFail(
      builder.parsePassPipeline(linearPasses, "sroa,early-cse,simplifycfg"));
  for (llvm::Function &function : module) {
    if (!isTooLargeToOptimize(function))
      continue;
    linearPasses.run(function, functions);
    function.addFnAttr(llvm::Attribute::NoInline);
    function.addFnAttr(llvm::Attribute::OptimizeNone);
  }

  if (level == OptLevel::O2 && !machine->getTargetTriple().isNVPTX())
    outlineRemainders(module);
  llvm::ModulePassManager passes;
  if (level == OptLevel::O2)
    passes = builder.buildPerModuleDefaultPipeline(llvm::OptimizationLevel::O2);
  else
    llvm::cantFail(builder.parsePassPipeline(
        passes, "function(early-cse,instcombine<no-verify-fixpoint>,sroa,"
                "simplifycfg)"));
  passes.run(module, modules);

  for (llvm::Function &function : module) {
    if (!function.hasOptNone())
      continue;
    demoteDistantValues(function);
    // Loops still need good instructions.
    if (hasLoop(function))
      function.removeFnAttr(llvm::Attribute::OptimizeNone);
  }
}

llvm::Expected<SmallVector<char, 0>>
Backend::emit(llvm::Module &module, llvm::CodeGenFileType type) const {
  for (llvm::Function &function : module) {
    if (function.isDeclaration())
      continue;
    unmaskGathers(function, machine->getTargetTransformInfo(function));
    weighTileLoops(function);
    if (!machine->getTargetTriple().isX86())
      continue;
    fenceByteShuffles(function);
    fencePermuteIndices(function);
    if (level == OptLevel::O0)
      pinSelectedLoads(function);
  }

  SmallVector<char, 0> bytes;
  llvm::raw_svector_ostream stream(bytes);
  llvm::legacy::PassManager passes;
  if (machine->addPassesToEmitFile(passes, stream, nullptr, type))
    return llvm::createStringError("LLVM cannot write such a file here");
  passes.run(module);
  return std::move(bytes);
}
