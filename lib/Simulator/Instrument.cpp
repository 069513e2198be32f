//===- Instrument.cpp - Replace device ops by calls -----------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// An access passes its operands through buffers on the stack, so one hook
// serves every type, with or without a mask:
//
//   %v = load %p     =>     store %p, %addresses
//                           call @access(site, %addresses, %values, null)
//                           %v = load %values
//
//===----------------------------------------------------------------------===//

#include "Rewrite.h"

#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::weft::sim;

namespace {
class Instrumenter {
public:
  Instrumenter(LLVM::LLVMFuncOp function, Program &program,
               const llvm::StringMap<size_t> &globals,
               SmallVectorImpl<LLVM::ConstantOp> &waits)
      : function(function), module(function->getParentOfType<ModuleOp>()),
        layout(module), program(program), globals(globals), waits(waits),
        builder(function.getLoc(), function.getContext()),
        pointerType(LLVM::LLVMPointerType::get(function.getContext())) {}

  LogicalResult run();

private:
  LogicalResult rewrite(Operation *op);
  void rewriteAccess(Operation *op, const Access &access);
  void rewriteCollective(Operation *op, Collective collective,
                         ValueRange operands);
  void rewriteMatrixLoad(NVVM::LdMatrixOp load);
  void rewriteCopy(NVVM::CpAsyncOp copy);
  void rewriteAssume(LLVM::AssumeOp assume);
  LogicalResult rewriteAlloca(LLVM::AllocaOp alloca);
  LogicalResult checkRunsAnywhere(Operation *op);

  Value getInteger(int64_t value, unsigned bits = 32) {
    return LLVM::ConstantOp::create(builder, builder.getIntegerType(bits),
                                    value);
  }
  Value addSite(Site site) {
    program.sites.push_back(std::move(site));
    return getInteger(static_cast<int64_t>(program.sites.size() - 1));
  }
  Value call(StringRef hook, Type result, ValueRange arguments);
  Value read(Register which) {
    return call(registerHook, builder.getI32Type(),
                getInteger(llvm::to_underlying(which)));
  }
  Value spill(LLVM::AllocaOp &buffer, Value value);
  void assume(Value condition);
  void assumeAligned(Value pointer, Value alignment);
  void wait(Site site);
  void replaceByAddress(Operation *op, const Variable &variable);

  LLVM::LLVMFuncOp function;
  ModuleOp module;
  DataLayout layout;
  Program &program;
  const llvm::StringMap<size_t> &globals;
  SmallVectorImpl<LLVM::ConstantOp> &waits;
  ImplicitLocOpBuilder builder;
  Type pointerType;
  LLVM::AllocaOp addressBuffer, valueBuffer, maskBuffer;
};
} // namespace

static void replace(Operation *op, ValueRange values = {}) {
  op->replaceAllUsesWith(values);
  op->erase();
}

/// A null `result` stands for none.
Value Instrumenter::call(StringRef hook, Type result, ValueRange arguments) {
  auto callee = module.lookupSymbol<LLVM::LLVMFuncOp>(hook);
  if (!callee) {
    auto declarer = OpBuilder::atBlockBegin(module.getBody());
    callee = LLVM::LLVMFuncOp::create(
        declarer, module.getLoc(), hook,
        LLVM::LLVMFunctionType::get(
            result ? result : LLVM::LLVMVoidType::get(module.getContext()),
            llvm::to_vector(arguments.getTypes())));
  }
  return LLVM::CallOp::create(builder, callee, arguments).getResult();
}

/// Stores `value` in `buffer`, which is created or enlarged as needed.
Value Instrumenter::spill(LLVM::AllocaOp &buffer, Value value) {
  auto type = LLVM::LLVMArrayType::get(builder.getI8Type(),
                                       layout.getTypeSize(value.getType()));
  if (!buffer) {
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPointToStart(&function.front());
    buffer = LLVM::AllocaOp::create(builder, pointerType, type, getInteger(1),
                                    /*alignment=*/alignof(Address));
  }
  if (layout.getTypeSize(buffer.getElemType()) < type.getNumElements())
    buffer.setElemType(type);
  LLVM::StoreOp::create(builder, value, buffer, /*alignment=*/1);
  return buffer;
}

