//===- Suggestions.h - Notes for a name that does not exist ---------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_SUPPORT_SUGGESTIONS_H
#define WEFT_SUPPORT_SUGGESTIONS_H

#include "mlir/IR/Diagnostics.h"

namespace mlir::weft {

/// The first of the closest names, if at most a third of `wanted` differs.
std::optional<StringRef> findNearestName(StringRef wanted,
                                         ArrayRef<StringRef> existing);

/// Follows an error about the unknown name `wanted` with the nearest of the
/// `existing` names, if one is near, and with a list of the first few. `plural`
/// says what they name: "nodes", "loops of 'rows'".
void suggestNames(InFlightDiagnostic &error, StringRef wanted,
                  ArrayRef<StringRef> existing, const Twine &plural);

} // namespace mlir::weft

#endif // WEFT_SUPPORT_SUGGESTIONS_H
