//===- CompiledEntry.cpp - Code for one feed and fetch signature ----------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CompiledEntry.h"

#include "Dialect/Nest/NestOps.h"
#include "GuardedHeap.h"
#include "Profiler.h"
#include "Session/LargeStack.h"
#include "Transforms/Pipelines.h"

#include <array>

using namespace mlir;
using namespace mlir::weft;

namespace {
/// Positions among the executable's exports.
enum Export : uint8_t { RunExport, ShapesExport, StateBytesExport };

/// The arguments of a `_mlir_ciface_` function: pointers to memref descriptors.
class Arguments {
public:
  void add(const void *data, ArrayRef<int64_t> shape,
           ArrayRef<int64_t> strides) {
    auto address = reinterpret_cast<int64_t>(data);
    Descriptor &descriptor =
        descriptors.emplace_back(Descriptor{address, address, /*offset=*/0});
    llvm::append_range(descriptor, llvm::concat<const int64_t>(shape, strides));
  }
  void add(const Tensor &tensor) {
    add(tensor.getBytes().data(), tensor.getShape(), tensor.getStrides());
  }
  void add(MutableArrayRef<int64_t> numbers) {
    add(numbers.data(), static_cast<int64_t>(numbers.size()), /*strides=*/1);
  }

  int64_t passTo(Executable::Function function) {
    SmallVector<void *> pointers =
        llvm::map_to_vector(descriptors, [](Descriptor &fields) -> void * {
          return fields.data();
        });
    return function(pointers.data());
  }

private:
  static_assert(sizeof(void *) == sizeof(int64_t), "indices have 64 bits");
  using Descriptor = SmallVector<int64_t, 9>;
  SmallVector<Descriptor, 8> descriptors;
};
} // namespace

//===----------------------------------------------------------------------===//
// Compiling
//===----------------------------------------------------------------------===//

/// Makes the run the graph's only entry, and returns its function's name.
static std::string replaceEntries(graph::Nodes &nodes,
                                  ArrayRef<std::string> feeds,
                                  ArrayRef<std::string> fetches) {
  graph::GraphOp graph = nodes.getGraph();
  for (auto entry : llvm::make_early_inc_range(graph.getOps<graph::EntryOp>()))
    nodes.erase(entry);

  OpBuilder builder(graph.getContext());
  auto refer = [&](ArrayRef<std::string> names) {
    return builder.getArrayAttr(
        llvm::map_to_vector(names, [&](StringRef name) -> Attribute {
          return FlatSymbolRefAttr::get(builder.getContext(), name);
        }));
  };
  StringAttr name = nodes.insert(
      graph::EntryOp::create(builder, graph.getLoc(), "run", refer(feeds),
                             refer(fetches), /*commits=*/nullptr));
  return (graph.getSymName() + "_" + name.getValue()).str();
}

static LogicalResult lower(ModuleOp module, const SessionOptions &options) {
  PipelineOptions pipeline;
  pipeline.schedule = options.schedule;
  pipeline.cpu = options.cpu;
  pipeline.assumeDense = true;
  pipeline.strict = options.strict;
  pipeline.explain = options.explain;
  pipeline.reportFailures = true;
  pipeline.countWork = options.stats;
  pipeline.profile = options.profile;
  pipeline.checkStorage = options.checkMemory;
  PassManager passes(module.getContext());
  if (options.instrument)
    options.instrument(passes);
  buildToLLVMPipeline(passes, pipeline);
  return passes.run(module);
}