void Instrumenter::rewriteAccess(Operation *op, const Access &access) {
  Value site = addSite({op->getLoc(), access});
  Value null = LLVM::ZeroOp::create(builder, pointerType);
  // Stores have their value first, and the others the address.
  bool isStore = op->getNumResults() == 0;
  OpOperand &address = op->getOpOperand(isStore ? 1 : 0);
  Value addresses = spill(addressBuffer, address.get());
  // The hook only checks an atomic op, and says where it is to work.
  if (access.kind == AccessKind::Atomic) {
    address.set(call(accessHook, pointerType, {site, addresses, null, null}));
    return;
  }

  // What follows the address is a mask, and then the values of idle lanes.
  ValueRange rest =
      op->getOperands().drop_front(address.getOperandNumber() + 1);
  Value mask = null;
  if (!rest.empty()) {
    auto bytes = VectorType::get(access.lanes, builder.getI8Type());
    mask = spill(maskBuffer, LLVM::ZExtOp::create(builder, bytes, rest[0]));
  }
  Value values;
  if (isStore)
    values = op->getOperand(0);
  else if (rest.size() > 1)
    values = rest[1];
  else
    values = LLVM::PoisonOp::create(builder, op->getResult(0).getType());
  Value buffer = spill(valueBuffer, values);
  call(accessHook, pointerType, {site, addresses, buffer, mask});
  if (isStore)
    return replace(op);
  replace(op, LLVM::LoadOp::create(builder, values.getType(), buffer,
                                   /*alignment=*/1)
                  ->getResults());
}

void Instrumenter::wait(Site site) {
  program.sites.push_back(std::move(site));
  waits.push_back(getInteger(static_cast<int64_t>(program.sites.size()))
                      .getDefiningOp<LLVM::ConstantOp>());
}

/// `operands` are the fields of an `Offer`.
void Instrumenter::rewriteCollective(Operation *op, Collective collective,
                                     ValueRange operands) {
  Type word = builder.getI32Type();
  Value offer = LLVM::ZeroOp::create(
      builder, LLVM::LLVMArrayType::get(word, sizeof(Offer) / 4));
  for (auto [index, operand] : llvm::enumerate(operands))
    offer = LLVM::InsertValueOp::create(
        builder, offer, LLVM::BitcastOp::create(builder, word, operand),
        static_cast<int64_t>(index));
  call(offerHook, Type(), spill(valueBuffer, offer));
  wait({op->getLoc(), std::nullopt, collective});

  auto take = [&](size_t index, Type type) -> Value {
    Value bits = read(Register(llvm::to_underlying(Register::Outcome) + index));
    if (type.isInteger(1))
      return LLVM::TruncOp::create(builder, type, bits);
    return LLVM::BitcastOp::create(builder, type, bits);
  };
  Type type = op->getResult(0).getType();
  auto fields = dyn_cast<LLVM::LLVMStructType>(type);
  if (!fields)
    return replace(op, take(0, type));
  Value result = LLVM::PoisonOp::create(builder, type);
  for (auto [index, field] : llvm::enumerate(fields.getBody()))
    result = LLVM::InsertValueOp::create(builder, result, take(index, field),
                                         static_cast<int64_t>(index));
  replace(op, result);
}

/// The rows of matrices and the pieces of asynchronous copies.
static Access describeChunk(AccessKind kind) {
  return {kind,
          /*lanes=*/4,
          /*elementBytes=*/4,
          /*alignment=*/16,
          /*isScattered=*/false,
          llvm::SmallBitVector(4, true),
          /*infinity=*/0};
}

void Instrumenter::rewriteMatrixLoad(NVVM::LdMatrixOp load) {
  auto row = LLVM::LoadOp::create(
      builder, VectorType::get(4, builder.getI32Type()), load.getPtr());
  SmallVector<Value> operands = {getInteger(-1)};
  for (int64_t word : llvm::seq(4))
    operands.push_back(
        LLVM::ExtractElementOp::create(builder, row, getInteger(word)));
  rewriteCollective(load, MatrixLoad{load.getLayout() == NVVM::MMALayout::col},
                    operands);
  builder.setInsertionPoint(row);
  rewriteAccess(row, describeChunk(AccessKind::Read));
}

