//===- LoopPlan.cpp - The loops of one stage or update --------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Analysis/LoopPlan.h"

#include "Support/Suggestions.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::weft;

using nest::LoopKind;

LoopPlan::LoopPlan(graph::DefinitionOpInterface definition)
    : definition(definition) {
  unsigned numPure = definition.getNumPureVariables();
  for (auto name : definition.getLoopNames().getAsRange<StringAttr>()) {
    unsigned variable = variables.size();
    variables.push_back({name, llvm::SmallBitVector(
                                   definition.getReductionVariables().size())});
    loops.push_back({variable, LoopKind::Serial, definition});
    if (variable >= numPure) {
      variables.back().reductions.set(variable - numPure);
      reductionOrder.push_back(variable);
    }
  }
}

StringRef LoopPlan::getDefinitionName() const {
  return SymbolTable::getSymbolName(definition);
}

FailureOr<unsigned> LoopPlan::findLoop(Attribute name, Operation *user) const {
  SmallVector<StringRef> existing;
  for (auto [position, loop] : llvm::enumerate(loops)) {
    if (getVariable(loop).name == name)
      return position;
    if (!getName(loop).contains('.'))
      existing.push_back(getName(loop));
  }
  StringRef wanted = cast<StringAttr>(name);
  InFlightDiagnostic error = emitError(user->getLoc(), "'")
                             << getDefinitionName() << "' has no loop '"
                             << wanted << "'";
  suggestNames(error, wanted, existing,
               "loops of '" + getDefinitionName() + "'");
  return error;
}

LogicalResult LoopPlan::verifyDistinctNames(Operation *directive) const {
  llvm::SmallDenseSet<StringRef> names;
  for (const Loop &loop : loops)
    if (!names.insert(getName(loop)).second && !getName(loop).contains('.'))
      return emitError(directive->getLoc(), "'")
             << getDefinitionName() << "' already has a loop '" << getName(loop)
             << "'";
  return success();
}

LogicalResult LoopPlan::split(Operation *directive, unsigned position,
                              StringAttr outer, StringAttr inner,
                              schedule::FactorAttr factor,
                              std::optional<schedule::Tail> tail) {
  if (factor.isNative())
    return emitError(
        directive->getLoc(),
        "'native' has no value yet; run weft-resolve-native first");
  if (tail == schedule::Tail::Shift && isa<graph::UpdateOp>(*definition))
    return emitError(directive->getLoc(),
                     "'tail shift' would apply the update '")
           << getDefinitionName()
           << "' twice to some points; use 'tail guard' or 'tail round_up'";

  Loop whole = loops[position];
  unsigned first = variables.size();
  llvm::SmallBitVector reductions = getVariable(whole).reductions;
  variables.append({{outer, reductions}, {inner, reductions}});
  steps.push_back({whole.variable, first, first + 1, *factor.getValue(),
                   tail.value_or(schedule::Tail::Guard)});

  // Threads go to the outer part alone; lanes and copies cover both.
  loops[position].variable = first;
  loops.insert(loops.begin() + position + 1,
               isThreaded(whole.kind)
                   ? Loop{first + 1, LoopKind::Serial, definition}
                   : Loop{first + 1, whole.kind, whole.origin});
  if (unsigned *place = llvm::find(reductionOrder, whole.variable);
      place != reductionOrder.end()) {
    *place = first;
    reductionOrder.insert(place + 1, first + 1);
  }
  return success();
}

LogicalResult LoopPlan::tile(schedule::TileOp op) {
  // All names are resolved first, as a new one may reuse any of the old.
  SmallVector<unsigned> wholes;
  for (Attribute name : op.getLoops()) {
    FailureOr<unsigned> position = findLoop(name, op);
    if (failed(position))
      return failure();
    wholes.push_back(loops[*position].variable);
  }
  for (auto [whole, outer, inner, factor] : llvm::zip(
           wholes, op.getOuterLoops(), op.getInnerLoops(), op.getFactors())) {
    Loop *loop = llvm::find_if(loops, [variable = whole](const Loop &other) {
      return other.variable == variable;
    });
    if (failed(split(op, loop - loops.begin(), cast<StringAttr>(outer),
                     cast<StringAttr>(inner),
                     cast<schedule::FactorAttr>(factor), op.getTail())))
      return failure();
  }
  if (failed(verifyDistinctNames(op)))
    return failure();
  return reorder(op, op.getResultLoops());
}

