//===- TransformOps.cpp - Weft's transform ops ----------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Pipelines/TransformOps.h"

#include "PartCompiler.h"

#include "Support/Diagnostics.h"
#include "mlir/IR/Verifier.h"

using namespace mlir;
using namespace mlir::weft;

using transform::WeftCompileOp;

static ParseResult
parseBindings(OpAsmParser &parser, const OpAsmParser::UnresolvedOperand &target,
              ArrayAttr &names, DenseI32ArrayAttr &sources, ArrayAttr &loops,
              SmallVectorImpl<OpAsmParser::UnresolvedOperand> &handles,
              SmallVectorImpl<Type> &types) {
  Builder &builder = parser.getBuilder();
  SmallVector<Attribute> allNames, allLoops;
  SmallVector<int32_t> positions;
  auto parseBinding = [&]() -> ParseResult {
    StringAttr name;
    ArrayAttr own = builder.getArrayAttr({});
    OpAsmParser::UnresolvedOperand handle;
    Type type;
    if (parser.parseSymbolName(name) ||
        (succeeded(parser.parseOptionalLParen()) &&
         (graph::parseLoopNames(parser, own) || parser.parseRParen())) ||
        parser.parseEqual() || parser.parseOperand(handle) ||
        parser.parseColonType(type))
      return failure();
    allNames.push_back(name);
    allLoops.push_back(own);
    bool isTarget =
        handle.name == target.name && handle.number == target.number;
    if (!isTarget) {
      handles.push_back(handle);
      types.push_back(type);
    }
    positions.push_back(isTarget ? 0 : int32_t(handles.size()));
    return success();
  };
  if (parser.parseCommaSeparatedList(AsmParser::Delimiter::OptionalSquare,
                                     parseBinding))
    return failure();
  names = builder.getArrayAttr(allNames);
  sources = builder.getDenseI32ArrayAttr(positions);
  loops = builder.getArrayAttr(allLoops);
  return success();
}

static void printBindings(OpAsmPrinter &printer, WeftCompileOp op, Value,
                          ArrayAttr names, DenseI32ArrayAttr, ArrayAttr loops,
                          ValueRange, TypeRange) {
  if (names.empty())
    return;
  printer << " [";
  llvm::interleaveComma(
      llvm::zip(names, loops, op.getNamedHandles()), printer,
      [&](auto binding) {
        auto [name, own, handle] = binding;
        printer.printSymbolName(cast<StringAttr>(name));
        if (!cast<ArrayAttr>(own).empty())
          graph::printLoopNameTuple(printer, op, cast<ArrayAttr>(own));
        printer << " = " << handle << " : " << handle.getType();
      });
  printer << "]";
}

#define GET_OP_CLASSES
#include "Pipelines/TransformOps.cpp.inc"

static bool isOfValues(Value handle) {
  return isa<transform::TransformValueHandleTypeInterface>(handle.getType());
}

static LogicalResult parseOptions(WeftCompileOp op, PipelineOptions &options) {
  std::string errors;
  llvm::raw_string_ostream stream(errors);
  if (failed(options.parseFromString(op.getOptions().value_or(""), stream)))
    return emitError(op.getLoc(), "these options cannot be read: ")
           << StringRef(errors).trim();
  return success();
}

LogicalResult WeftCompileOp::verify() {
  if (getNames().size() != getSources().size() ||
      getNames().size() != getLoops().size() ||
      llvm::any_of(getSources(), [&](int32_t source) {
        return unsigned(source) >= getNumOperands();
      }))
    return emitOpError("needs an operand and a list of loops for each name");
  DenseSet<Attribute> seen;
  for (auto [name, loops, handle] :
       llvm::zip(getNames().getAsRange<StringAttr>(),
                 getLoops().getAsRange<ArrayAttr>(), getNamedHandles())) {
    if (name.empty() || !seen.insert(name).second)
      return emitOpError("has an empty or a repeated name: ") << name;
    if (!loops.empty() && isOfValues(handle))
      return emitOpError("names loops of the value ") << name;
    if (failed(graph::verifyDistinctLoopNames(getLoc(), loops)))
      return failure();
  }
  for (Operation &op : getBodyRegion().getOps())
    if (!isa_and_present<schedule::ScheduleDialect>(op.getDialect()))
      return mlir::emitError(op.getLoc(), "a schedule cannot hold '")
             << op.getName() << "'";
  PipelineOptions options;
  return parseOptions(*this, options);
}

