//===- Sizes.cpp - Symbolic extents of imported tensors -------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/Utils/Sizes.h"

#include "llvm/Support/CheckedArithmetic.h"

using namespace mlir;
using namespace mlir::weft;
using graph::ExtentAtomAttr;
using graph::ExtentAttr;

Size Sizes::getSymbol(ExtentAtomAttr atom) {
  auto [position, isNew] = positions.try_emplace(atom, atoms.size());
  if (isNew) {
    atoms.push_back(atom);
    operands.emplace_back();
  }
  return getAffineSymbolExpr(position->second, context);
}

Size Sizes::fromExtent(ExtentAttr extent) {
  auto symbols =
      llvm::map_to_vector(extent.getAtoms(), [&](ExtentAtomAttr atom) {
        if (atom.getNode())
          return getSymbol(atom);
        Size extreme;
        for (Attribute operand : atom.getOperands()) {
          Size next = fromExtent(cast<ExtentAttr>(operand));
          extreme = extreme ? getExtreme(extreme, next, atom.getIsMin()) : next;
        }
        return extreme;
      });
  return extent.getExpr().replaceSymbols(symbols);
}

ExtentAttr Sizes::toExtent(Size size) const {
  size = simplify(size);
  SmallVector<ExtentAtomAttr> used;
  DenseMap<AffineExpr, AffineExpr> renumbered;
  size.walk([&](AffineExpr part) {
    auto symbol = dyn_cast<AffineSymbolExpr>(part);
    if (symbol &&
        renumbered
            .try_emplace(symbol, getAffineSymbolExpr(used.size(), context))
            .second)
      used.push_back(atoms[symbol.getPosition()]);
  });
  return ExtentAttr::get(context, size.replace(renumbered), used);
}

ArrayAttr Sizes::toExtents(ArrayRef<Size> list) const {
  return ArrayAttr::get(context,
                        llvm::map_to_vector(list, [&](Size size) -> Attribute {
                          return toExtent(size);
                        }));
}

Size Sizes::simplify(Size size) const {
  if (!isa<AffineBinaryOpExpr>(size) || !size.isPureAffine())
    return size;
  // Simplifying takes time for each symbol, used or not.
  SmallVector<unsigned> used;
  size.walk([&](AffineExpr part) {
    if (auto symbol = dyn_cast<AffineSymbolExpr>(part))
      used.push_back(symbol.getPosition());
  });
  llvm::sort(used);
  used.erase(llvm::unique(used), used.end());
  DenseMap<AffineExpr, AffineExpr> compact;
  SmallVector<AffineExpr> originals;
  for (auto [position, original] : llvm::enumerate(used)) {
    originals.push_back(getAffineSymbolExpr(original, context));
    compact[originals.back()] = getAffineSymbolExpr(position, context);
  }
  return simplifyAffineExpr(size.replace(compact), /*numDims=*/0, used.size())
      .replaceSymbols(originals);
}

Size Sizes::product(ArrayRef<Size> factors) const {
  Size result = get(1);
  for (Size factor : factors)
    result = result * factor;
  return result;
}

Size Sizes::getExtreme(Size lhs, Size rhs, bool isMin) {
  // Flat lists without repeats keep a chain of broadcasts from growing.
  SmallVector<Size, 2> list;
  auto beats = [&](Size a, Size b) {
    return a == b || isKnownAtLeast(isMin ? b - a : a - b, 0);
  };
  auto add = [&](Size next) {
    if (llvm::any_of(list, [&](Size known) { return beats(known, next); }))
      return;
    llvm::erase_if(list, [&](Size known) { return beats(next, known); });
    list.push_back(next);
  };
  for (Size side : {simplify(lhs), simplify(rhs)}) {
    auto symbol = dyn_cast<AffineSymbolExpr>(side);
    if (symbol && !atoms[symbol.getPosition()].getNode() &&
        atoms[symbol.getPosition()].getIsMin() == isMin)
      llvm::for_each(operands[symbol.getPosition()], add);
    else
      add(side);
  }
  if (list.size() == 1)
    return list.front();
  Size result = getSymbol(ExtentAtomAttr::get(
      context, nullptr, std::nullopt, toExtents(list).getValue(), isMin));
  operands[cast<AffineSymbolExpr>(result).getPosition()] = list;
  return result;
}

Size Sizes::isAtLeast(Size lhs, Size rhs) {
  return max(min(lhs - rhs + 1, get(1)), get(0));
}

Size Sizes::isEqual(Size lhs, Size rhs) {
  return max(min(lhs - rhs, rhs - lhs) + 1, get(0));
}

Size Sizes::select(Size condition, Size ifTrue, Size ifFalse) const {
  return simplify(ifFalse + condition * simplify(ifTrue - ifFalse));
}

std::optional<int64_t> Sizes::getLowerBound(Size size) const {
  if (auto symbol = dyn_cast<AffineSymbolExpr>(size)) {
    ExtentAtomAttr atom = atoms[symbol.getPosition()];
    if (atom.getNode())
      return atom.getDimension() ? std::optional<int64_t>(0) : std::nullopt;
    // No bound counts as the least.
    auto bounds =
        llvm::map_to_vector(operands[symbol.getPosition()], [&](Size operand) {
          return getLowerBound(operand);
        });
    return atom.getIsMin() ? *llvm::min_element(bounds)
                           : *llvm::max_element(bounds);
  }
  auto binary = dyn_cast<AffineBinaryOpExpr>(size);
  if (!binary)
    return getConstant(size);
  if (size.getKind() == AffineExprKind::Mod)
    return 0;
  std::optional<int64_t> lhs = getLowerBound(binary.getLHS());
  std::optional<int64_t> rhs = getLowerBound(binary.getRHS());
  if (!lhs || !rhs)
    return std::nullopt;
  if (size.getKind() == AffineExprKind::Add)
    return llvm::checkedAdd(*lhs, *rhs);
  if (*lhs < 0 || *rhs < 0)
    return std::nullopt;
  return size.getKind() == AffineExprKind::Mul ? llvm::checkedMul(*lhs, *rhs)
                                               : 0;
}

bool Sizes::isKnownAtLeast(Size size, int64_t bound) const {
  std::optional<int64_t> least = getLowerBound(simplify(size));
  return least && *least >= bound;
}
