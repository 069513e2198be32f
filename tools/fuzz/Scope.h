//===- Scope.h - Random reads that stay in bounds -------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A stage that reads a tensor without padding it is valid only from 0 up to
// some limit. Tracking these limits lets graphs use up their inputs exactly,
// which is when a schedule that touches one element too many gets caught.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TOOLS_FUZZ_SCOPE_H
#define WEFT_TOOLS_FUZZ_SCOPE_H

#include "Program.h"
#include "Random.h"

#include <functional>

namespace mlir::weft::fuzz {

/// The valid coordinates run from 0 up to `base + offset`.
struct Limit {
  Expr base = makeIndex(0);
  int64_t offset = 0;

  static Limit get(const Expr &extent);
  Expr getExtent() const { return makeAffine(base, 1, offset); }
};

/// A node that later stages may read.
struct Source {
  std::string name;
  std::vector<ScalarType> types;
  /// For each dimension; none if it is valid everywhere.
  std::vector<std::optional<Limit>> limits;
  bool isRead = false;
  /// All its values are valid subscripts of `Inventory::table`, though the
  /// compiler cannot know that.
  bool holdsKeys = false;
};

/// What the nodes generated so far have to offer.
struct Inventory {
  std::vector<Source> sources;
  /// Extents of inputs, and scalar parameters.
  std::vector<Expr> sizes;
  std::optional<Expr> parameter;
  std::optional<Source> table;
  /// Each one multiplies the size of a region.
  unsigned stridesLeft = 2;
};

struct Variable {
  std::string name;
  std::optional<Limit> limit;
  bool isReduction = false;
  /// An update relies on the stage being valid as far as it is now.
  bool isFixed = false;
};

/// The subscripts with which the taps of a stencil read one dimension.
using Taps = std::function<Expr(int64_t tap)>;

/// The variables of one definition, whose limits tighten as it gains reads.
class Scope {
public:
  Scope(Random &random, Inventory &inventory, std::vector<Variable> variables)
      : variables(std::move(variables)), random(random), inventory(inventory) {}

  /// Subscripts for the taps 0 to `spread`, in terms of `variable` if any.
  Taps generateTaps(const std::optional<Limit> &limit, Variable *variable,
                    int64_t spread);

  /// Subscripts that depend on data.
  Taps generateLookup(const std::optional<Limit> &limit);

  /// Reads `count` neighbouring points.
  std::vector<Expr> generateReads(Source &source, unsigned count);

  /// Reads each point of a box of `rows` by `columns`, row by row, in the two
  /// innermost dimensions. Returns nothing if the source has no room for that.
  std::vector<Expr> generateBox(Source &source, int64_t rows, int64_t columns);

  /// Reads one point of any source.
  Expr generateRead();

  /// Reads the table at a subscript that is checked at run time, if possible.
  std::optional<Expr> generateCheckedRead();

  Variable *pickReduction();

  std::vector<Variable> variables;

private:
  Taps generateFreeTaps(Variable *variable);
  Taps generateLimitedTaps(const Limit &limit, Variable &variable,
                           int64_t spread);
  Taps generateConvolution(const std::optional<Limit> &limit,
                           Variable &variable, Variable &reduction);
  bool takeStride();

  Random &random;
  Inventory &inventory;
  unsigned lookupsLeft = 2;
};

} // namespace mlir::weft::fuzz

#endif // WEFT_TOOLS_FUZZ_SCOPE_H
