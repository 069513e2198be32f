//===- GenerateHost.cpp - Programs as another compiler has them -----------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A network in linalg gets ops that Weft does not take, destinations and a
// loop. Half are then bufferized, and run on views that may overlap.
//
//===----------------------------------------------------------------------===//

#include "Host.h"

#include "Printer.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Parser/Parser.h"

namespace mlir::weft::fuzz {

namespace {
class HostGenerator {
public:
  HostGenerator(Random &random, HostProgram &program)
      : random(random), program(program),
        function(*program.module->getOps<func::FuncOp>().begin()),
        element(getElementTypeOrSelf(function.getResultTypes().front())),
        b(function.getLoc(), function) {}

  LogicalResult run();

private:
  Value addArgument(Type type);
  void varyDestination(linalg::LinalgOp op);
  void wrapInLoop(linalg::LinalgOp op);
  void varyTensors();
  void varyBuffers();
  Value addView(ArrayRef<int64_t> shape, bool isDense, bool mayOverlap);
  void addMain();

  Random &random;
  HostProgram &program;
  func::FuncOp function;
  Type element;
  ImplicitLocOpBuilder b;
  Value arena;
};
} // namespace

/// No program's views fill this.
constexpr int64_t arenaSize = 1 << 22;

Value HostGenerator::addArgument(Type type) {
  std::ignore = function.insertArgument(function.getNumArguments(), type, {},
                                        function.getLoc());
  return function.getArguments().back();
}

void HostGenerator::varyDestination(linalg::LinalgOp op) {
  OpOperand *output = op.getDpsInitOperand(0);
  Type type = output->get().getType();
  auto twins = llvm::filter_to_vector(
      op.getDpsInputs(), [&](Value input) { return input.getType() == type; });
  if (!twins.empty() && random.percent(50))
    output->set(twins[random.below(twins.size())]);
  else if (getElementTypeOrSelf(type) == element)
    output->set(addArgument(type));
}

/// Runs `op` twice on its own result, beside an op that Weft does not take.
void HostGenerator::wrapInLoop(linalg::LinalgOp op) {
  b.setInsertionPoint(op);
  auto get = [&](int64_t value) -> Value {
    return arith::ConstantIndexOp::create(b, value);
  };
  Value counter =
      memref::AllocaOp::create(b, MemRefType::get({}, b.getIndexType()));
  auto loop = scf::ForOp::create(b, get(0), get(2), get(1), op.getDpsInits());
  op->replaceAllUsesWith(loop);
  op->moveBefore(loop.getBody(), loop.getBody()->end());
  op.getDpsInitOperand(0)->set(loop.getRegionIterArg(0));
  b.setInsertionPointAfter(op);
  memref::StoreOp::create(b, loop.getInductionVar(), counter, ValueRange());
  scf::YieldOp::create(b, op->getResults());
}

void HostGenerator::varyTensors() {
  unsigned breaks = random.oneOf({0, 10, 30}),
           destinations = random.oneOf({0, 30, 80});
  bool hasLoop = false;
  for (Operation &op : llvm::make_early_inc_range(function.front())) {
    if (op.getNumResults() != 1 || !isa<TensorType>(op.getResult(0).getType()))
      continue;
    Value result = op.getResult(0);
    if (random.percent(breaks)) {
      b.setInsertionPointAfter(&op);
      auto copy = bufferization::AllocTensorOp::create(
          b, cast<RankedTensorType>(result.getType()), ValueRange(), result);
      result.replaceUsesWithIf(copy, [&](OpOperand &use) {
        return use.getOwner() != copy && random.percent(70);
      });
    }
    auto structured = dyn_cast<linalg::LinalgOp>(op);
    if (structured && random.percent(destinations))
      varyDestination(structured);
    if (structured && random.percent(breaks) && !std::exchange(hasLoop, true))
      wrapInLoop(structured);
  }
  // A divisor that shares its buffer can become 0.
  function.walk([&](arith::RemSIOp op) {
    b.setInsertionPoint(op);
    Value one = arith::ConstantOp::create(b, b.getOneAttr(op.getType()));
    op.setOperand(1, arith::MaxSIOp::create(b, op.getRhs(), one));
  });
  // Overlap can give any number. Upstream does not define what a large one
  // converts to, and it would take the branch that is out of bounds.
  function.walk([&](Operation *op) {
    if (!isa<arith::FPToSIOp, arith::CmpFOp>(op))
      return;
    b.setInsertionPoint(op);
    Value input = op->getOperand(0);
    auto get = [&](double bound) -> Value {
      TypedAttr value = b.getFloatAttr(element, bound);
      if (auto tensor = dyn_cast<ShapedType>(input.getType()))
        value = DenseElementsAttr::get(tensor, value);
      return arith::ConstantOp::create(b, value);
    };
    Value clamped = arith::MaxNumFOp::create(b, input, get(-1e8));
    op->setOperand(0, arith::MinNumFOp::create(b, clamped, get(1e8)));
  });
}

/// Makes some temporaries arguments, and lets others share one buffer.
void HostGenerator::varyBuffers() {
  unsigned share = random.oneOf({0, 20, 60});
  DenseMap<Type, Value> earlier;
  for (auto alloc :
       llvm::make_early_inc_range(function.getOps<memref::AllocOp>())) {
    Value &last = earlier[alloc.getType()];
    Value buffer = alloc;
    if (alloc.getType().getElementType() == element && random.percent(share))
      buffer = addArgument(alloc.getType());
    else if (last && program.overlaps && random.percent(30))
      buffer = last;
    if (buffer != alloc) {
      alloc.replaceAllUsesWith(buffer);
      alloc.erase();
    }
    last = buffer;
  }
}

Value HostGenerator::addView(ArrayRef<int64_t> shape, bool isDense,
                             bool mayOverlap) {
  auto order = llvm::to_vector(llvm::reverse(llvm::seq(shape.size())));
  if (!isDense && random.percent(10))
    random.shuffle(order);
  SmallVector<int64_t> strides(shape.size());
  int64_t length = !isDense && random.percent(10) ? 2 : 1;
  for (size_t dim : order) {
    strides[dim] = mayOverlap && !isDense && random.percent(5) ? 1 : length;
    length = length * shape[dim] + (isDense ? 0 : random.oneOf({0, 0, 3}));
  }
  int64_t offset = program.size;
  if (mayOverlap && random.percent(40))
    offset = random.percent(30) ? 0 : random.between(0, program.size);
  program.size = std::max(program.size, offset + length);
  if (isDense) {
    int64_t bytes = element.getIntOrFloatBitWidth() / 8;
    return memref::ViewOp::create(
        b, MemRefType::get(shape, element),
        arena.getParentBlock()->getArgument(1),
        arith::ConstantIndexOp::create(b, offset * bytes), ValueRange());
  }
  return memref::ReinterpretCastOp::create(
      b,
      MemRefType::get(shape, element,
                      StridedLayoutAttr::get(b.getContext(), offset, strides)),
      arena, offset, shape, strides);
}

/// It takes the arena twice: as elements, and as bytes.
void HostGenerator::addMain() {
  b.setInsertionPointAfter(function);
  auto main = func::FuncOp::create(
      b, "main",
      b.getFunctionType({MemRefType::get(arenaSize, element),
                         MemRefType::get(ShapedType::kDynamic, b.getI8Type())},
                        b.getI32Type()));
  main->setAttr("llvm.emit_c_interface", b.getUnitAttr());
  b.setInsertionPointToEnd(main.addEntryBlock());
  arena = main.getArgument(0);
  SmallVector<Value> operands;
  for (Type type : function.getArgumentTypes()) {
    auto memref = dyn_cast<MemRefType>(type);
    Value view =
        addView(cast<ShapedType>(type).getShape(),
                memref && memref.getLayout().isIdentity(), program.overlaps);
    operands.push_back(memref ? b.createOrFold<memref::CastOp>(type, view)
                              : bufferization::ToTensorOp::create(
                                    b, type, view, /*restrict=*/true,
                                    /*writable=*/true));
  }
  // Bufferization may or may not write over an argument.
  program.firstDefined = program.isOnMemRefs ? 0 : program.size;
  for (Value result :
       func::CallOp::create(b, function, operands).getResults()) {
    Value view = addView(cast<ShapedType>(result.getType()).getShape(),
                         /*isDense=*/false, /*mayOverlap=*/false);
    if (program.isOnMemRefs)
      linalg::CopyOp::create(b, result, view);
    else
      bufferization::MaterializeInDestinationOp::create(
          b, TypeRange(), result, view,
          /*restrict=*/true, /*writable=*/true);
  }
  func::ReturnOp::create(b, arith::ConstantIntOp::create(b, 0, 32).getResult());
}

LogicalResult HostGenerator::run() {
  ModuleOp module = *program.module;
  program.isOnMemRefs = random.percent(50);
  program.overlaps = program.isOnMemRefs && random.percent(70);
  if (random.percent(70) &&
      failed(runPasses(module, "convert-elementwise-to-linalg")))
    return failure();
  varyTensors();
  if (program.isOnMemRefs) {
    if (failed(bufferize(module, random.percent(70) ? "infer" : "identity")))
      return failure();
    varyBuffers();
  }
  addMain();
  return success(program.isOnMemRefs || random.percent(50) ||
                 succeeded(runPasses(module, "inline")));
}

HostProgram generateHostProgram(const Graph &graph, Random &random,
                                MLIRContext &context) {
  HostProgram program;
  program.module = parseSourceString<ModuleOp>(printGraph(graph), &context);
  if (program.module && failed(HostGenerator(random, program).run()))
    program.module = nullptr;
  return program;
}

} // namespace mlir::weft::fuzz