void WeftCompileOp::getEffects(
    SmallVectorImpl<MemoryEffects::EffectInstance> &effects) {
  transform::consumesHandle(getTargetMutable(), effects);
  transform::onlyReadsHandle(getHandlesMutable(), effects);
  transform::producesHandle(getOperation()->getOpResults(), effects);
  transform::modifiesPayload(effects);
}

/// The named ops are among those of the target.
bool WeftCompileOp::allowsRepeatedHandleOperands() { return true; }

namespace {
/// One run of the op, on the payload of one module.
class Application {
public:
  Application(WeftCompileOp op, const transform::TransformState &state,
              ModuleOp module, const PipelineOptions &options)
      : op(op), state(state), compiler(module, options) {}

  LogicalResult run(const SetVector<Operation *> &targets);

  WeftCompileOp op;
  const transform::TransformState &state;
  PartCompiler compiler;

private:
  LogicalResult bindNames();
  OwningOpRef<schedule::ScheduleOp> getSchedule();

  SmallVector<Operation *> named;
  llvm::StringMap<Value> values;
  /// The names whose handles have several ops or values, and how many that is.
  llvm::StringMap<size_t> repeated;
  size_t count = 1;
};
} // namespace

static std::string getInstanceName(StringRef name, size_t number) {
  return (name + "." + Twine(number)).str();
}

LogicalResult Application::bindNames() {
  for (auto [name, loops, handle] :
       llvm::zip(op.getNames().getAsValueRange<StringAttr>(),
                 op.getLoops().getAsRange<ArrayAttr>(), op.getNamedHandles())) {
    SmallVector<transform::MappedValue> payload;
    if (isOfValues(handle))
      llvm::append_range(payload, state.getPayloadValues(handle));
    else
      llvm::append_range(payload, state.getPayloadOps(handle));
    if (payload.size() > 1 && repeated.empty())
      count = payload.size();
    if (payload.size() != 1 && payload.size() != count)
      return emitError(op.getLoc(), "the handle of '")
             << name << "' has " << payload.size()
             << " entries, but needs one, or as many as the other handles";
    if (payload.size() > 1)
      repeated[name] = count;
    for (auto [number, entry] : llvm::enumerate(payload)) {
      std::string own =
          payload.size() > 1 ? getInstanceName(name, number) : name.str();
      if (auto value = dyn_cast<Value>(entry)) {
        values[own] = value;
        continue;
      }
      Operation *stage = named.emplace_back(cast<Operation *>(entry));
      if (!compiler.importer.names
               .try_emplace(stage, StringAttr::get(op.getContext(), own))
               .second)
        return emitError(op.getLoc(), "the op of '")
               << name << "' has another name already";
      if (!loops.empty())
        compiler.importer.loops[stage] = loops;
    }
  }
  return success();
}

OwningOpRef<schedule::ScheduleOp> Application::getSchedule() {
  OpBuilder builder(op.getContext());
  auto schedule =
      schedule::ScheduleOp::create(builder, op.getLoc(), "script", "payload");
  builder.createBlock(&schedule.getBodyRegion());
  if (op.getBodyRegion().getOps().empty()) {
    schedule::AutoOp::create(builder, op.getLoc());
    return schedule;
  }
  Block &body = op.getBodyRegion().front();
  addDerivedNames(body, repeated);
  for (Operation &directive : body) {
    if (!findBase(repeated, getSubject(directive))) {
      builder.clone(directive);
      continue;
    }
    for (size_t number : llvm::seq(count)) {
      AttrTypeReplacer rename;
      rename.addReplacement([&](FlatSymbolRefAttr name) -> Attribute {
        const auto *base = findBase(repeated, name.getValue());
        if (!base)
          return name;
        return FlatSymbolRefAttr::get(
            name.getContext(),
            getInstanceName(base->first(), number) +
                name.getValue().substr(base->first().size()).str());
      });
      rename.recursivelyReplaceElementsIn(builder.clone(directive));
    }
  }
  return schedule;
}

