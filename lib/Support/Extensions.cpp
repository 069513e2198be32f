//===- Extensions.cpp - What a variant needs of a processor ---------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Support/Extensions.h"

#include "llvm/ADT/SmallVectorExtras.h"

namespace mlir::weft {

namespace {
struct Extension {
  StringLiteral name;
  WeftSource source;
  unsigned bit;
};
} // namespace

static constexpr Extension x86Extensions[] = {
    {"sse3", WeftLeaf1C, 0},
    {"ssse3", WeftLeaf1C, 9},
    {"fma", WeftLeaf1C, 12},
    {"cx16", WeftLeaf1C, 13},
    {"sse4.1", WeftLeaf1C, 19},
    {"sse4.2", WeftLeaf1C, 20},
    {"movbe", WeftLeaf1C, 22},
    {"popcnt", WeftLeaf1C, 23},
    {"avx", WeftLeaf1C, 28},
    {"f16c", WeftLeaf1C, 29},
    {"bmi", WeftLeaf7B, 3},
    {"avx2", WeftLeaf7B, 5},
    {"bmi2", WeftLeaf7B, 8},
    {"avx512f", WeftLeaf7B, 16},
    {"avx512dq", WeftLeaf7B, 17},
    {"avx512ifma", WeftLeaf7B, 21},
    {"avx512cd", WeftLeaf7B, 28},
    {"avx512bw", WeftLeaf7B, 30},
    {"avx512vl", WeftLeaf7B, 31},
    {"avx512vbmi", WeftLeaf7C, 1},
    {"avx512vbmi2", WeftLeaf7C, 6},
    {"gfni", WeftLeaf7C, 8},
    {"avx512vnni", WeftLeaf7C, 11},
    {"avx512bitalg", WeftLeaf7C, 12},
    {"avx512vpopcntdq", WeftLeaf7C, 14},
    {"avx512fp16", WeftLeaf7D, 23},
    {"avxvnni", WeftLeaf7Sub1A, 4},
    {"avx512bf16", WeftLeaf7Sub1A, 5},
    {"avxifma", WeftLeaf7Sub1A, 23},
    {"avxvnniint8", WeftLeaf7Sub1D, 4},
    {"avxneconvert", WeftLeaf7Sub1D, 5},
    {"avxvnniint16", WeftLeaf7Sub1D, 10},
    {"avx10.1", WeftLeaf7Sub1D, 19},
    {"egpr", WeftLeaf7Sub1D, 21},
    {"avx10.2", WeftHasAvx10Version2, 0},
    {"sahf", WeftExtendedC, 0},
    {"lzcnt", WeftExtendedC, 5},
    {"sse4a", WeftExtendedC, 6},
    {"xop", WeftExtendedC, 11},
    {"fma4", WeftExtendedC, 16},
    {"tbm", WeftExtendedC, 21},
    {"avx", WeftSavedRegisters, 1},
    {"avx", WeftSavedRegisters, 2},
    {"avx512f", WeftSavedRegisters, 5},
    {"avx512f", WeftSavedRegisters, 6},
    {"avx512f", WeftSavedRegisters, 7},
    {"egpr", WeftSavedRegisters, 19}};

static constexpr Extension aarch64Extensions[] = {
    {"lse", WeftHwcap, 8},      {"fullfp16", WeftHwcap, 10},
    {"rdm", WeftHwcap, 12},     {"complxnum", WeftHwcap, 14},
    {"rcpc", WeftHwcap, 15},    {"sha3", WeftHwcap, 17},
    {"dotprod", WeftHwcap, 20}, {"sve", WeftHwcap, 22},
    {"fp16fml", WeftHwcap, 23}, {"sve2", WeftHwcap2, 1},
    {"fptoint", WeftHwcap2, 8}, {"i8mm", WeftHwcap2, 13},
    {"bf16", WeftHwcap2, 14},   {"cssc", WeftHwcap2, 34},
    {"sve2p1", WeftHwcap2, 36}, {"mops", WeftHwcap2, 43}};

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
    if (extension.source != WeftSavedRegisters)
      names.push_back(extension.name);
  return names;
}

std::array<uint64_t, WeftNumSources> getNeededBits(const Processor &processor) {
  std::array<uint64_t, WeftNumSources> bits{};
  for (const Extension &extension : findExtensions(processor))
    bits[extension.source] |= uint64_t(1) << extension.bit;
  return bits;
}

} // namespace mlir::weft
