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
#include "mlir/Dialect/MemRef/IR/MemRef.h"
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
  auto take = [&](auto global, Attribute value) {
    // LLVM may fold the elements of a smaller one.
    constexpr size_t maxFoldedBytes = 2048;
    ArrayRef<char> bytes = getBytes(value);
    if (bytes.size() <= maxFoldedBytes || !global.getConstant() ||
        global.getAlignment().value_or(1) > WeftAlignment)
      return false;
    auto *block = blocks.try_emplace(bytes.data(), bytes.size()).first;
    declarations.emplace_back(global.getSymNameAttr(), block - blocks.begin());
    return true;
  };
  for (auto global : module.getOps<memref::GlobalOp>()) {
    if (global.isPrivate() && take(global, global.getInitialValueAttr())) {
      global.removeInitialValueAttr();
      global.setPublic();
    }
  }
  for (auto global : module.getOps<LLVM::GlobalOp>()) {
    if (global.getLinkage() == LLVM::Linkage::Private &&
        take(global, global.getValueOrNull())) {
      global.removeValueAttr();
      global.setLinkage(LLVM::Linkage::External);
    }
  }
}

void Constants::describe(raw_ostream &os) const {
  for (auto [name, position] : declarations)
    os << name << " " << position << "\n";
}

void Constants::renameIn(llvm::Module &code) {
  for (auto [name, position] : std::exchange(declarations, {})) {
    llvm::GlobalVariable *global = code.getNamedGlobal(name);
    if (llvm::GlobalVariable *twin = code.getNamedGlobal(getName(position))) {
      global->replaceAllUsesWith(twin);
      global->eraseFromParent();
    } else {
      global->setName(getName(position));
      global->setVisibility(llvm::GlobalValue::HiddenVisibility);
    }
  }
}

void Constants::addTo(ObjectFile &object) const {
  for (auto [position, block] : llvm::enumerate(blocks))
    object.addConstant(getName(position), {block.first, block.second},
                       WeftAlignment);
}