LogicalResult Application::run(const SetVector<Operation *> &targets) {
  if (failed(bindNames()))
    return failure();
  SetVector<func::FuncOp> functions;
  for (Operation *target : targets) {
    if (auto module = dyn_cast<ModuleOp>(target))
      functions.insert_range(module.getOps<func::FuncOp>());
    else if (auto function = isa<func::FuncOp>(target)
                                 ? cast<func::FuncOp>(target)
                                 : target->getParentOfType<func::FuncOp>())
      functions.insert(function);
  }
  auto isChosen = [&](Operation *own) {
    while (own && !targets.contains(own))
      own = own->getParentOp();
    return own != nullptr;
  };
  SmallVector<Part *> parts;
  DenseSet<Operation *> taken;
  for (func::FuncOp function : functions)
    parts.append(compiler.addParts(function, isChosen));
  for (Part *part : parts)
    for (Operation *member : part->ops)
      member->walk([&](Operation *inner) { taken.insert(inner); });

  // Of an op that holds others, Weft takes what it can.
  SmallVector<Operation *> needed = named;
  for (Operation *target : targets)
    if (compiler.importer.reasons.contains(target) && !mayHoldParts(target))
      needed.push_back(target);
  for (Operation *own : needed) {
    if (taken.contains(own))
      continue;
    const auto *reason = compiler.importer.reasons.find(own);
    InFlightDiagnostic error = emitError(op.getLoc());
    if (reason != compiler.importer.reasons.end())
      error << reason->second->str();
    else
      error << "a named op is not in the target, is unused, or is no op that "
               "Weft takes";
    error.attachNote(own->getLoc()) << "this is the op";
    return error;
  }
  if (parts.empty())
    return emitError(op.getLoc(), "the target holds nothing that Weft takes");

  OwningOpRef<schedule::ScheduleOp> schedule = getSchedule();
  if (failed(schedule->verifyRegions()) ||
      failed(compiler.addSchedule(*schedule, parts, values)))
    return failure();
  return compiler.compile([&](OpPassManager &passes, ModuleOp module) {
    PassManager manager(op.getContext(), ModuleOp::getOperationName());
    static_cast<OpPassManager &>(manager) = passes;
    return manager.run(module);
  });
}

DiagnosedSilenceableFailure
WeftCompileOp::apply(transform::TransformRewriter &rewriter,
                     transform::TransformResults &results,
                     transform::TransformState &state) {
  SetVector<Operation *> targets(llvm::from_range,
                                 state.getPayloadOps(getTarget()));
  auto getModule = [](Operation *op) {
    return isa<ModuleOp>(op) ? cast<ModuleOp>(op)
                             : op->getParentOfType<ModuleOp>();
  };
  if (targets.empty()) {
    results.set(cast<OpResult>(getCalls()), {});
    return DiagnosedSilenceableFailure::success();
  }
  if (!getModule(targets.front()) ||
      !llvm::all_equal(llvm::map_range(targets, getModule)))
    return emitSilenceableError()
           << "the ops of the target must lie in one module";

  PipelineOptions options;
  if (failed(parseOptions(*this, options)))
    return DiagnosedSilenceableFailure::definiteFailure();
  Application application(*this, state, getModule(targets.front()), options);
  SmallVector<Diagnostic> errors, others;
  LogicalResult result = success();
  {
    ThreadDiagnosticHandler capture(getContext(), [&](Diagnostic &diagnostic) {
      bool isError = diagnostic.getSeverity() == DiagnosticSeverity::Error;
      (isError ? errors : others).push_back(std::move(diagnostic));
    });
    result = application.run(targets);
  }
  if (failed(result))
    return DiagnosedSilenceableFailure::silenceableFailure(std::move(errors));

  application.compiler.emitRemarks();
  for (Diagnostic &diagnostic : others)
    getContext()->getDiagEngine().emit(std::move(diagnostic));
  results.set(cast<OpResult>(getCalls()),
              application.compiler.commit(rewriter));
  return DiagnosedSilenceableFailure::success();
}

namespace {
struct Extension final : transform::TransformDialectExtension<Extension> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Extension)
  using Base::Base;

  void init() {
    // No dialect can be loaded while the interpreter runs.
    addCustomInitializationStep([](MLIRContext *context) {
      PipelineOptions options;
      options.selectInstructions = true;
      DialectRegistry registry;
      registerHostDialects(options, registry);
      for (StringRef name : registry.getDialectNames())
        registry.getDialectAllocator(name)(context);
    });
    registerTransformOps<WeftCompileOp>();
  }
};
} // namespace

void weft::registerTransformOps(DialectRegistry &registry) {
  registry.addExtensions<Extension>();
}
