//===- TensorArguments.h - Checks of a weft_tensor --------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_CODEGEN_TENSORARGUMENTS_H
#define WEFT_LIB_CODEGEN_TENSORARGUMENTS_H

#include "CodeGen/Interface.h"
#include "GlueBuilder.h"

namespace mlir::weft::glue {

/// The words of a memref descriptor. The strides follow the extents.
enum DescriptorWord : uint8_t { DescriptorData = 1, DescriptorExtents = 3 };

constexpr int64_t getDescriptorWords(int64_t rank) {
  return DescriptorExtents + 2 * rank;
}

/// The words that say what a tensor must be, and what messages call it.
enum ExpectedWord : uint8_t {
  ExpectedName,
  ExpectedType,
  ExpectedRank,
  ExpectedElementBytes
};

llvm::Constant *getExpected(GlueBuilder &b, StringRef role,
                            const TensorSignature &tensor);

/// Defines a function that checks a tensor, but for its extents and strides,
/// and fills its descriptor:
///
///   status describe(weft_tensor *, Expected *, bool needsData, Descriptor *,
///                   weft_error *)
Function *defineDescribe(llvm::Module &module);

/// Defines a function that refuses outputs which certainly overlap something.
/// It looks at the first plane of each tensor, where planes are not adjacent.
/// `tensors` has an `Expected *` and a `Descriptor *` for each, outputs last:
///
///   status checkOverlap(void **tensors, numFeeds, numTensors, weft_error *)
Function *defineCheckOverlap(llvm::Module &module);

} // namespace mlir::weft::glue

#endif // WEFT_LIB_CODEGEN_TENSORARGUMENTS_H