LogicalResult LoopPlan::fuse(schedule::FuseOp op) {
  FailureOr<unsigned> first = findLoop(op.getOuterAttr(), op);
  FailureOr<unsigned> second =
      failed(first) ? first : findLoop(op.getInnerAttr(), op);
  if (failed(second))
    return failure();
  Loop outer = loops[*first], inner = loops[*second];
  if (*second != *first + 1) {
    InFlightDiagnostic error = emitError(op.getLoc(), "'")
                               << getName(inner) << "' is not directly inside '"
                               << getName(outer) << "'; reorder them first";
    Diagnostic &note = error.attachNote(definition->getLoc())
                       << "the loops of '" << getDefinitionName() << "' are ";
    llvm::interleaveComma(loops, note,
                          [&](const Loop &loop) { note << getName(loop); });
    return error;
  }
  if (outer.kind != inner.kind)
    return emitError(op.getLoc(), "cannot fuse the ")
           << stringifyLoopKind(outer.kind) << " loop '" << getName(outer)
           << "' with the " << stringifyLoopKind(inner.kind) << " loop '"
           << getName(inner) << "'; fuse them first";

  unsigned whole = variables.size();
  variables.push_back({op.getFusedAttr(), getVariable(outer).reductions |
                                              getVariable(inner).reductions});
  steps.push_back(
      {whole, outer.variable, inner.variable, 0, schedule::Tail::Guard});

  unsigned *outerPlace = llvm::find(reductionOrder, outer.variable);
  unsigned *innerPlace = llvm::find(reductionOrder, inner.variable);
  if (outerPlace != reductionOrder.end() &&
      innerPlace != reductionOrder.end()) {
    // Once they are one loop, no later reorder can restore their order.
    if (innerPlace != outerPlace + 1 && !fusedSwap)
      fusedSwap = getReductionSwap();
    *outerPlace = whole;
    reductionOrder.erase(innerPlace);
  } else if (variables.back().isReduction()) {
    *std::min(outerPlace, innerPlace) = whole;
  }
  loops[*first].variable = whole;
  loops.erase(loops.begin() + *second);
  return success();
}

LogicalResult LoopPlan::reorder(Operation *directive, ArrayAttr names) {
  SmallVector<unsigned> positions;
  SmallVector<Loop> listed;
  for (Attribute name : names) {
    FailureOr<unsigned> position = findLoop(name, directive);
    if (failed(position))
      return failure();
    positions.push_back(*position);
    listed.push_back(loops[*position]);
  }
  bool wasInOrder = !getReductionSwap();
  llvm::sort(positions);
  for (auto [position, loop] : llvm::zip(positions, listed))
    loops[position] = loop;
  if (wasInOrder)
    lastReorder = directive;
  return success();
}

LogicalResult LoopPlan::verifyCanBecome(unsigned position, LoopKind kind,
                                        Operation *directive) const {
  const Loop &loop = loops[position];
  if (loop.kind == LoopKind::Serial || loop.kind == kind)
    return success();
  InFlightDiagnostic error = emitError(directive->getLoc(), "the loop '")
                             << getName(loop) << "' cannot be both "
                             << stringifyLoopKind(loop.kind) << " and "
                             << stringifyLoopKind(kind) << "; split it first";
  error.attachNote(loop.origin->getLoc())
      << "it became " << stringifyLoopKind(loop.kind) << " here";
  return error;
}

LogicalResult LoopPlan::mapOntoGpu(Operation *directive, ArrayAttr names,
                                   LoopKind kind) {
  for (Attribute name : names) {
    FailureOr<unsigned> position = findLoop(name, directive);
    if (failed(position) || failed(verifyCanBecome(*position, kind, directive)))
      return failure();
    loops[*position].kind = kind;
    loops[*position].origin = directive;
  }
  return success();
}

