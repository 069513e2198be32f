//===- StateLayout.cpp - Where variables lie in the state -----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "StateLayout.h"
#include "Dialect/Graph/GraphOps.h"
#include "Runtime/Gpu.h"
#include "Transforms/EntryABI.h"
#include "Transforms/Graph/Passes.h"
#include "mlir/Pass/PassManager.h"

#include <algorithm>

using namespace mlir;
using namespace mlir::weft;

std::unique_ptr<StateLayout> StateLayout::create(const GraphSource &source) {
  auto layout = std::make_unique<StateLayout>();
  std::vector<GraphSource::Variable> variables = source.getVariables();
  if (variables.empty())
    return layout;

  // The compiler decides, on a graph that has nothing but the variables.
  Location loc = source.getLoc();
  loc.getContext()->loadDialect<graph::GraphDialect>();
  OwningOpRef<ModuleOp> module = ModuleOp::create(loc);
  auto builder = OpBuilder::atBlockEnd(module->getBody());
  auto graph = graph::GraphOp::create(
      builder, loc, source.getName(), arith::FastMathFlags::none,
      /*state_bytes=*/nullptr, /*source_name=*/nullptr);
  builder.setInsertionPointToEnd(&graph.getBodyRegion().emplaceBlock());
  for (const auto &[name, type, where, isHidden, preset] : variables) {
    graph::VariableOp::create(builder, where, name, type,
                              /*initial_value=*/nullptr, /*offset=*/nullptr);
    layout->slots.push_back(
        {name, ElementType::of(type), type.getShape(), isHidden});
    layout->presets.push_back(preset);
  }
  PassManager passes(loc.getContext());
  passes.addPass(createExpandVariablesPass());
  if (failed(passes.run(*module)))
    return nullptr;

  layout->bytes = graph.getStateBytesAttr().getInt();
  for (auto variable : graph.getOps<graph::VariableOp>())
    layout->offsets.push_back(variable.getOffsetAttr().getInt());
  return layout;
}

int32_t StateLayout::readBack(char *state) const {
  for (auto [slot, offset] : llvm::zip_equal(slots, offsets))
    if (int32_t status =
            weftGpuReadBack(state + weftGetValueOffset(offset),
                            *Tensor::countBytes(slot.type, slot.shape)))
      return status;
  return 0;
}

void StateLayout::leaveGpu(char *state) const {
  for (int64_t offset : offsets)
    weftGpuForget(state + weftGetValueOffset(offset));
}

CheckpointValues StateLayout::read(const char *state) const {
  CheckpointValues values(slots.size());
  for (auto [slot, offset, value] : llvm::zip_equal(slots, offsets, values))
    if (state[offset] != 0)
      value.emplace(state + weftGetValueOffset(offset),
                    *Tensor::countBytes(slot.type, slot.shape));
  return values;
}

void StateLayout::write(char *state, const CheckpointValues &values) const {
  // A read with `or_zero` relies on the zeros of an uninitialized variable.
  std::fill_n(state, bytes, 0);
  for (auto [offset, value] : llvm::zip_equal(offsets, values)) {
    if (!value)
      continue;
    state[offset] = 1;
    llvm::copy(*value, state + weftGetValueOffset(offset));
  }
}
