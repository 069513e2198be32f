//===- CallRuntime.cpp - Lower device ops to the runtime ------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Runtime/Gpu.h declares the callees. The rest of each function is not yet
// in the LLVM dialect, so casts join the two until it is.
//
//===----------------------------------------------------------------------===//

#include "Conversion/ToNVVM/Passes.h"

#include "Dialect/Offload/OffloadOps.h"
#include "Runtime/Gpu.h"
#include "Transforms/EntryABI.h"
#include "Transforms/Utils/Buffers.h"
#include "Transforms/Utils/Externals.h"
#include "Transforms/Utils/GpuLoops.h"
#include "mlir/Conversion/LLVMCommon/MemRefBuilder.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::weft {
#define GEN_PASS_DEF_CALLRUNTIMEPASS
#include "Conversion/ToNVVM/Passes.h.inc"
} // namespace mlir::weft

using namespace mlir;
using namespace mlir::weft;

static int64_t countSharedBytes(Operation *kernel,
                                SymbolTableCollection &symbols) {
  DenseSet<Operation *> seen;
  int64_t bytes = 0;
  kernel->walk([&](LLVM::AddressOfOp address) {
    LLVM::GlobalOp global = address.getGlobal(symbols);
    if (global && seen.insert(global).second &&
        global.getAddrSpace() == NVVM::NVVMMemorySpace::Shared)
      bytes += int64_t(DataLayout().getTypeSize(global.getType()));
  });
  return bytes;
}

namespace {
class RuntimeCaller {
public:
  explicit RuntimeCaller(ModuleOp module)
      : module(module), b(module.getLoc(), module.getContext()),
        converter(module.getContext()),
        pointer(b.getType<LLVM::LLVMPointerType>()) {}

  LogicalResult lower(func::FuncOp function);

private:
  Value getWord(int64_t value) {
    return LLVM::ConstantOp::create(b, b.getI64Type(), value);
  }
  Value convert(Value value, Type type) {
    return castUntilConverted(b, value, type);
  }
  Value toLLVM(Value value) {
    return convert(value, converter.convertType(value.getType()));
  }
  Value toWord(Value value);
  Value spill(Value value);
  Value call(StringRef name, Type result, ValueRange arguments);
  Value callOn(StringRef name, Type result, MemRefType type,
               SmallVector<Value> descriptors, ValueRange more = {});
  Value redirect(StringRef name, Value descriptor, Value result,
                 ValueRange more = {});
  Value isTrue(Value flag);

  LLVM::GlobalOp addGlobal(StringRef name, Type type, bool isConstant,
                           Attribute value = {});
  Value getRecord(Attribute key, function_ref<LLVM::GlobalOp()> create);
  LLVM::GlobalOp describeKernel(gpu::LaunchFuncOp launch);

  Value lower(gpu::AllocOp alloc);
  Value lower(gpu::MemcpyOp copy);
  Value lower(gpu::LaunchFuncOp launch);
  Value lower(offload::ConstantOp constant);
  Value lower(Operation *op);

  ModuleOp module;
  SymbolTableCollection symbols;
  ImplicitLocOpBuilder b;
  LLVMTypeConverter converter;
  Type pointer;
  /// The runtime's records of the module, of kernels and of constants.
  DenseMap<Attribute, LLVM::GlobalOp> records;
  Value parameterWords;
  bool hasFailed = false;
};
} // namespace

//===----------------------------------------------------------------------===//
// Calls
//===----------------------------------------------------------------------===//

/// Returns the address of a copy of `value` on the stack.
Value RuntimeCaller::spill(Value value) {
  Value slot = createStackSlot(b, value.getType());
  LLVM::StoreOp::create(b, value, slot);
  return slot;
}

/// `result` is null if there is none.
Value RuntimeCaller::call(StringRef name, Type result, ValueRange arguments) {
  auto type = LLVM::LLVMFunctionType::get(
      result ? result : b.getType<LLVM::LLVMVoidType>(),
      llvm::to_vector(arguments.getTypes()));
  hasFailed |= !declareExternal(symbols.getSymbolTable(module), name, type);
  return LLVM::CallOp::create(b, type, name, arguments).getResult();
}

/// Calls a function that takes descriptors, their rank and element size, and
/// then `more`.
Value RuntimeCaller::callOn(StringRef name, Type result, MemRefType type,
                            SmallVector<Value> descriptors, ValueRange more) {
  descriptors.push_back(getWord(type.getRank()));
  descriptors.push_back(getWord(getElementBytes(type.getElementType())));
  llvm::append_range(descriptors, more);
  return call(name, result, descriptors);
}

/// Calls a function that turns `descriptor` into that of `result`.
Value RuntimeCaller::redirect(StringRef name, Value descriptor, Value result,
                              ValueRange more) {
  auto type = cast<MemRefType>(result.getType());
  Value slot = spill(descriptor);
  callOn(name, nullptr, type, {slot}, more);
  return convert(LLVM::LoadOp::create(b, converter.convertType(type), slot),
                 type);
}