void Instrumenter::rewriteCopy(NVVM::CpAsyncOp copy) {
  SmallVector<Value> arguments = {
      addSite({copy.getLoc(), describeChunk(AccessKind::Read)})};
  addSite({copy.getLoc(), describeChunk(AccessKind::Write)});
  for (Value pointer : {Value(copy.getDst()), Value(copy.getSrc())})
    arguments.push_back(
        LLVM::PtrToIntOp::create(builder, builder.getI64Type(), pointer));
  call(copyHook, Type(), arguments);
  replace(copy);
}

static std::optional<MatrixProduct> describeProduct(Operation *op) {
  using NVVM::MMATypes;
  auto mma = dyn_cast<NVVM::MmaOp>(op);
  if (!mma || mma.getOperandA().size() != 4 || mma.getOperandB().size() != 2 ||
      mma.getOperandC().size() != 4 ||
      mma.getLayoutA() != NVVM::MMALayout::row ||
      mma.getLayoutB() != NVVM::MMALayout::col ||
      mma.getIntOverflowBehavior() == NVVM::MMAIntOverflow::satfinite)
    return std::nullopt;
  MatrixProduct product = {
      {mma.getMultiplicandAPtxType().value_or(MMATypes::f16),
       mma.getMultiplicandBPtxType().value_or(MMATypes::f16)}};
  if (!llvm::is_contained(
          {MMATypes::f16, MMATypes::bf16, MMATypes::s8, MMATypes::u8},
          product.types[0]))
    return std::nullopt;
  return product;
}

void Instrumenter::assume(Value condition) {
  call(assumeHook, Type(),
       {addSite({builder.getLoc()}),
        LLVM::ZExtOp::create(builder, builder.getI32Type(), condition)});
}

void Instrumenter::assumeAligned(Value pointer, Value alignment) {
  Value bits = LLVM::PtrToIntOp::create(builder, alignment.getType(), pointer);
  assume(LLVM::ICmpOp::create(
      builder, LLVM::ICmpPredicate::eq,
      LLVM::URemOp::create(builder, bits, alignment),
      LLVM::ConstantOp::create(builder, alignment.getType(), 0)));
}

/// LLVM would merge accesses into vectors on the strength of an assumption.
void Instrumenter::rewriteAssume(LLVM::AssumeOp op) {
  assume(op.getCond());
  for (auto [index, operands] : llvm::enumerate(op.getOpBundleOperands()))
    if (cast<StringAttr>((*op.getOpBundleTags())[index]) == "align" &&
        operands.size() == 2)
      assumeAligned(operands[0], operands[1]);
  replace(op);
}

void Instrumenter::replaceByAddress(Operation *op, const Variable &variable) {
  Value bits = getInteger(static_cast<int64_t>(variable.address.bits), 64);
  replace(op,
          LLVM::IntToPtrOp::create(builder, op->getResult(0).getType(), bits)
              ->getResults());
}

LogicalResult Instrumenter::rewriteAlloca(LLVM::AllocaOp alloca) {
  APInt count;
  if (!matchPattern(alloca.getArraySize(), m_ConstantInt(&count)))
    return emitError(alloca.getLoc(),
                     "cannot simulate local memory of a dynamic size");
  uint64_t elementBytes = layout.getTypeSize(alloca.getElemType());
  uint64_t alignment = alloca.getAlignment().value_or(
      layout.getTypePreferredAlignment(alloca.getElemType()));
  program.variables.push_back(
      {Address::ofObject(Space::Local, program.variables.size(), alignment),
       count.getZExtValue() * elementBytes,
       {}});
  replaceByAddress(alloca, program.variables.back());
  return success();
}

/// Whatever is left must not depend on the device, nor follow its pointers.
LogicalResult Instrumenter::checkRunsAnywhere(Operation *op) {
  if (auto call = dyn_cast<LLVM::CallOp>(op); call && call.getCallee()) {
    auto callee = module.lookupSymbol<LLVM::LLVMFuncOp>(*call.getCallee());
    if (callee && !callee.isExternal())
      return success();
    return emitError(op->getLoc(), "cannot simulate a call of '")
           << *call.getCallee() << "', which the kernels do not define";
  }
  if (!isa<LLVM::LLVMDialect>(op->getDialect()) ||
      isa<LLVM::InlineAsmOp, LLVM::CallIntrinsicOp>(op) ||
      !(isMemoryEffectFree(op) || op->hasTrait<OpTrait::IsTerminator>()))
    return emitError(op->getLoc(), "cannot simulate '") << op->getName() << "'";
  // No two processors make the same use of these, so none is made.
  if (auto arithmetic = dyn_cast<LLVM::FastmathFlagsInterface>(op))
    op->setAttr(
        arithmetic.getFastmathAttrName(),
        builder.getAttr<LLVM::FastmathFlagsAttr>(LLVM::FastmathFlags::none));
  return success();
}

