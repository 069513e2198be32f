//===- Suggestions.cpp - Notes for a name that does not exist -------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Support/Suggestions.h"

using namespace mlir;

static constexpr size_t maxListedNames = 20;

std::optional<StringRef> weft::findNearestName(StringRef wanted,
                                               ArrayRef<StringRef> existing) {
  unsigned limit = std::min<size_t>(wanted.size() / 3, 8) + 1;
  std::optional<StringRef> nearest;
  for (StringRef name : existing) {
    unsigned distance = wanted.edit_distance_insensitive(
        name, /*AllowReplacements=*/true, limit + 1);
    if (distance < limit) {
      limit = distance;
      nearest = name;
    }
  }
  return nearest;
}

void weft::suggestNames(InFlightDiagnostic &error, StringRef wanted,
                        ArrayRef<StringRef> existing, const Twine &plural) {
  if (std::optional<StringRef> nearest = findNearestName(wanted, existing))
    error.attachNote() << "did you mean '" << *nearest << "'?";

  Diagnostic &note = error.attachNote();
  if (existing.empty()) {
    note << "there are no " << plural;
    return;
  }
  note << "the " << plural << " are ";
  llvm::interleave(
      existing.take_front(maxListedNames),
      [&](StringRef name) { note << "'" << name << "'"; },
      [&] { note << ", "; });
  if (existing.size() > maxListedNames)
    note << " and " << existing.size() - maxListedNames << " more";
}