template <typename OpT>
LogicalResult LoopPlan::mark(OpT op, LoopKind kind) {
  FailureOr<unsigned> found = findLoop(op.getLoopAttr(), op);
  if (failed(found))
    return failure();
  unsigned position = *found;
  bool marksInner = op.getFactor() && kind != LoopKind::Parallel;
  if (!marksInner && failed(verifyCanBecome(position, kind, op)))
    return failure();
  if (op.getFactor()) {
    auto inner = StringAttr::get(
        op.getContext(),
        op.getLoop() + (kind == LoopKind::Vector ? ".lanes" : ".inner"));
    if (failed(split(op, position, op.getLoopAttr(), inner, op.getFactorAttr(),
                     op.getTail())))
      return failure();
  }
  loops[position + marksInner].kind = kind;
  loops[position + marksInner].origin = op;
  return success();
}

bool LoopPlan::isLoopDirective(Operation *op) {
  using namespace schedule;
  return isa<SplitOp, TileOp, FuseOp, ReorderOp, ParallelOp, VectorizeOp,
             UnrollOp, GpuBlocksOp, GpuSingleBlockOp, GpuThreadsOp,
             TensorCoresOp>(op);
}

LogicalResult LoopPlan::apply(Operation *directive) {
  using namespace schedule;
  LogicalResult applied =
      TypeSwitch<Operation *, LogicalResult>(directive)
          .Case([&](SplitOp op) {
            FailureOr<unsigned> position = findLoop(op.getLoopAttr(), op);
            if (failed(position))
              return failure();
            return split(op, *position, op.getOuterAttr(), op.getInnerAttr(),
                         op.getFactor(), op.getTail());
          })
          .Case([&](TileOp op) { return tile(op); })
          .Case([&](FuseOp op) { return fuse(op); })
          .Case([&](ReorderOp op) { return reorder(op, op.getLoops()); })
          .Case([&](ParallelOp op) { return mark(op, LoopKind::Parallel); })
          .Case([&](VectorizeOp op) { return mark(op, LoopKind::Vector); })
          .Case([&](UnrollOp op) { return mark(op, LoopKind::Unrolled); })
          .Case([&](GpuBlocksOp op) {
            return mapOntoGpu(op, op.getLoops(), LoopKind::Blocks);
          })
          .Case([&](GpuSingleBlockOp op) {
            loops.insert(loops.begin(),
                         {unsigned(variables.size()), LoopKind::Blocks, op});
            variables.push_back(
                {op.getLoopAttr(),
                 llvm::SmallBitVector(
                     definition.getReductionVariables().size())});
            return success();
          })
          .Case([&](GpuThreadsOp op) {
            return mapOntoGpu(op, op.getLoops(), LoopKind::Threads);
          })
          .Case([&](TensorCoresOp op) {
            return mapOntoGpu(op, op.getLoops(), LoopKind::Cores);
          });
  return failed(applied) ? failure() : verifyDistinctNames(directive);
}

std::optional<LoopPlan::Swap> LoopPlan::getReductionSwap() const {
  if (fusedSwap)
    return fusedSwap;
  const unsigned *expected = reductionOrder.begin();
  for (const Loop &loop : loops) {
    if (!getVariable(loop).isReduction())
      continue;
    if (loop.variable != *expected)
      return Swap{lastReorder, getVariable(loop).name,
                  variables[*expected].name};
    ++expected;
  }
  return std::nullopt;
}

size_t LoopPlan::countBoxLoops() const {
  llvm::SmallBitVector stepsByOne(variables.size(), true);
  for (Step step : steps) {
    stepsByOne[step.isSplit() ? step.outer : step.whole] = false;
    if (step.isSplit())
      stepsByOne[step.inner] = stepsByOne[step.whole];
  }
  return llvm::find_if(llvm::reverse(loops),
                       [&](const Loop &loop) {
                         return loop.kind != nest::LoopKind::Serial ||
                                !stepsByOne[loop.variable];
                       }) -
         loops.rbegin();
}
