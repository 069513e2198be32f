//===- SeparateBuffers.cpp - Alias information for each buffer ------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/Target/Passes.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::weft {
#define GEN_PASS_DEF_SEPARATEBUFFERSPASS
#include "Transforms/Target/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;

/// Returns what was inserted into the field of a memref descriptor.
static Value findInserted(LLVM::ExtractValueOp field) {
  auto insert = field.getContainer().getDefiningOp<LLVM::InsertValueOp>();
  while (insert && insert.getPosition().front() != field.getPosition().front())
    insert = insert.getContainer().getDefiningOp<LLVM::InsertValueOp>();
  return insert && insert.getPosition() == field.getPosition()
             ? insert.getValue()
             : Value();
}

/// Returns the value that `address` is an offset from, or null.
static Value findBase(Operation *address) {
  return TypeSwitch<Operation *, Value>(address)
      .Case<LLVM::ExtractValueOp>(findInserted)
      // The integer ops are those that align an allocation.
      .Case<LLVM::GEPOp, LLVM::IntToPtrOp, LLVM::SubOp, LLVM::AddOp,
            LLVM::PtrToIntOp>([](Operation *op) { return op->getOperand(0); })
      .Default(Value());
}

/// Returns what identifies the buffer that `pointer` points into, or null.
static const void *findBuffer(Value pointer, LLVM::LLVMFuncOp entry) {
  for (; pointer; pointer = findBase(pointer.getDefiningOp())) {
    if (auto argument = dyn_cast<BlockArgument>(pointer)) {
      bool isBuffer = argument.getOwner() == &entry.front() &&
                      isa<LLVM::LLVMPointerType>(argument.getType());
      return isBuffer ? pointer.getAsOpaquePointer() : nullptr;
    }
    if (auto global = pointer.getDefiningOp<LLVM::AddressOfOp>())
      return global.getGlobalNameAttr().getAsOpaquePointer();
    auto call = pointer.getDefiningOp<LLVM::CallOp>();
    if (pointer.getDefiningOp<LLVM::AllocaOp>() ||
        (call && call.getCallee() == "malloc"))
      return pointer.getAsOpaquePointer();
  }
  return nullptr;
}

static void separateBuffers(LLVM::LLVMFuncOp entry) {
  Builder builder(entry.getContext());
  entry.setNoInline(true);

  SmallVector<DictionaryAttr> attributes;
  entry.getAllArgAttrs(attributes);
  for (auto [type, dictionary] :
       llvm::zip_equal(entry.getArgumentTypes(), attributes)) {
    NamedAttrList list(dictionary);
    if (isa<LLVM::LLVMPointerType>(type))
      list.set(LLVM::LLVMDialect::getNoAliasAttrName(), builder.getUnitAttr());
    dictionary = list.getDictionary(entry.getContext());
  }
  entry.setAllArgAttrs(attributes);

  auto root = builder.getAttr<LLVM::TBAARootAttr>(entry.getSymNameAttr());
  DenseMap<const void *, ArrayAttr> tags;
  auto getTag = [&](const void *buffer) {
    ArrayAttr &tag = tags[buffer];
    if (!tag) {
      auto type = builder.getAttr<LLVM::TBAATypeDescriptorAttr>(
          "buffer " + std::to_string(tags.size()),
          LLVM::TBAAMemberAttr::get(root, /*offset=*/0));
      tag = builder.getArrayAttr(
          LLVM::TBAATagAttr::get(type, type, /*offset=*/0));
    }
    return tag;
  };
  entry.walk([&](Operation *op) {
    TypeSwitch<Operation *>(op).Case<LLVM::LoadOp, LLVM::StoreOp>(
        [&](auto access) {
          if (const void *buffer = findBuffer(access.getAddr(), entry))
            access.setTbaaAttr(getTag(buffer));
        });
  });
}

/// Whether `function` is an entry, rather than the C wrapper around one, which
/// has the same attributes.
static bool isEntry(LLVM::LLVMFuncOp function) {
  return !function.isExternal() &&
         function->hasAttr(LLVM::LLVMDialect::getEmitCWrapperAttrName()) &&
         !function.getName().starts_with("_mlir_ciface_");
}

namespace {
struct SeparateBuffersPass final
    : weft::impl::SeparateBuffersPassBase<SeparateBuffersPass> {
  void runOnOperation() override {
    for (auto function : getOperation().getOps<LLVM::LLVMFuncOp>())
      if (isEntry(function))
        separateBuffers(function);
  }
};
} // namespace
