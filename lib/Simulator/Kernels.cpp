//===- Kernels.cpp - Compile kernels for the simulator --------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Simulator/Simulator.h"

#include "Conversion/ToLLVM/Passes.h"
#include "Driver.h"
#include "Launch.h"
#include "Rewrite.h"
#include "mlir/Pass/PassManager.h"

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::sim;

static FailureOr<Variable> describeGlobal(LLVM::GlobalOp global,
                                          size_t position) {
  DataLayout layout = DataLayout::closest(global);
  uint64_t bytes = layout.getTypeSize(global.getType());
  uint64_t alignment = global.getAlignment().value_or(
      layout.getTypePreferredAlignment(global.getType()));
  if (global.getAddrSpace() ==
      llvm::to_underlying(NVVM::NVVMMemorySpace::Shared))
    return Variable{
        Address::ofObject(Space::Shared, position, alignment), bytes, {}};
  auto elements =
      dyn_cast_if_present<DenseIntOrFPElementsAttr>(global.getValueOrNull());
  if (!global.getConstant() || !elements ||
      elements.getElementType().isInteger(1))
    return emitError(global.getLoc(), "cannot simulate the global '")
           << global.getSymName()
           << "', which is neither shared nor a constant array of numbers";
  // A splat holds one element.
  std::vector<char> contents;
  while (contents.size() < bytes)
    llvm::append_range(contents, elements.getRawData());
  return Variable{Address::ofObject(Space::Constant, position, alignment),
                  bytes, std::move(contents)};
}

/// All but what instrumenting it will tell.
static Kernel describeKernel(LLVM::LLVMFuncOp function, const Program &program,
                             const llvm::StringMap<size_t> &globals) {
  Kernel kernel = {function.getName().str(), function.getLoc()};
  DataLayout layout = DataLayout::closest(function);
  for (Type type : function.getArgumentTypes())
    kernel.parameterBytes =
        llvm::alignTo(kernel.parameterBytes,
                      layout.getTypePreferredAlignment(type)) +
        kernel.parameterSizes.emplace_back(layout.getTypeSize(type));

  SetVector<StringRef> names;
  function.walk(
      [&](LLVM::AddressOfOp op) { names.insert(op.getGlobalName()); });
  for (StringRef name : names) {
    auto position = globals.find(name);
    if (position == globals.end())
      continue;
    const Variable &variable = program.variables[position->second];
    if (variable.address.getSpace() == Space::Shared)
      kernel.sharedBytes =
          llvm::alignTo(kernel.sharedBytes, variable.address.getAlignment()) +
          variable.bytes;
  }

  for (StringRef name : {NVVM::NVVMDialect::getMaxntidAttrName(),
                         NVVM::NVVMDialect::getReqntidAttrName()})
    if (auto extents = function->getAttrOfType<DenseI32ArrayAttr>(name))
      kernel.maxThreads = llvm::product_of(extents.asArrayRef(), uint64_t{1});
  return kernel;
}

/// Leaves code for the host, in which the kernels keep their names.
static LogicalResult rewriteForHost(ModuleOp module, Program &program) {
  llvm::StringMap<size_t> globals;
  for (auto global :
       llvm::make_early_inc_range(module.getOps<LLVM::GlobalOp>())) {
    FailureOr<Variable> variable =
        describeGlobal(global, program.variables.size());
    if (failed(variable))
      return failure();
    globals[global.getSymName()] = program.variables.size();
    program.variables.push_back(std::move(*variable));
    global.erase();
  }

  for (auto function : llvm::to_vector(module.getOps<LLVM::LLVMFuncOp>())) {
    if (function.isExternal())
      continue;
    Kernel kernel = describeKernel(function, program, globals);
    size_t firstLocal = program.variables.size();
    SmallVector<LLVM::ConstantOp> waits;
    if (failed(instrument(function, program, globals, waits)))
      return failure();
    if (!function->hasAttr(NVVM::NVVMDialect::getKernelFuncAttrName())) {
      if (waits.empty())
        continue;
      return emitError(waits.front().getLoc(),
                       "cannot simulate a barrier or a shuffle outside the "
                       "kernel's own function");
    }
    for (const Variable &local :
         ArrayRef(program.variables).drop_front(firstLocal))
      kernel.localBytes += local.bytes;
    function->setDiscardableAttrs(ArrayRef<NamedAttribute>());
    kernel.frameBytes = makeResumable(function, waits);
    program.kernels.push_back(std::move(kernel));
  }
  if (program.sites.size() > Accessor::maxSites ||
      program.variables.size() > Address::maxObjects)
    return emitError(module.getLoc(), "the kernels are too large to simulate");

  PassManager passes(module.getContext());
  passes.addPass(createMoveBfloatsAsBitsPass());
  return passes.run(module);
}

std::unique_ptr<Kernels> Kernels::compile(gpu::GPUModuleOp module,
                                          uint64_t seed) {
  OwningOpRef<ModuleOp> host = ModuleOp::create(module.getLoc());
  for (Operation &op : *module.getBody())
    host->push_back(op.clone());
  auto program = std::make_unique<Program>();
  program->seed = seed;
  if (failed(rewriteForHost(*host, *program)))
    return nullptr;

  // The hooks take most of the time, however good the code between them is.
  auto names = llvm::map_to_vector(
      program->kernels, [](const Kernel &kernel) { return kernel.name; });
  CodeGenOptions options;
  options.optLevel = OptLevel::O0;
  options.useCache = false;
  program->code =
      Executable::compile(*host, names, options, Launch::getHooks());
  if (!program->code)
    return nullptr;
  for (auto [position, kernel] : llvm::enumerate(program->kernels))
    kernel.resume = program->code->getExport(position);
  return std::unique_ptr<Kernels>(new Kernels(std::move(program)));
}

Kernels::Kernels(std::unique_ptr<Program> program)
    : program(std::move(program)), image(addImage(*this->program)) {}

Kernels::~Kernels() { removeImage(image); }
