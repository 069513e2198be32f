//===- Processor.h - What the code is compiled for ------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_SUPPORT_PROCESSOR_H
#define WEFT_SUPPORT_PROCESSOR_H

#include "mlir/IR/BuiltinOps.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/TargetParser/Triple.h"

namespace mlir::weft {

/// A processor and its features, as LLVM knows them.
class Processor {
public:
  static const Processor &getHost();

  /// An empty `triple` is the host's. An empty `name` is the host's processor,
  /// or for another architecture its baseline. Reports errors at `loc`.
  static FailureOr<Processor> lookup(Location loc, StringRef triple,
                                     StringRef name);

  /// The processor of the module around `op`: the one that was last attached to
  /// it, or else the host.
  static FailureOr<Processor> of(Operation *op);
  void attachTo(ModuleOp module) const;

  const llvm::Triple &getTriple() const { return triple; }
  StringRef getName() const { return name; }
  /// What LLVM must add to or remove from the features that the name implies.
  StringRef getFeatureString() const { return featureString; }
  bool has(StringRef feature) const { return features.contains(feature); }

  unsigned getVectorBits() const;
  unsigned getNumVectorRegisters() const {
    return has("avx512f") || !triple.isX86() ? 32 : 16;
  }

  /// Whether vectors of such elements can be loaded and stored under a mask.
  bool canMask(unsigned elementBits) const;

  /// Whether an instruction sums the products of the parts of two words, if the
  /// parts have `bits` each and `numSigned` of the words hold signed ones.
  bool hasDotProduct(unsigned bits, unsigned numSigned) const;

  /// An instruction set extension that the host lacks, or else nothing.
  StringRef findExtensionBeyondHost() const;

private:
  Processor(llvm::Triple triple, StringRef name, StringRef featureString);

  llvm::Triple triple;
  std::string name, featureString;
  llvm::StringSet<> features;
};

} // namespace mlir::weft

#endif // WEFT_SUPPORT_PROCESSOR_H
