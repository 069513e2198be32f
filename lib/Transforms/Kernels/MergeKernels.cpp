//===- MergeKernels.cpp - Equal kernels become one ------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/Kernels/Passes.h"
#include "Transforms/Utils/GpuLoops.h"
#include "Transforms/Utils/Storage.h"

namespace mlir::weft {
#define GEN_PASS_DEF_MERGEKERNELSPASS
#include "Transforms/Kernels/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

/// Whether a run can quote the op's location and names. Small storage runs out
/// only with all memory, and then the name of its twin serves as well.
static bool mayBeReported(Operation *op) {
  auto alloc = dyn_cast<nest::AllocOp>(op);
  if (!alloc)
    return isa<nest::CheckOp>(op);
  MemRefType type = alloc.getType();
  return !type.hasStaticShape() ||
         getBytes(type.getShape(), type.getElementType()) > maxStaticHeapBytes;
}

static bool isName(Operation *op, StringAttr attribute) {
  return TypeSwitch<Operation *, bool>(op)
      .Case([&](nest::ForOp loop) {
        return attribute == loop.getOwnerAttrName() ||
               attribute == loop.getLoopNameAttrName();
      })
      .Case([&](nest::AllocOp alloc) {
        return attribute == alloc.getStageAttrName();
      })
      .Case([&](nest::KernelOp kernel) {
        return attribute == kernel.getSymNameAttrName();
      })
      .Default(false);
}

/// Spells a kernel so that only an equal one is spelled the same. Types and
/// attributes are uniqued, so their addresses stand for them.
static std::string getKey(nest::KernelOp kernel, SymbolTable &symbols) {
  std::string key;
  auto add = [&](auto word) {
    key.append(reinterpret_cast<const char *>(&word), sizeof(word));
  };
  DenseMap<Value, size_t> numbers;
  auto define = [&](ValueRange values) {
    add(values.size());
    for (Value value : values) {
      numbers.try_emplace(value, numbers.size());
      add(value.getType());
    }
  };
  kernel->walk<WalkOrder::PreOrder>([&](Operation *op) {
    add(op->getName());
    add(op->getNumOperands());
    for (Value operand : op->getOperands())
      add(numbers.at(operand));
    define(op->getResults());
    add(op->getNumRegions());
    for (Region &region : op->getRegions()) {
      add(region.getBlocks().size());
      for (Block &block : region) {
        add(block.getOperations().size());
        define(block.getArguments());
      }
    }

    if (auto use = dyn_cast<memref::GetGlobalOp>(op))
      if (Attribute value = symbols.lookup<memref::GlobalOp>(use.getName())
                                .getConstantInitValue())
        return add(value);
    bool isReported = mayBeReported(op);
    NamedAttrList attrs;
    for (NamedAttribute attr : op->getAttrDictionary())
      if (isReported || !isName(op, attr.getName()))
        attrs.push_back(attr);
    add(attrs.getDictionary(op->getContext()));
    if (isReported)
      add(op->getLoc());
  });
  return key;
}

namespace {
struct MergeKernelsPass final
    : weft::impl::MergeKernelsPassBase<MergeKernelsPass> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    SymbolTable symbols(module);
    llvm::StringMap<StringAttr> firstNames;
    DenseMap<StringAttr, StringAttr> replacements;
    for (auto kernel :
         llvm::make_early_inc_range(module.getOps<nest::KernelOp>())) {
      if (!findGrids(kernel).empty())
        continue;
      auto [first, isNew] = firstNames.try_emplace(getKey(kernel, symbols),
                                                   kernel.getSymNameAttr());
      if (isNew)
        continue;
      replacements[kernel.getSymNameAttr()] = first->second;
      symbols.erase(kernel);
    }
    module.walk([&](nest::CallOp call) {
      if (StringAttr name = replacements.lookup(call.getKernelAttr().getAttr()))
        call.setKernelAttr(FlatSymbolRefAttr::get(name));
    });
  }
};
} // namespace