Value RuntimeCaller::isTrue(Value flag) {
  return LLVM::ICmpOp::create(b, LLVM::ICmpPredicate::ne, flag,
                              LLVM::ZeroOp::create(b, flag.getType()));
}

//===----------------------------------------------------------------------===//
// Records
//===----------------------------------------------------------------------===//

LLVM::GlobalOp RuntimeCaller::addGlobal(StringRef name, Type type,
                                        bool isConstant, Attribute value) {
  OpBuilder detached(b.getContext());
  auto global = LLVM::GlobalOp::create(detached, b.getLoc(), type, isConstant,
                                       LLVM::Linkage::Private, name, value);
  symbols.getSymbolTable(module).insert(global);
  return global;
}

Value RuntimeCaller::getRecord(Attribute key,
                               function_ref<LLVM::GlobalOp()> create) {
  LLVM::GlobalOp &record = records[key];
  if (!record)
    record = create();
  return LLVM::AddressOfOp::create(b, record);
}

/// Defines a `WeftGpuKernel`.
LLVM::GlobalOp RuntimeCaller::describeKernel(gpu::LaunchFuncOp launch) {
  std::string name = launch.getKernelName().str() + '\0';
  LLVM::GlobalOp text = addGlobal(
      "weft.gpu.name", LLVM::LLVMArrayType::get(b.getI8Type(), name.size()),
      /*isConstant=*/true, b.getStringAttr(name));
  auto type = LLVM::LLVMStructType::getLiteral(
      b.getContext(), {pointer, b.getI64Type(), b.getI64Type()});
  LLVM::GlobalOp record =
      addGlobal("weft.gpu.kernel", type, /*isConstant=*/false);

  OpBuilder::InsertionGuard guard(b);
  b.createBlock(&record.getInitializerRegion());
  Operation *kernel = symbols.lookupSymbolIn(module, launch.getKernel());
  Value fields = LLVM::ZeroOp::create(b, type);
  fields = LLVM::InsertValueOp::create(
      b, fields, LLVM::AddressOfOp::create(b, text), ArrayRef<int64_t>{0});
  fields = LLVM::InsertValueOp::create(
      b, fields, getWord(kernel ? countSharedBytes(kernel, symbols) : 0),
      ArrayRef<int64_t>{1});
  LLVM::ReturnOp::create(b, fields);
  return record;
}

//===----------------------------------------------------------------------===//
// Ops
//===----------------------------------------------------------------------===//

Value RuntimeCaller::lower(gpu::AllocOp alloc) {
  auto descriptor = MemRefDescriptor::poison(
      b, b.getLoc(), converter.convertType(alloc.getType()));
  auto dynamic = alloc.getDynamicSizes().begin();
  for (auto [dim, size] : llvm::enumerate(alloc.getType().getShape()))
    descriptor.setSize(b, b.getLoc(), dim,
                       ShapedType::isDynamic(size) ? toLLVM(*dynamic++)
                                                   : getWord(size));
  return redirect("weftGpuAllocate", descriptor, alloc.getMemref());
}

Value RuntimeCaller::lower(gpu::MemcpyOp copy) {
  int64_t flags = 0;
  if (offload::isOnDevice(copy.getSrc()))
    flags |= WeftGpuFromDevice;
  if (offload::isOnDevice(copy.getDst()))
    flags |= WeftGpuToDevice;
  if (!flags) {
    emitError(copy.getLoc(), "neither side of this copy is in memory space 1");
    hasFailed = true;
  }
  if (offload::OffloadDialect::UncountedAttrHelper(b.getContext())
          .isAttrPresent(copy))
    flags |= WeftGpuUncounted;
  return callOn("weftGpuCopy", nullptr, copy.getDst().getType(),
                {spill(toLLVM(copy.getDst())), spill(toLLVM(copy.getSrc()))},
                getWord(flags));
}

/// The bits of a scalar, with zeros above them.
Value RuntimeCaller::toWord(Value value) {
  Type type = value.getType(), word = b.getI64Type();
  if (type == pointer)
    return LLVM::PtrToIntOp::create(b, word, value);
  Value bits = b.createOrFold<LLVM::BitcastOp>(
      b.getIntegerType(type.getIntOrFloatBitWidth()), value);
  return bits.getType() == word ? bits : LLVM::ZExtOp::create(b, word, bits);
}

Value RuntimeCaller::lower(gpu::LaunchFuncOp launch) {
  SmallVector<Value> parameters = converter.promoteOperands(
      b.getLoc(), launch.getKernelOperands(),
      ValueRange(
          llvm::map_to_vector(launch.getKernelOperands(),
                              [&](Value operand) { return toLLVM(operand); })),
      b);
  // All launches of a function share the room.
  if (!parameterWords)
    parameterWords = createStackSlot(
        b, LLVM::LLVMArrayType::get(b.getI64Type(), maxParameterBytes / 8));
  for (auto [position, parameter] : llvm::enumerate(parameters))
    LLVM::StoreOp::create(b, toWord(parameter),
                          LLVM::GEPOp::create(b, pointer, b.getI64Type(),
                                              parameterWords,
                                              LLVM::GEPArg(int32_t(position))));

  SmallVector<Value> arguments = {
      getRecord(launch.getKernel(), [&] { return describeKernel(launch); })};
  for (gpu::KernelDim3 sizes :
       {launch.getGridSizeOperandValues(), launch.getBlockSizeOperandValues()})
    for (Value size : {sizes.x, sizes.y, sizes.z})
      arguments.push_back(toLLVM(size));
  arguments.append({parameterWords, getWord(int64_t(parameters.size()))});
  return call("weftGpuLaunch", nullptr, arguments);
}

