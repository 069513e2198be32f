//===- CompiledEntry.cpp - Code for one feed and fetch signature ----------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CompiledEntry.h"

#include "Dialect/Graph/Nodes.h"
#include "Dialect/Nest/NestOps.h"
#include "Dialect/Offload/OffloadOps.h"
#include "GuardedHeap.h"
#include "Pipelines/Phases.h"
#include "Profiler.h"
#include "Tracer.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;
using namespace mlir::weft;

namespace {
/// Positions among the executable's exports.
enum Export : uint8_t { RunExport, ShapesExport };

/// The arguments of a `_mlir_ciface_` function: pointers to memref descriptors.
class Arguments {
public:
  void add(const void *data, ArrayRef<int64_t> shape,
           ArrayRef<int64_t> strides) {
    descriptors.push_back(describeMemRef(data, shape, strides));
  }
  void add(const Tensor &tensor) {
    descriptors.push_back(describeMemRef(tensor));
  }
  void add(ArrayRef<int64_t> numbers) {
    add(numbers.data(), static_cast<int64_t>(numbers.size()), /*strides=*/1);
  }

  Status passTo(Executable::Function function) {
    auto pointers = llvm::map_to_vector<usualCount>(
        descriptors,
        [](MemRefWords &fields) -> void * { return fields.data(); });
    return static_cast<Status>(function(pointers.data()));
  }

private:
  static constexpr unsigned usualCount = 16;
  SmallVector<MemRefWords, usualCount> descriptors;
};
} // namespace

//===----------------------------------------------------------------------===//
// Compiling
//===----------------------------------------------------------------------===//

void SessionOptions::configure(PipelineOptions &pipeline) const {
  pipeline.schedule = schedule;
  pipeline.cpu = cpu;
  pipeline.target = target;
  pipeline.chip = chip;
  pipeline.strict = strict;
  pipeline.explain = explain;
  pipeline.countWork = stats;
  pipeline.profile = profile;
  pipeline.trace = trace;
  pipeline.checkStorage = checkMemory;
  pipeline.canonicalize = canonicalize;
  pipeline.useRuntime = true;
}

static void setUp(PassManager &passes, Phase first, Phase last,
                  const SessionOptions &options, bool isStrided) {
  PipelineOptions pipeline;
  options.configure(pipeline);
  if (options.chip.empty())
    pipeline.chip = chooseChip(options.target);
  pipeline.assumeDense = !isStrided;
  pipeline.reportFailures = true;
  verifyByPhase(passes);
  if (options.instrument)
    options.instrument(passes);
  addPhases(passes, first, last, pipeline);
}

/// Finds the functions that the lowered `module` still calls, of `externs`.
static LogicalResult
bindExterns(ModuleOp module,
            const llvm::MapVector<StringAttr, Location> &externs,
            const SessionOptions &options,
            SmallVectorImpl<Executable::Replacement> &replacements) {
  DenseSet<StringAttr> called;
  if (!externs.empty())
    module.walk(
        [&](nest::ExternOp op) { called.insert(op.getFunctionAttr()); });
  for (auto [name, loc] : externs) {
    if (!called.contains(name) && !module.lookupSymbol<LLVM::LLVMFuncOp>(name))
      continue;
    weft_extern *function =
        options.findExtern ? options.findExtern(name) : nullptr;
    if (!function)
      return emitError(loc, "the extern function '")
             << name.getValue()
             << "' is not given; weft-run takes its library with --link, and a "
                "host names it in its options";
    replacements.push_back({name, reinterpret_cast<void *>(function)});
  }
  return success();
}

