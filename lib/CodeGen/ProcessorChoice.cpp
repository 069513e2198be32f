//===- ProcessorChoice.cpp - Which code can run here ----------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ProcessorChoice.h"

#include "GlueBuilder.h"
#include "llvm/IR/InlineAsm.h"

#include <array>

namespace mlir::weft::glue {
namespace {
/// Where a machine lists its extensions: on x86 in the results of `cpuid` and,
/// for the registers that the system saves, `xgetbv`; on AArch64 in Linux's
/// auxiliary vector.
enum Source : uint8_t {
  Leaf1C,
  Leaf7B,
  Leaf7C,
  Leaf7D,
  Leaf7Sub1A,
  Leaf7Sub1D,
  ExtendedC,
  HasAvx10Version2,
  SavedRegisters,
  Hwcap,
  Hwcap2,
  SourceCount
};

struct Extension {
  StringLiteral name;
  Source source;
  unsigned bit;
};
} // namespace

using Sources = std::array<Value *, SourceCount>;

// clang-format off
static constexpr Extension x86Extensions[] = {
    {"sse3", Leaf1C, 0}, {"ssse3", Leaf1C, 9}, {"fma", Leaf1C, 12},
    {"cx16", Leaf1C, 13}, {"sse4.1", Leaf1C, 19}, {"sse4.2", Leaf1C, 20},
    {"movbe", Leaf1C, 22}, {"popcnt", Leaf1C, 23}, {"avx", Leaf1C, 28},
    {"f16c", Leaf1C, 29},
    {"bmi", Leaf7B, 3}, {"avx2", Leaf7B, 5}, {"bmi2", Leaf7B, 8},
    {"avx512f", Leaf7B, 16}, {"avx512dq", Leaf7B, 17},
    {"avx512ifma", Leaf7B, 21}, {"avx512cd", Leaf7B, 28},
    {"avx512bw", Leaf7B, 30}, {"avx512vl", Leaf7B, 31},
    {"avx512vbmi", Leaf7C, 1}, {"avx512vbmi2", Leaf7C, 6}, {"gfni", Leaf7C, 8},
    {"avx512vnni", Leaf7C, 11}, {"avx512bitalg", Leaf7C, 12},
    {"avx512vpopcntdq", Leaf7C, 14},
    {"avx512fp16", Leaf7D, 23},
    {"avxvnni", Leaf7Sub1A, 4}, {"avx512bf16", Leaf7Sub1A, 5},
    {"avxifma", Leaf7Sub1A, 23},
    {"avxvnniint8", Leaf7Sub1D, 4}, {"avxneconvert", Leaf7Sub1D, 5},
    {"avxvnniint16", Leaf7Sub1D, 10}, {"avx10.1", Leaf7Sub1D, 19},
    {"egpr", Leaf7Sub1D, 21},
    {"avx10.2", HasAvx10Version2, 0},
    {"sahf", ExtendedC, 0}, {"lzcnt", ExtendedC, 5}, {"sse4a", ExtendedC, 6},
    {"xop", ExtendedC, 11}, {"fma4", ExtendedC, 16}, {"tbm", ExtendedC, 21},
    {"avx", SavedRegisters, 1}, {"avx", SavedRegisters, 2},
    {"avx512f", SavedRegisters, 5}, {"avx512f", SavedRegisters, 6},
    {"avx512f", SavedRegisters, 7}, {"egpr", SavedRegisters, 19}};

static constexpr Extension aarch64Extensions[] = {
    {"lse", Hwcap, 8}, {"fullfp16", Hwcap, 10}, {"rdm", Hwcap, 12},
    {"complxnum", Hwcap, 14}, {"rcpc", Hwcap, 15}, {"sha3", Hwcap, 17},
    {"dotprod", Hwcap, 20}, {"sve", Hwcap, 22}, {"fp16fml", Hwcap, 23},
    {"sve2", Hwcap2, 1}, {"fptoint", Hwcap2, 8}, {"i8mm", Hwcap2, 13},
    {"bf16", Hwcap2, 14}, {"cssc", Hwcap2, 34}, {"sve2p1", Hwcap2, 36},
    {"mops", Hwcap2, 43}};
// clang-format on

static SmallVector<Extension> findExtensions(const Processor &processor) {
  ArrayRef<Extension> known = aarch64Extensions;
  if (processor.getTriple().isX86())
    known = x86Extensions;
  return llvm::filter_to_vector(known, [&](const Extension &extension) {
    return processor.has(extension.name);
  });
}

SmallVector<StringRef> getUsedExtensions(const Processor &processor) {
  SmallVector<StringRef> names;
  for (const Extension &extension : findExtensions(processor))
    if (extension.source != SavedRegisters)
      names.push_back(extension.name);
  return names;
}

static Value *hasBit(GlueBuilder &b, Value *bits, unsigned bit) {
  return b.CreateIsNotNull(b.CreateAnd(bits, uint64_t(1) << bit));
}

static Value *callAssembly(GlueBuilder &b, StringRef text,
                           StringRef constraints, size_t numResults,
                           ArrayRef<Value *> inputs) {
  Type *i32 = b.getInt32Ty();
  auto *type = llvm::FunctionType::get(
      llvm::StructType::get(b.getContext(),
                            SmallVector<Type *>(numResults, i32)),
      SmallVector<Type *>(inputs.size(), i32), /*isVarArg=*/false);
  return b.CreateCall(
      llvm::InlineAsm::get(type, text, constraints, /*hasSideEffects=*/true),
      inputs);
}

static Sources readX86Sources(GlueBuilder &b) {
  enum Register : uint8_t { A, B, C, D };
  auto cpuid = [&](uint32_t leaf, uint32_t subleaf) {
    return callAssembly(b, "cpuid", "={ax},={bx},={cx},={dx},{ax},{cx}", 4,
                        {b.getInt32(leaf), b.getInt32(subleaf)});
  };
  // A leaf beyond the last one answers with another's bits.
  Value *lastLeaf = b.CreateExtractValue(cpuid(0, 0), A);
  auto readLeaf = [&](uint32_t leaf, uint32_t subleaf) {
    Value *registers = cpuid(leaf, subleaf);
    return b.CreateSelect(b.CreateICmpUGE(lastLeaf, b.getInt32(leaf)),
                          registers,
                          llvm::Constant::getNullValue(registers->getType()));
  };

  Sources sources{};
  Value *leaf7 = readLeaf(7, 0), *leaf7Sub1 = readLeaf(7, 1);
  sources[Leaf1C] = b.CreateExtractValue(cpuid(1, 0), C);
  sources[Leaf7B] = b.CreateExtractValue(leaf7, B);
  sources[Leaf7C] = b.CreateExtractValue(leaf7, C);
  sources[Leaf7D] = b.CreateExtractValue(leaf7, D);
  sources[Leaf7Sub1A] = b.CreateExtractValue(leaf7Sub1, A);
  sources[Leaf7Sub1D] = b.CreateExtractValue(leaf7Sub1, D);
  sources[ExtendedC] = b.CreateExtractValue(cpuid(0x80000001, 0), C);
  Value *avx10 = b.CreateAnd(b.CreateExtractValue(readLeaf(0x24, 0), B), 0xFF);
  sources[HasAvx10Version2] = b.CreateICmpUGE(avx10, b.getInt32(2));

  // `xgetbv` traps unless the system has enabled it.
  constexpr unsigned osxsaveBit = 27;
  Value *saved = b.createVariable(b.getWord(0));
  b.when(hasBit(b, sources[Leaf1C], osxsaveBit), [&] {
    Value *halves =
        callAssembly(b, "xgetbv", "={ax},={dx},{cx}", 2, b.getInt32(0));
    b.CreateStore(b.CreateZExt(b.CreateExtractValue(halves, 0), b.getInt64Ty()),
                  saved);
  });
  sources[SavedRegisters] = b.loadWord(saved);
  return sources;
}

static Sources readAArch64Sources(GlueBuilder &b) {
  constexpr int64_t atHwcap = 16, atHwcap2 = 26;
  Sources sources{};
  sources[Hwcap] =
      b.callSystem("getauxval", b.getInt64Ty(), b.getWord(atHwcap));
  sources[Hwcap2] =
      b.callSystem("getauxval", b.getInt64Ty(), b.getWord(atHwcap2));
  return sources;
}

static Function *defineProbe(llvm::Module &module,
                             ArrayRef<Processor> processors) {
  GlueBuilder b(module, "weft.probe", "w");
  b.getFunction()->addFnAttr(llvm::Attribute::NoInline);
  Sources sources = module.getTargetTriple().isX86() ? readX86Sources(b)
                                                     : readAArch64Sources(b);
  for (auto [position, processor] : llvm::enumerate(processors)) {
    Value *canRun = b.getTrue();
    for (const Extension &extension : findExtensions(processor))
      canRun = b.CreateAnd(canRun,
                           hasBit(b, sources[extension.source], extension.bit));
    b.returnIf(canRun, b.getWord(position));
  }
  b.CreateRet(b.getWord(processors.size()));
  return b.getFunction();
}

Function *defineChoice(llvm::Module &module, ArrayRef<Processor> processors) {
  GlueBuilder b(module, "weft.choose", "w");
  if (findExtensions(processors.front()).empty()) {
    b.CreateRet(b.getWord(0));
    return b.getFunction();
  }

  // `cpuid` takes microseconds in a virtual machine. Threads that race here
  // all store the same answer.
  llvm::Constant *unknown = b.getInt64(-1);
  auto *cache = new llvm::GlobalVariable(
      module, b.getInt64Ty(), /*isConstant=*/false,
      llvm::GlobalValue::InternalLinkage, unknown, "weft.choice");
  llvm::LoadInst *known = b.CreateLoad(b.getInt64Ty(), cache);
  known->setAtomic(llvm::AtomicOrdering::Monotonic);
  b.returnIf(b.CreateICmpNE(known, unknown), known);
  Value *choice = b.CreateCall(defineProbe(module, processors));
  b.CreateStore(choice, cache)->setAtomic(llvm::AtomicOrdering::Monotonic);
  b.CreateRet(choice);
  return b.getFunction();
}

} // namespace mlir::weft::glue
