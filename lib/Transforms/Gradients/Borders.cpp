//===- Borders.cpp - The adjoints of pads and of clamped subscripts -------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Such a subscript has no inverse, but changes nothing in most points. So the
// adjoint is first gathered as if the node went on beyond its edges. Its inside
// is then copied, and only its borders are scattered.
//
//===----------------------------------------------------------------------===//

#include "Accumulate.h"
#include "Inverse.h"

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::gradients;
using namespace mlir::weft::graph;

Sites gradients::foldBorders(
    GraphWriter &writer, const Adjoint &padded, ArrayRef<Interval> insides,
    function_ref<Value(BodyWriter &, unsigned dim)> getSubscript) {
  auto term = std::make_shared<Term>(
      writer, "border",
      makeVariables(writer.getLoopNames(padded.node), padded.domain),
      insides.size(), padded.domain.condition);
  BodyWriter &b = term->b;
  Site site = {term,    padded.read(b, b.point),    0,
               b.point, getRanges(term->variables), {}};
  for (auto [dim, inside] : llvm::enumerate(insides))
    if ((inside.min && !b.proves(b.point[dim] - inside.min)) ||
        (inside.max && !b.proves(inside.max - b.point[dim])))
      site.subscripts[dim] =
          b.getSubscripts(b.getDimIdentityMap(), getSubscript(b, dim))[0];
  term->share({}, StoredValues());

  Sites sites;
  auto add = [&] {
    site.image = Box{{site.ranges.begin(), site.ranges.end()}, term->condition};
    site.image.condition = site.image.getNonEmptyCondition();
    for (auto [dim, subscript] : llvm::enumerate(site.subscripts))
      if (subscript != b.point[dim])
        site.image.dims[dim] = b.getRange(subscript);
    if (!holds(negate(site.image.condition)))
      sites.push_back(site);
  };
  // Each dimension gives two slabs, and leaves its inside to the next.
  for (auto [dim, inside] : llvm::enumerate(insides)) {
    if (site.subscripts[dim] == b.point[dim])
      continue;
    Interval all = site.ranges[dim];
    if (inside.min) {
      site.ranges[dim] = intersect(all, {{}, inside.min - 1});
      add();
      all = intersect(all, {inside.min, {}});
    }
    if (inside.max) {
      site.ranges[dim] = intersect(all, {inside.max + 1, {}});
      add();
    }
    site.ranges[dim] = intersect(all, inside);
    site.subscripts[dim] = b.point[dim];
  }
  add();
  return sites;
}

namespace {
/// A subscript that is `inner` wherever that lies in `inside`.
struct Clamp {
  Expr inner;
  /// The subscript, with a placeholder for `inner`.
  Expr outer;
  Interval inside;
};
} // namespace

static Clamp findClamp(Expr subscript, ArrayRef<Expr> variables, Expr hole) {
  Clamp none = {subscript, hole, {}};
  auto varies = [&](Expr expr) { return dependsOnAny(expr, variables); };
  auto terms = llvm::filter_to_vector(
      subscript.getTerms(), [&](Expr::Term term) { return varies(term.atom); });
  if (terms.size() != 1 || terms[0].coefficient != 1)
    return none;
  Expr atom = terms[0].atom, shift = subscript - atom;
  auto moving = llvm::filter_to_vector(atom.getOperands(), varies);
  if (atom.is(ExprKind::Mod) && !atom.getOperands()[1].getConstant() &&
      !varies(atom.getOperands()[1])) {
    Expr period = atom.getOperands()[1];
    return {moving[0] + shift,
            mod(hole - shift, period) + shift,
            {shift, shift + period - 1}};
  }
  bool isMin = atom.is(ExprKind::Min);
  if ((!isMin && !atom.is(ExprKind::Max)) || moving.size() != 1)
    return none;
  Clamp clamp = findClamp(moving[0] + shift, variables, hole);
  for (Expr operand : atom.getOperands()) {
    if (varies(operand))
      continue;
    Expr end = operand + shift;
    clamp.outer = isMin ? min(clamp.outer, end) : max(clamp.outer, end);
    clamp.inside =
        intersect(clamp.inside, isMin ? Interval{{}, end} : Interval{end, {}});
  }
  return clamp;
}

/// The borders of a wider stride would be longer than the loops that read them.
static bool hasShortStrides(Expr subscript) {
  constexpr int64_t maxStride = 16;
  bool isShort = true;
  subscript.walk([&](Expr part) {
    for (Expr::Term term : part.getTerms())
      isShort &= std::abs(term.coefficient) <= maxStride;
  });
  return isShort;
}

Sites gradients::removeClamps(GraphWriter &writer, const Target &target,
                              ArrayRef<Site> sites) {
  struct Group {
    SmallVector<Clamp> clamps;
    Sites sites;
  };
  SmallVector<Group, 0> groups;
  Sites result;
  Expr hole = writer.shapes.context.createSymbol({});
  for (Site site : sites) {
    BodyWriter &b = site.term->b;
    SmallVector<Clamp> clamps;
    for (auto [dim, subscript] : llvm::enumerate(site.subscripts)) {
      Clamp &clamp = clamps.emplace_back(findClamp(subscript, b.point, hole));
      if (clamp.outer == hole || !isQuasiLinear(clamp.inner, b.point) ||
          !hasShortStrides(clamp.inner)) {
        clamp = {subscript, hole, {}};
        continue;
      }
      subscript = clamp.inner;
      site.image.dims[dim] = getRange(subscript, [&](Expr symbol) {
        const Expr *found = llvm::find(b.point, symbol);
        return found == b.point.end()
                   ? std::nullopt
                   : std::optional(site.ranges[found - b.point.begin()]);
      });
    }
    if (llvm::all_of(clamps,
                     [&](Clamp clamp) { return clamp.outer == hole; })) {
      result.push_back(site);
      continue;
    }
    auto *group = llvm::find_if(groups, [&](const Group &known) {
      return llvm::equal(known.clamps, clamps, [](Clamp lhs, Clamp rhs) {
        return lhs.outer == rhs.outer;
      });
    });
    if (group == groups.end())
      group = &groups.emplace_back(Group{clamps, {}});
    group->sites.push_back(site);
  }

  for (const Group &group : groups) {
    Target wide = {target.name + "/unclamped", target.loops, target.type,
                   group.sites.front().image, target.unread};
    for (const Site &site : group.sites)
      wide.domain = hull(wide.domain, site.image);
    for (auto [dim, clamp] : llvm::enumerate(group.clamps))
      if (clamp.outer == hole)
        wide.domain.dims[dim] =
            intersect(wide.domain.dims[dim], target.domain.dims[dim]);
    wide.domain.condition =
        both(target.domain.condition, wide.domain.getNonEmptyCondition());
    writer.shorten(wide.domain);
    llvm::append_range(
        result, foldBorders(writer, sumSites(writer, wide, group.sites),
                            llvm::map_to_vector(group.clamps,
                                                std::mem_fn(&Clamp::inside)),
                            [&](BodyWriter &b, unsigned dim) {
                              return b.emit(substitute(group.clamps[dim].outer,
                                                       hole, b.point[dim]));
                            }));
  }
  return result;
}
