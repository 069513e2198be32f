//===- Processor.cpp - What the code is compiled for ----------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Support/Processor.h"

#include "Support/Extensions.h"
#include "Support/Suggestions.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "llvm/Config/Targets.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/SubtargetFeature.h"

#include <map>
#include <mutex>

using namespace mlir;
using namespace mlir::weft;

#define INITIALIZE(TARGET)                                                     \
  LLVMInitialize##TARGET##TargetInfo();                                        \
  LLVMInitialize##TARGET##Target();                                            \
  LLVMInitialize##TARGET##TargetMC();                                          \
  LLVMInitialize##TARGET##AsmPrinter()

/// Returns null if LLVM was built without the architecture.
static std::unique_ptr<llvm::MCSubtargetInfo>
describe(const llvm::Triple &triple, StringRef name, StringRef features) {
  [[maybe_unused]] static const bool isInitialized = [] {
  // By name, so that a static link leaves out all others. Libraries ask the
  // processor for its extensions in inline assembly.
#if LLVM_HAS_X86_TARGET
    INITIALIZE(X86);
    LLVMInitializeX86AsmParser();
#endif
#if LLVM_HAS_AARCH64_TARGET
    INITIALIZE(AArch64);
    LLVMInitializeAArch64AsmParser();
#endif
#if LLVM_HAS_NVPTX_TARGET
    INITIALIZE(NVPTX);
#endif
    return true;
  }();
  std::string ignored;
  const llvm::Target *target =
      llvm::TargetRegistry::lookupTarget(triple, ignored);
  return std::unique_ptr<llvm::MCSubtargetInfo>(
      target ? target->createMCSubtargetInfo(triple, name, features) : nullptr);
}

Processor::Processor(llvm::Triple triple, StringRef name,
                     StringRef featureString)
    : triple(std::move(triple)), name(name), featureString(featureString) {
  if (auto info = describe(this->triple, name, featureString))
    for (const auto &feature : info->getEnabledProcessorFeatures())
      features.insert(feature.Key);
}

const Processor &Processor::getHost() {
  static const Processor host = [] {
    // LLVM is slow to apply a flag, so only those that change something stay.
    Processor named(llvm::Triple(llvm::sys::getProcessTriple()),
                    llvm::sys::getHostCPUName(), "");
    std::vector<std::string> flags;
    for (const auto &feature : llvm::sys::getHostCPUFeatures())
      if (feature.second != named.has(feature.first()))
        flags.push_back(((feature.second ? "+" : "-") + feature.first()).str());
    llvm::sort(flags);
    return Processor(named.triple, named.name, llvm::join(flags, ","));
  }();
  return host;
}

FailureOr<Processor> Processor::lookup(Location loc, StringRef tripleName,
                                       StringRef name) {
  const Processor &host = getHost();
  llvm::Triple triple = tripleName.empty()
                            ? host.triple
                            : llvm::Triple(llvm::Triple::normalize(tripleName));
  auto info = describe(triple, "", "");
  if (!info ||
      (triple != host.triple &&
       (!llvm::is_contained({llvm::Triple::x86_64, llvm::Triple::aarch64},
                            triple.getArch()) ||
        !triple.isOSLinux() || triple.isX32() ||
        triple.getEnvironment() == llvm::Triple::GNUILP32)))
    return emitError(loc) << "the triple '" << tripleName
                          << "' is not supported; use x86_64-linux-gnu or "
                             "aarch64-linux-gnu";

  if (triple.getArch() == host.triple.getArch() &&
      (name.empty() || name == "native"))
    return Processor(triple, host.name, host.featureString);
  if (name.empty())
    name = triple.isX86() ? "x86-64" : "generic";

  // LLVM's x86 table also holds 32-bit processors, which it cannot use here.
  auto isUsable = [&](StringRef candidate) {
    info->setDefaultFeatures(candidate, candidate, "");
    return !triple.isX86() || info->checkFeatures("+64bit");
  };
  if (info->isCPUStringValid(name) && isUsable(name))
    return Processor(triple, name, "");

  SmallVector<StringRef> known;
  for (const auto &description : info->getAllProcessorDescriptions())
    if (isUsable(description.Key))
      known.push_back(description.Key);
  InFlightDiagnostic error = emitError(loc)
                             << "LLVM knows no " << triple.getArchName()
                             << " processor '" << name << "'";
  suggestNames(error, name, known, "processors");
  return error;
}

FailureOr<Processor> Processor::of(Operation *op) {
  for (; op; op = op->getParentOp()) {
    auto target = op->getAttrOfType<LLVM::TargetAttr>(
        LLVM::LLVMDialect::getTargetAttrName());
    if (!target)
      continue;
    // Passes ask for each kernel, and a lookup takes milliseconds.
    static std::mutex mutex;
    static std::map<std::pair<std::string, std::string>, Processor> known;
    std::pair key(target.getTriple().str(), target.getChip().str());
    std::scoped_lock lock(mutex);
    if (auto found = known.find(key); found != known.end())
      return found->second;
    FailureOr<Processor> processor =
        lookup(op->getLoc(), key.first, key.second);
    if (succeeded(processor))
      known.emplace(key, *processor);
    return processor;
  }
  return getHost();
}

void Processor::attachTo(ModuleOp module) const {
  // A virtual machine may hide some of the features that its name implies.
  Builder builder(module);
  module->setAttr(
      LLVM::LLVMDialect::getTargetAttrName(),
      builder.getAttr<LLVM::TargetAttr>(
          builder.getStringAttr(triple.str()),
          builder.getStringAttr(featureString.empty() ? name : "native"),
          LLVM::TargetFeaturesAttr()));
}

unsigned Processor::getVectorBits() const {
  if (has("avx512bw"))
    return 512;
  return has("avx2") ? 256 : 128;
}

bool Processor::hasDotProduct(unsigned bits, unsigned numSigned) const {
  if (!triple.isX86())
    return bits == 8 && has(numSigned == 1 ? "i8mm" : "dotprod");
  if (bits == 16)
    return numSigned == 2;
  return numSigned == 1 &&
         (has("avxvnni") || (has("avx512vnni") && has("avx512vl")));
}

bool Processor::canMask(unsigned elementBits) const {
  return has("avx512bw") || (has("avx") && elementBits >= 32);
}

StringRef Processor::findExtensionBeyondHost() const {
  llvm::StringMap<bool> present = llvm::sys::getHostCPUFeatures();
  for (StringRef extension : getUsedExtensions(*this))
    if (auto own = present.find(extension);
        own != present.end() && !own->second)
      return extension;
  return {};
}