static std::optional<Register> getRegister(Operation *op) {
  using namespace NVVM;
  // In the order of `Register`.
  const bool matches[] = {
      isa<ThreadIdXOp>(op), isa<ThreadIdYOp>(op), isa<ThreadIdZOp>(op),
      isa<BlockDimXOp>(op), isa<BlockDimYOp>(op), isa<BlockDimZOp>(op),
      isa<BlockIdXOp>(op),  isa<BlockIdYOp>(op),  isa<BlockIdZOp>(op),
      isa<GridDimXOp>(op),  isa<GridDimYOp>(op),  isa<GridDimZOp>(op)};
  const bool *match = llvm::find(matches, true);
  if (match == std::end(matches))
    return std::nullopt;
  return static_cast<Register>(match - matches);
}

LogicalResult Instrumenter::rewrite(Operation *op) {
  builder.setInsertionPoint(op);
  builder.setLoc(op->getLoc());
  auto global = dyn_cast<LLVM::AddressOfOp>(op);
  if (std::optional<Access> access = describeAccess(op))
    rewriteAccess(op, *access);
  else if (std::optional<Register> which = getRegister(op))
    replace(op, read(*which));
  else if (global && globals.contains(global.getGlobalName()))
    replaceByAddress(op, program.variables[globals.at(global.getGlobalName())]);
  else if (auto alloca = dyn_cast<LLVM::AllocaOp>(op))
    return rewriteAlloca(alloca);
  else if (auto shuffle = dyn_cast<NVVM::ShflOp>(op))
    rewriteCollective(op, shuffle.getKind(), op->getOperands());
  else if (std::optional<MatrixProduct> product = describeProduct(op)) {
    SmallVector<Value> operands = {getInteger(-1)};
    llvm::append_range(operands, op->getOperands());
    rewriteCollective(op, *product, operands);
  } else if (auto load = dyn_cast<NVVM::LdMatrixOp>(op);
             load && load.getNum() == 4 &&
             load.getEltType() == NVVM::LdStMatrixEltType::B16)
    rewriteMatrixLoad(load);
  else if (auto copy = dyn_cast<NVVM::CpAsyncOp>(op);
           copy && copy.getSize() == 16 && !copy.getCpSize())
    rewriteCopy(copy);
  else if (isa<NVVM::CpAsyncCommitGroupOp>(op)) {
    call(commitHook, Type(), {});
    replace(op);
  } else if (auto land = dyn_cast<NVVM::CpAsyncWaitGroupOp>(op)) {
    call(landHook, Type(), getInteger(land.getN()));
    replace(op);
  } else if (auto assumption = dyn_cast<LLVM::AssumeOp>(op))
    rewriteAssume(assumption);
  else if (isa<NVVM::Barrier0Op, NVVM::BarrierOp>(op) &&
           op->getNumOperands() == 0) {
    wait({op->getLoc()});
    replace(op);
  } else
    return checkRunsAnywhere(op);
  return success();
}

LogicalResult Instrumenter::run() {
  SmallVector<Operation *> ops(
      llvm::make_pointer_range(function.getBody().getOps()));
  builder.setInsertionPointToStart(&function.front());
  for (BlockArgument argument : function.getArguments())
    if (auto alignment = function.getArgAttrOfType<IntegerAttr>(
            argument.getArgNumber(), LLVM::LLVMDialect::getAlignAttrName()))
      assumeAligned(argument, getInteger(alignment.getInt(), 64));
  for (Operation *op : ops)
    if (failed(rewrite(op)))
      return failure();
  return success();
}

LogicalResult weft::sim::instrument(LLVM::LLVMFuncOp function, Program &program,
                                    const llvm::StringMap<size_t> &globals,
                                    SmallVectorImpl<LLVM::ConstantOp> &waits) {
  return Instrumenter(function, program, globals, waits).run();
}