LogicalResult CompiledEntry::lowerAndLoad(ModuleOp module,
                                          const SessionOptions &options,
                                          bool isStrided) {
  auto graph = cast<graph::GraphOp>(module.getBody()->front());
  graph::EntryOp only = *graph.getOps<graph::EntryOp>().begin();
  graph::Nodes nodes(graph);
  size_t numFeeds = only.getFeedsAttr() ? only.getFeedsAttr().size() : 0;
  if (windows)
    graph::GraphDialect::WindowsAttrHelper(module.getContext())
        .setAttr(only, UnitAttr::get(module.getContext()));
  llvm::MapVector<StringAttr, Location> externs;
  module.walk([&](graph::ExternOp op) {
    externs.try_emplace(op.getFunctionAttr(), op.getLoc());
  });
  for (auto fetch : only.getFetches().getAsRange<FlatSymbolRefAttr>()) {
    Output &output = outputTypes.emplace_back();
    if (RankedTensorType type = nodes.getTensorType(nodes.lookup(fetch)))
      output = {ElementType::of(type), type.getShape().size()};
  }

  std::string function = (graph.getSymName() + "_" + only.getSymName()).str();
  SmallVector<std::string> exports = {"_mlir_ciface_" + function,
                                      "_mlir_ciface_" + function + "_shapes"};

  // The cache can stand in for the later phases, unless they have more to give
  // than machine code.
  bool defers = options.useCache && !options.explain && !options.usesGpu();
  PassManager early(module.getContext()), late(module.getContext());
  setUp(early, Phase::Graph, defers ? Phase::Kernels : Phase::LLVM, options,
        isStrided);
  if (defers)
    setUp(late, Phase::Vectors, Phase::LLVM, options, isStrided);
  if (failed(early.run(module)))
    return failure();
  auto *dialect = module.getContext()->getOrLoadDialect<nest::NestDialect>();
  if (Operation *entry = module.lookupSymbol(function)) {
    counterNames = dialect->getCountersAttrHelper().getAttr(entry);
    profiledNames = dialect->getProfileAttrHelper().getAttr(entry);
    tracedNames = dialect->getTraceAttrHelper().getAttr(entry);
    if (options.usesGpu())
      llvm::append_range(
          hostArguments,
          offload::OffloadDialect::OnHostAttrHelper(module.getContext())
              .getAttr(entry)
              .asArrayRef());
  }
  size_t argument = numFeeds + windows;
  for (Output &output : outputTypes)
    output.isOnHost = output.element && isOnHost(argument++);

  host = options.host;
  if (options.threads)
    host.threads =
        int32_t(std::min(options.threads, SessionOptions::maxThreads));
  if (options.checkMemory)
    GuardedHeap::serve(host);
  SmallVector<Executable::Replacement> replacements = {{hostName, &host}};
  if (options.profile)
    replacements.push_back(Profiler::getReplacement());
  if (options.trace)
    replacements.push_back(Tracer::getReplacement());
  if (failed(bindExterns(module, externs, options, replacements)))
    return failure();
  if (options.usesGpu()) {
    gpu = GpuProgram::create(module, options);
    if (!gpu)
      return failure();
    replacements.append(gpu->getReplacements());
  }
  executable = Executable::compile(module, exports, options, replacements,
                                   defers ? &late : nullptr);
  failures = dialect->getFailuresAttrHelper().getAttr(module);
  return success(executable != nullptr);
}

std::unique_ptr<CompiledEntry>
CompiledEntry::compile(ModuleOp module, const SessionOptions &options,
                       bool windows, bool isStrided) {
  std::unique_ptr<CompiledEntry> entry(
      new CompiledEntry(module.getBody()->front().getLoc(), windows));
  if (failed(entry->lowerAndLoad(module, options, isStrided)))
    return nullptr;
  return entry;
}

//===----------------------------------------------------------------------===//
// Calling
//===----------------------------------------------------------------------===//

bool CompiledEntry::hasLoops() const {
  return failures && llvm::any_of(failures.getAsRange<nest::FailureAttr>(),
                                  [](nest::FailureAttr site) {
                                    return site.getStatus() == WEFT_INTERRUPTED;
                                  });
}

void CompiledEntry::report(Status status,
                           ArrayRef<int64_t> failureRecord) const {
  if (GpuProgram::report(loc, llvm::to_underlying(status)))
    return;
  auto site = static_cast<size_t>(failureRecord[WeftFailureSite]);
  if (failureRecord[WeftFailureStatus] == 0 || !failures ||
      site >= failures.size()) {
    emitError(loc) << "the run failed with status "
                   << llvm::to_underlying(status);
    return;
  }
  cast<nest::FailureAttr>(failures[site])
      .emit(failureRecord.drop_front(WeftFailureNumbers));
}

Status CompiledEntry::computeShapes(ArrayRef<const Tensor *> inputs,
                                    ArrayRef<int64_t> frames,
                                    MutableArrayRef<int64_t> extents,
                                    FailureRecord &record) const {
  Arguments arguments;
  for (const Tensor *input : inputs)
    arguments.add(*input);
  if (windows)
    arguments.add(frames);
  arguments.add(extents);
  arguments.add(record);
  return arguments.passTo(executable->getExport(ShapesExport));
}

Status CompiledEntry::run(ArrayRef<const Tensor *> inputs,
                          ArrayRef<int64_t> frames, Fetched &outputs,
                          std::optional<Tensor> &state,
                          std::map<std::string, StageStats> &stats,
                          FailureRecord &record) const {
  SmallVector<std::array<int64_t, 2>> counters;

  Arguments arguments;
  for (const Tensor *input : inputs)
    arguments.add(*input);
  if (windows)
    arguments.add(frames);
  for (const std::optional<Tensor> &output : outputs)
    if (output)
      arguments.add(*output);
  if (state)
    arguments.add(*state);
  if (counterNames) {
    counters.resize(counterNames.size());
    arguments.add(counters.data(), {static_cast<int64_t>(counters.size()), 2},
                  {2, 1});
  }

  arguments.add(record);
  Status status = arguments.passTo(executable->getExport(RunExport));
  if (status != Status::Success)
    return status;
  for (auto [position, counter] : llvm::enumerate(counters)) {
    StageStats &total = stats[cast<StringAttr>(counterNames[position]).str()];
    total.points += counter[0];
    total.maxBytes = std::max(total.maxBytes, counter[1]);
  }
  return status;
}