Value RuntimeCaller::lower(offload::ConstantOp constant) {
  auto global = constant.getHost().getDefiningOp<memref::GetGlobalOp>();
  // All entries share a global.
  Attribute key = global ? Attribute(global.getNameAttr())
                         : DistinctAttr::create(b.getUnitAttr());
  Value record = getRecord(key, [&] {
    return addGlobal("weft.gpu.constant", b.getI64Type(), /*isConstant=*/false,
                     b.getI64IntegerAttr(0));
  });
  return redirect("weftGpuUseConstant", toLLVM(constant.getHost()), constant,
                  record);
}

/// Returns what replaces the op's result, if it has one.
Value RuntimeCaller::lower(Operation *op) {
  auto callOnOperand = [&](StringRef name, Type result) {
    Value memref = op->getOperand(0);
    return callOn(name, result, cast<MemRefType>(memref.getType()),
                  {spill(toLLVM(memref))});
  };
  return TypeSwitch<Operation *, Value>(op)
      .Case<gpu::AllocOp, gpu::MemcpyOp, gpu::LaunchFuncOp,
            offload::ConstantOp>([&](auto typed) { return lower(typed); })
      .Case(
          [&](gpu::DeallocOp) { return callOnOperand("weftGpuFree", nullptr); })
      .Case([&](offload::MirrorOp mirror) {
        return redirect("weftGpuMirror", toLLVM(mirror.getHost()), mirror);
      })
      .Case([&](offload::IsOnHostOp) {
        return isTrue(callOnOperand("weftGpuIsOnHost", b.getI32Type()));
      })
      .Case([&](offload::UseOp use) {
        return redirect("weftGpuUseVariable", toLLVM(use.getHost()), use);
      })
      .Case([&](offload::FetchOp) {
        return callOnOperand("weftGpuFetchVariable", nullptr);
      })
      .Case([&](offload::CommitOp commit) {
        Value value = commit.getDevice() ? spill(toLLVM(commit.getDevice()))
                                         : LLVM::ZeroOp::create(b, pointer);
        return callOn("weftGpuCommitVariable", nullptr,
                      commit.getHost().getType(),
                      {spill(toLLVM(commit.getHost())), value});
      })
      .Case([&](offload::WaitOp) {
        return isTrue(call("weftGpuWait", b.getI32Type(), {}));
      });
}

static bool needsRuntime(Operation *op) {
  return isa<gpu::AllocOp, gpu::DeallocOp, gpu::LaunchFuncOp, gpu::MemcpyOp>(
             op) ||
         isa_and_present<offload::OffloadDialect>(op->getDialect());
}

LogicalResult RuntimeCaller::lower(func::FuncOp function) {
  parameterWords = nullptr;
  SmallVector<Operation *> ops;
  function.walk([&](Operation *op) {
    if (needsRuntime(op))
      ops.push_back(op);
  });
  if (ops.empty())
    return success();
  if (!llvm::equal(function.getResultTypes(), ArrayRef<Type>(b.getI32Type())))
    return emitError(function.getLoc(),
                     "a function that uses the GPU must return an i32 status");

  for (Operation *op : ops) {
    if (auto async = dyn_cast<gpu::AsyncOpInterface>(op);
        async &&
        (async.getAsyncToken() || !async.getAsyncDependencies().empty()))
      return emitError(op->getLoc(), "asynchronous ops are not supported");
    b.setInsertionPoint(op);
    b.setLoc(op->getLoc());
    Value result = lower(op);
    if (hasFailed)
      return failure();
    op->replaceAllUsesWith(result ? ValueRange(result) : ValueRange());
    op->erase();
  }

  b.setInsertionPointToStart(&function.front());
  b.setLoc(function.getLoc());
  call("weftGpuBegin", nullptr,
       getRecord(b.getStringAttr(runtimeModuleName), [&] {
         LLVM::GlobalOp global =
             addGlobal(runtimeModuleName, b.getI8Type(), /*isConstant=*/false);
         global.setLinkage(LLVM::Linkage::External);
         return global;
       }));
  for (auto exit : function.getOps<func::ReturnOp>()) {
    b.setInsertionPoint(exit);
    exit->setOperand(0, call("weftGpuEnd", b.getI32Type(), exit.getOperands()));
  }
  return failure(hasFailed);
}

namespace {
struct CallRuntimePass final
    : weft::impl::CallRuntimePassBase<CallRuntimePass> {
  void runOnOperation() override {
    RuntimeCaller caller(getOperation());
    for (auto function : getOperation().getOps<func::FuncOp>())
      if (failed(caller.lower(function)))
        return signalPassFailure();
  }
};
} // namespace
