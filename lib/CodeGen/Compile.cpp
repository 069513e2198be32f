//===- Compile.cpp - From LLVM IR to an object file -----------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/Compile.h"
#include "Cache.h"
#include "CodeGen/Backend.h"
#include "Support/LargeStack.h"
#include "Units.h"

#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"

using namespace mlir;
using namespace mlir::weft;
using llvm::Expected;

llvm::Function *weft::definePackedCall(llvm::Function &callee) {
  llvm::IRBuilder<> builder(callee.getContext());
  llvm::Type *pointer = builder.getPtrTy();
  auto *packed = llvm::Function::Create(
      llvm::FunctionType::get(builder.getInt64Ty(), pointer, false),
      llvm::Function::InternalLinkage, "weft.packed", callee.getParent());
  packed->setDoesNotThrow();
  builder.SetInsertPoint(
      llvm::BasicBlock::Create(callee.getContext(), "", packed));
  SmallVector<llvm::Value *> arguments;
  for (size_t i = 0; i < callee.arg_size(); ++i)
    arguments.push_back(builder.CreateLoad(
        pointer, builder.CreateConstGEP1_64(pointer, packed->getArg(0), i)));
  builder.CreateRet(builder.CreateSExt(builder.CreateCall(&callee, arguments),
                                       builder.getInt64Ty()));
  return packed;
}

/// Makes LLVM report each function that spills more than a small thread holds.
static void limitSpills(llvm::Module &module) {
  constexpr uint64_t maxSpillBytes = 16 << 10;
  for (llvm::Function &function : module) {
    if (function.isDeclaration())
      continue;
    uint64_t bytes = maxSpillBytes;
    for (llvm::Instruction &instruction : function.getEntryBlock())
      if (auto *slot = dyn_cast<llvm::AllocaInst>(&instruction))
        if (auto size = slot->getAllocationSize(module.getDataLayout()))
          bytes += size->getKnownMinValue();
    function.addFnAttr("warn-stack-size", std::to_string(bytes));
  }
}

static Expected<std::string>
compileUnit(const Unit &unit, const Processor &processor, OptLevel level) {
  llvm::LLVMContext context;
  context.setDiscardValueNames(true);
  auto module = llvm::parseBitcodeFile({unit.bitcode, "weft"}, context);
  if (!module)
    return module.takeError();
  // Code that nothing has tidied takes instruction selection quadratic time.
  constexpr unsigned maxUntidyInstructions = 10000;
  if (level == OptLevel::O0 &&
      llvm::any_of(**module, [](const llvm::Function &function) {
        return function.getInstructionCount() > maxUntidyInstructions;
      }))
    level = OptLevel::O1;
  auto backend = Backend::create(processor, level);
  if (!backend)
    return backend.takeError();

  struct Reports {
    bool spillsTooMuch = false;
    std::string errors;
  } reports;
  context.setDiagnosticHandlerCallBack(
      [](const llvm::DiagnosticInfo *report, void *data) {
        auto &reports = *static_cast<Reports *>(data);
        reports.spillsTooMuch |= report->getKind() == llvm::DK_StackSize;
        llvm::raw_string_ostream os(reports.errors);
        llvm::DiagnosticPrinterRawOStream printer(os);
        if (report->getSeverity() == llvm::DS_Error)
          report->print(printer);
      },
      &reports);
  // The fastest code generator gives each value that crosses a branch a slot of
  // its own, and a masked load may branch for each lane.
  if (level == OptLevel::O0)
    limitSpills(**module);
  (*backend)->optimize(**module);
  auto object = (*backend)->emit(**module, llvm::CodeGenFileType::ObjectFile);
  if (!object)
    return object.takeError();
  if (!reports.errors.empty())
    return llvm::createStringError(reports.errors);
  if (reports.spillsTooMuch)
    return compileUnit(unit, processor, OptLevel::O1);
  return std::string(object->begin(), object->end());
}

Expected<ObjectFile> weft::compileObject(llvm::Module &code,
                                         ArrayRef<const llvm::Module *> more,
                                         const Processor &processor,
                                         const CodeGenOptions &options) {
  std::vector<Unit> units = splitIntoUnits(code);
  for (const llvm::Module *module : more)
    units.push_back(toUnit(*module));
  // The largest start first, so that none is left to run alone at the end.
  auto order = llvm::to_vector(llvm::seq(units.size()));
  llvm::sort(order, [&](size_t lhs, size_t rhs) {
    return units[lhs].bitcode.size() > units[rhs].bitcode.size();
  });

  Cache cache(options.useCache);
  std::vector<std::string> objects(units.size()), errors(units.size());
  std::atomic<size_t> numDone = 0;
  auto report = [&](size_t done) {
    if (options.onProgress)
      options.onProgress("machine code, " + Twine(done) + " of " +
                         Twine(units.size()) + " parts");
  };
  report(0);
  LargeStackThreads().forEach(units.size(), [&](size_t rank) {
    size_t number = order[rank];
    std::string key =
        getCodeKey(units[number].bitcode, processor, options.optLevel);
    if (std::optional<std::string> kept = cache.load(key))
      objects[number] = std::move(*kept);
    else if (llvm::Error error =
                 compileUnit(units[number], processor, options.optLevel)
                     .moveInto(objects[number]))
      errors[number] = toString(std::move(error));
    else
      cache.store(key, objects[number]);
    report(++numDone);
  });

  ObjectFile whole;
  for (auto [unit, object, problem] : llvm::zip_equal(units, objects, errors)) {
    if (!problem.empty())
      return llvm::createStringError(problem);
    if (llvm::Error error = whole.add(object, unitPrefix, unit.name))
      return error;
  }
  return whole;
}
