//===- Constants.cpp - Tensors that bypass LLVM ---------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/Constants.h"
#include "CodeGen/ObjectFile.h"
#include "Runtime/Runtime.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "llvm/IR/Module.h"

using namespace mlir;
using namespace mlir::weft;

/// The elements as they lie in memory, or else nothing.
static ArrayRef<char> getBytes(Attribute value) {
  ArrayRef<char> bytes;
  if (auto dense = dyn_cast_if_present<DenseIntOrFPElementsAttr>(value))
    bytes = dense.getRawData();
  else if (auto resource =
               dyn_cast_if_present<DenseResourceElementsAttr>(value))
    bytes = resource.getData();
  else
    return {};
  // Splats and booleans are stored in less.
  ShapedType type = cast<ElementsAttr>(value).getShapedType();
  if (!type.getElementType().isIntOrFloat())
    return {};
  unsigned bits = type.getElementTypeBitWidth();
  bool isPlain = bits >= 8 && llvm::isPowerOf2_32(bits) &&
                 bytes.size() == size_t(type.getNumElements()) * (bits / 8);
  return isPlain ? bytes : ArrayRef<char>();
}

static std::string getName(size_t position) {
  return "weft.constant." + std::to_string(position);
}

void Constants::takeFrom(ModuleOp module) {
  // LLVM may fold the elements of a smaller one.
  constexpr size_t maxFoldedBytes = 2048;
  declarations.clear();
  for (auto global : module.getOps<LLVM::GlobalOp>()) {
    ArrayRef<char> bytes = getBytes(global.getValueOrNull());
    if (bytes.size() <= maxFoldedBytes || !global.getConstant() ||
        global.getLinkage() != LLVM::Linkage::Private ||
        global.getAlignment().value_or(1) > WeftAlignment)
      continue;
    auto *block = blocks.try_emplace(bytes.data(), bytes.size()).first;
    declarations.emplace_back(global.getSymNameAttr(), block - blocks.begin());
    global.removeValueAttr();
    global.setLinkage(LLVM::Linkage::External);
    global.setVisibility_(LLVM::Visibility::Hidden);
  }
}

void Constants::renameIn(llvm::Module &code) {
  for (auto [name, position] : declarations) {
    llvm::GlobalVariable *global = code.getNamedGlobal(name);
    if (llvm::GlobalVariable *twin = code.getNamedGlobal(getName(position))) {
      global->replaceAllUsesWith(twin);
      global->eraseFromParent();
    } else {
      global->setName(getName(position));
    }
  }
}

void Constants::addTo(ObjectFile &object) const {
  for (auto [position, block] : llvm::enumerate(blocks))
    object.addConstant(getName(position), {block.first, block.second},
                       WeftAlignment);
}
