//===- DescribeAccess.cpp - What an op does to memory ---------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Rewrite.h"

#include "Dialect/Offload/OffloadOps.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::weft::sim;

static unsigned countLanes(Type type) {
  auto vector = dyn_cast<VectorType>(type);
  return vector ? vector.getNumElements() : 1;
}

/// A strided load takes whole stretches of a row, and shuffles pick from them.
/// The lanes in between may hold anything, since no op can see them.
static llvm::SmallBitVector findUsedLanes(Value value) {
  int64_t lanes = countLanes(value.getType());
  llvm::SmallBitVector used(lanes);
  for (OpOperand &use : value.getUses()) {
    Operation *user = use.getOwner();
    APInt position;
    if (auto shuffle = dyn_cast<LLVM::ShuffleVectorOp>(user)) {
      llvm::SmallBitVector results = findUsedLanes(shuffle);
      for (unsigned result : results.set_bits()) {
        int64_t lane =
            shuffle.getMask()[result] - use.getOperandNumber() * lanes;
        if (lane >= 0 && lane < lanes)
          used.set(lane);
      }
    } else if (isa<LLVM::ExtractElementOp>(user) &&
               use.getOperandNumber() == 0 &&
               matchPattern(user->getOperand(1), m_ConstantInt(&position)) &&
               position.ult(lanes)) {
      used.set(position.getZExtValue());
    } else if (isa<LLVM::TruncOp>(user)) {
      used |= findUsedLanes(user->getResult(0));
    } else {
      return used.set();
    }
  }
  return used;
}

/// Whether `load` only makes the first guess for a loop of compare-and-swaps.
static bool startsAtomicLoop(LLVM::LoadOp load) {
  auto branch = dyn_cast<LLVM::BrOp>(load->getBlock()->getTerminator());
  return branch && llvm::any_of(load.getAddr().getUsers(), [&](Operation *op) {
           return isa<LLVM::AtomicCmpXchgOp>(op) &&
                  op->getBlock() == branch.getDest();
         });
}

static Access describe(Operation *op, AccessKind kind, Value data,
                       std::optional<uint64_t> alignment) {
  DataLayout layout = DataLayout::closest(op);
  Type element = getElementTypeOrSelf(data);
  Access access = {kind,
                   countLanes(data.getType()),
                   static_cast<unsigned>(layout.getTypeSize(element)),
                   alignment.value_or(llvm::PowerOf2Ceil(
                       layout.getTypeABIAlignment(data.getType()))),
                   isa<LLVM::masked_gather, LLVM::masked_scatter>(op),
                   {},
                   /*infinity=*/0};
  // MLIR's default layout aligns an i64 to 4 bytes, and NVPTX's to 8.
  if (!alignment && element.isIntOrFloat())
    access.alignment = llvm::PowerOf2Ceil(access.lanes * access.elementBytes);
  access.usedLanes = kind == AccessKind::Read
                         ? findUsedLanes(data)
                         : llvm::SmallBitVector(access.lanes, true);
  if (auto floats = dyn_cast<FloatType>(element);
      floats && floats.getWidth() <= 64)
    access.infinity = APFloat::getInf(floats.getFloatSemantics())
                          .bitcastToAPInt()
                          .getZExtValue();
  access.failsRun =
      weft::offload::OffloadDialect::ClaimsAttrHelper(op->getContext())
          .isAttrPresent(op);
  return access;
}

std::optional<Access> weft::sim::describeAccess(Operation *op) {
  auto unlessAtomic = [](auto access, AccessKind kind) {
    return access.getOrdering() == LLVM::AtomicOrdering::not_atomic
               ? kind
               : AccessKind::Atomic;
  };
  return TypeSwitch<Operation *, std::optional<Access>>(op)
      .Case([&](LLVM::LoadOp load) {
        AccessKind kind = startsAtomicLoop(load)
                              ? AccessKind::Atomic
                              : unlessAtomic(load, AccessKind::Read);
        return describe(op, kind, load, load.getAlignment());
      })
      .Case([&](LLVM::StoreOp store) {
        return describe(op, unlessAtomic(store, AccessKind::Write),
                        store.getValue(), store.getAlignment());
      })
      .Case<LLVM::MaskedLoadOp, LLVM::masked_gather>([&](auto load) {
        return describe(op, AccessKind::Read, load, load.getAlignment());
      })
      .Case<LLVM::MaskedStoreOp, LLVM::masked_scatter>([&](auto store) {
        return describe(op, AccessKind::Write, store.getValue(),
                        store.getAlignment());
      })
      .Case<LLVM::AtomicRMWOp, LLVM::AtomicCmpXchgOp>([&](auto atomic) {
        return describe(op, AccessKind::Atomic, atomic.getVal(),
                        atomic.getAlignment());
      })
      .Default(std::nullopt);
}
