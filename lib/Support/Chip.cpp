//===- Chip.cpp - The GPUs that kernels are compiled for ------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Support/Chip.h"

#include "Support/Suggestions.h"

using namespace mlir;
using namespace mlir::weft;

static constexpr Chip chips[] = {
#define WEFT_CHIP(number, suffix, ptx)                                         \
  {number, "sm_" #number suffix, "+ptx" #ptx},
#include "Runtime/Chips.def"
};

FailureOr<Chip> Chip::lookup(MLIRContext *context, StringRef name) {
  for (Chip chip : chips)
    if (name.empty() || name == chip.name)
      return chip;
  InFlightDiagnostic error = emitError(UnknownLoc::get(context))
                             << "no chip named '" << name << "'";
  suggestNames(error, name,
               llvm::map_to_vector(chips, std::mem_fn(&Chip::name)), "chips");
  return error;
}