LogicalResult CompiledEntry::lowerAndLoad(ModuleOp module,
                                          ArrayRef<std::string> feeds,
                                          ArrayRef<std::string> fetches,
                                          const SessionOptions &options) {
  auto graph = cast<graph::GraphOp>(module.getBody()->front());
  graph::Nodes nodes(graph);
  for (auto [position, name] : llvm::enumerate(fetches)) {
    Operation *node = nodes.lookup(StringRef(name));
    if (RankedTensorType type = nodes.getTensorType(node))
      outputs.push_back({position, type, node->getLoc(), name});
  }

  std::string function = replaceEntries(nodes, feeds, fetches);
  SmallVector<std::string> exports = {"_mlir_ciface_" + function,
                                      "_mlir_ciface_" + function + "_shapes"};
  bool hasState = !graph.getOps<graph::VariableOp>().empty();
  if (hasState)
    exports.push_back((graph.getSymName() + "_state_bytes").str());

  if (failed(lower(module, options)))
    return failure();
  failures = module->getAttrOfType<ArrayAttr>(failuresAttrName);
  if (Operation *entry = module.lookupSymbol(function)) {
    counterNames = entry->getAttrOfType<ArrayAttr>(countersAttrName);
    profiledNames = entry->getAttrOfType<ArrayAttr>(profileAttrName);
  }

  SmallVector<Executable::Replacement> replacements;
  if (options.checkMemory)
    replacements = GuardedHeap::getReplacements();
  if (options.profile)
    replacements.push_back(Profiler::getReplacement());
  executable =
      Executable::compile(module, exports, options.optLevel, replacements);
  if (executable && hasState)
    stateBytes = executable->getExport(StateBytesExport)(nullptr);
  return success(executable != nullptr);
}

std::unique_ptr<CompiledEntry>
CompiledEntry::compile(ModuleOp module, ArrayRef<std::string> feeds,
                       ArrayRef<std::string> fetches,
                       const SessionOptions &options) {
  std::unique_ptr<CompiledEntry> entry(
      new CompiledEntry(module.getBody()->front().getLoc()));
  runOnLargeStack([&] {
    OwningOpRef<ModuleOp> copy = module.clone();
    if (failed(entry->lowerAndLoad(*copy, feeds, fetches, options)))
      entry.reset();
  });
  return entry;
}

//===----------------------------------------------------------------------===//
// Calling
//===----------------------------------------------------------------------===//

using FailureRecord = std::array<int64_t, failureRecordSlots>;

Status CompiledEntry::report(int64_t result,
                             ArrayRef<int64_t> failureRecord) const {
  auto status = static_cast<Status>(result);
  if (status == Status::Success)
    return status;
  auto site = static_cast<size_t>(failureRecord[failureSiteSlot]);
  if (failureRecord[failureStatusSlot] == 0 || !failures ||
      site >= failures.size()) {
    emitError(loc) << "the run failed with status " << result;
    return status;
  }
  cast<nest::FailureAttr>(failures[site])
      .emit(failureRecord.drop_front(failureFirstValueSlot));
  return status;
}

Status CompiledEntry::computeShapes(ArrayRef<const Tensor *> inputs,
                                    SmallVectorImpl<int64_t> &extents) const {
  extents.clear();
  for (const Output &output : outputs)
    extents.append(output.type.getRank(), 0);
  FailureRecord record{};

  Arguments arguments;
  for (const Tensor *input : inputs)
    arguments.add(*input);
  arguments.add(extents);
  arguments.add(record);
  return report(arguments.passTo(executable->getExport(ShapesExport)), record);
}

Status CompiledEntry::run(ArrayRef<const Tensor *> inputs, Fetched &fetched,
                          std::optional<Tensor> &state,
                          std::map<std::string, StageStats> &stats) const {
  FailureRecord record{};
  SmallVector<std::array<int64_t, 2>> counters;

  Arguments arguments;
  for (const Tensor *input : inputs)
    arguments.add(*input);
  for (const Output &output : outputs)
    arguments.add(*fetched[output.position]);
  if (state)
    arguments.add(*state);
  arguments.add(record);
  if (counterNames) {
    counters.resize(counterNames.size());
    arguments.add(counters.data(), {static_cast<int64_t>(counters.size()), 2},
                  {2, 1});
  }

  Status status =
      report(arguments.passTo(executable->getExport(RunExport)), record);
  if (status != Status::Success)
    return status;
  for (auto [position, counter] : llvm::enumerate(counters)) {
    StageStats &total = stats[cast<StringAttr>(counterNames[position]).str()];
    total.points += counter[0];
    total.maxBytes = std::max(total.maxBytes, counter[1]);
  }
  return status;
}
