//===- SelectDotProducts.cpp - Instructions that sum narrow products ------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transforms/Cpu/Passes.h"

#include "Analysis/DotProducts.h"
#include "Support/Processor.h"
#include "Transforms/Utils/Shuffles.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::weft {
#define GEN_PASS_DEF_SELECTDOTPRODUCTSPASS
#include "Transforms/Cpu/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

/// One instruction, which adds `dot` to `start`. An unsigned word comes first.
static Value emitInstruction(ImplicitLocOpBuilder &builder,
                             const Processor &processor, const DotProduct &dot,
                             Value start) {
  auto type = cast<VectorType>(start.getType());
  int64_t bits = type.getNumElements() * 32;
  auto [left, right] = dot.packings;
  SmallVector<Value> operands = {start};
  for (Value word : dot.words)
    operands.push_back(vector::BitCastOp::create(
        builder,
        VectorType::get(bits / left.bits, builder.getIntegerType(left.bits)),
        word));
  auto call = [&](const Twine &name, ValueRange arguments) {
    return LLVM::CallIntrinsicOp::create(
               builder, type, builder.getStringAttr("llvm." + name), arguments)
        .getResult(0);
  };
  if (!processor.getTriple().isX86())
    return call(Twine("aarch64.neon.") + (left.isSigned    ? "sdot"
                                          : right.isSigned ? "usdot"
                                                           : "udot"),
                operands);
  if (left.bits == 8)
    return call("x86.avx512.vpdpbusd." + Twine(bits), operands);
  // LLVM fuses the addition where it can.
  return arith::AddIOp::create(builder, start,
                               call(bits == 128   ? "x86.sse2.pmadd.wd"
                                    : bits == 256 ? "x86.avx2.pmadd.wd"
                                                  : "x86.avx512.pmaddw.d.512",
                                    ArrayRef(operands).drop_front()));
}

static void selectDotProduct(arith::AddIOp sum, const Processor &processor) {
  auto type = dyn_cast<VectorType>(sum.getType());
  if (!type || type.getRank() != 1 || type.isScalable())
    return;
  std::optional<DotProduct> dot = DotProduct::match(sum.getRhs());
  if (!dot || !processor.hasDotProduct(dot->packings[0].bits,
                                       dot->packings[0].isSigned +
                                           dot->packings[1].isSigned))
    return;
  if (dot->packings[0].isSigned && !dot->packings[1].isSigned) {
    std::swap(dot->words[0], dot->words[1]);
    std::swap(dot->packings[0], dot->packings[1]);
  }

  ImplicitLocOpBuilder builder(sum.getLoc(), sum);
  int64_t count = type.getNumElements();
  int64_t widest = processor.has("avx512bw") ? 16
                   : processor.has("avx2")   ? 8
                                             : 4;
  int64_t lanes =
      std::clamp<int64_t>(int64_t(llvm::PowerOf2Ceil(count)), 4, widest);
  SmallVector<Value> registers;
  for (int64_t first = 0; first < count; first += lanes) {
    auto picks = llvm::map_to_vector(llvm::seq(lanes), [&](int64_t lane) {
      return std::min(first + lane, count - 1);
    });
    auto take = [&](Value value) -> Value {
      if (isa<VectorType>(value.getType()))
        return rearrange(builder, value, picks);
      return vector::BroadcastOp::create(
          builder, VectorType::get(lanes, value.getType()), value);
    };
    DotProduct piece = {{take(dot->words[0]), take(dot->words[1])},
                        dot->packings};
    registers.push_back(
        emitInstruction(builder, processor, piece, take(sum.getLhs())));
  }
  sum.replaceAllUsesWith(
      slice(builder, concatenate(builder, registers), 0, count));
  sum.erase();
}

namespace {
struct SelectDotProductsPass final
    : weft::impl::SelectDotProductsPassBase<SelectDotProductsPass> {
  void runOnOperation() override {
    FailureOr<Processor> processor = Processor::of(getOperation());
    if (failed(processor))
      return signalPassFailure();
    getOperation()->walk(
        [&](arith::AddIOp sum) { selectDotProduct(sum, *processor); });
  }
};
} // namespace
