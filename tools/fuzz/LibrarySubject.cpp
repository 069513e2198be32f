//===- LibrarySubject.cpp - A program in a shared library -----------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Conversion/TensorToGraph/Functions.h"
#include "Library/Artifact.h"
#include "Subject.h"
#include "Transforms/Pipelines.h"

#include "mlir/Pass/PassManager.h"

#include <deque>
#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

namespace mlir::weft::fuzz {

constexpr size_t maxArguments = 96;

bool fitsLibrary(const Graph &graph) {
  size_t numTensors = llvm::count_if(graph.nodes, [](const Node &node) {
    return node.isFetched || node.kind == Node::Kind::Placeholder;
  });
  return numTensors + 2 <= maxArguments;
}

template <size_t>
using Pointer = void *;

/// A C function ignores the arguments beyond those that it takes.
template <size_t... Positions>
static void *call(void *function, SmallVector<void *> arguments,
                  std::index_sequence<Positions...>) {
  arguments.resize(sizeof...(Positions));
  return reinterpret_cast<void *(*)(Pointer<Positions>...)>(function)(
      arguments[Positions]...);
}

namespace {
/// A tensor whose rows may be followed by a gap, which no call may change.
class Argument {
public:
  Argument(const Node &node, const TensorSignature &signature, Point shape,
           int64_t gap);

  weft_tensor *get();
  void write(const Array &array);
  /// Nothing if the gaps have changed.
  std::optional<Array> read() const;

private:
  int64_t getPosition(int64_t element) const;

  static constexpr Bits filler = 1;
  Point shape, strides;
  int64_t gap;
  Tensor storage;
  weft_tensor view;
};

class Library {
public:
  Library(const Graph &graph, ModuleOp module, SessionOptions options)
      : graph(graph), module(module), options(std::move(options)) {}
  ~Library();

  RunResult run(const Arrays &feeds);

private:
  LogicalResult load();
  void *call(StringRef member, SmallVector<void *> arguments);
  /// Returns whether the call has succeeded, and else fills in `result`.
  bool check(StringRef member, SmallVector<void *> arguments,
             RunResult &result);

  const Graph &graph;
  ModuleOp module;
  SessionOptions options;
  Interface interface;
  /// The loader tells libraries apart by name, so the file stays open.
  int file = -1;
  void *handle = nullptr, *state = nullptr;
  int64_t numRuns = 0;
};
} // namespace

static Tensor allocatePadded(const Node &node, Point shape, int64_t gap,
                             Bits filler) {
  if (!shape.empty())
    shape.back() += gap;
  return toTensor(node,
                  {shape, std::vector<Bits>(countElements(shape), filler)});
}

Argument::Argument(const Node &node, const TensorSignature &signature,
                   Point extents, int64_t gap)
    : shape(std::move(extents)), gap(gap),
      storage(allocatePadded(node, shape, gap, filler)),
      view{nullptr, weft_type(signature.getTypeCode()), int32_t(shape.size()),
           nullptr, nullptr} {
  llvm::append_range(strides, storage.getStrides());
}

weft_tensor *Argument::get() {
  view.data = storage.data();
  view.shape = shape.data();
  view.strides = gap ? strides.data() : nullptr;
  return &view;
}

int64_t Argument::getPosition(int64_t element) const {
  return shape.empty() ? 0 : element + element / shape.back() * gap;
}

void Argument::write(const Array &array) {
  for (auto [element, bits] : llvm::enumerate(array.elements))
    storage.setBits(getPosition(int64_t(element)), bits);
}

std::optional<Array> Argument::read() const {
  Array array = {shape, {}};
  for (int64_t i = 0; i < storage.getNumElements(); ++i)
    if (shape.empty() || i % (shape.back() + gap) < shape.back())
      array.elements.push_back(storage.getBits(i));
    else if (storage.getBits(i) != filler)
      return std::nullopt;
  return array;
}

void *Library::call(StringRef member, SmallVector<void *> arguments) {
  return fuzz::call(dlsym(handle, ("weft_g_" + member).str().c_str()),
                    std::move(arguments),
                    std::make_index_sequence<maxArguments>());
}

bool Library::check(StringRef member, SmallVector<void *> arguments,
                    RunResult &result) {
  weft_error error = {""};
  arguments.push_back(&error);
  result.status = Status(intptr_t(call(member, std::move(arguments))));
  result.error = StringRef(error.message).split('\n').first;
  return result.status == Status::Success;
}

LogicalResult Library::load() {
  OwningOpRef<ModuleOp> lowered = module.clone();
  PipelineOptions pipeline;
  options.configure(pipeline);
  pipeline.reportFailures = true;
  PassManager passes(module.getContext());
  recordInterface(passes, interface);
  buildToLLVMPipeline(passes, pipeline);
  if (failed(importAllFunctions(*lowered)) || failed(passes.run(*lowered)))
    return failure();
  auto code = compileArtifact(*lowered, interface, ArtifactKind::SharedLibrary,
                              options);
  if (failed(code))
    return failure();

  file = memfd_create("library", MFD_CLOEXEC);
  llvm::raw_fd_ostream stream(file, /*shouldClose=*/false);
  (*code)(stream);
  stream.flush();
  handle = dlopen(("/proc/self/fd/" + std::to_string(file)).c_str(), RTLD_NOW);
  if (!handle)
    return emitError(module.getLoc(), "internal error: ") << dlerror();
  weft_host host{};
  host.threads = int32_t(options.threads);
  call("set_host", {&host});
  if (!graph.hasVariables())
    return success();
  state = call("state_create", {});
  RunResult result;
  return success(check("start", {state}, result));
}

Library::~Library() {
  if (state)
    call("state_destroy", {state});
  if (handle)
    dlclose(handle);
  if (file >= 0)
    close(file);
}

RunResult Library::run(const Arrays &feeds) {
  RunResult result;
  if (!handle && failed(load()))
    return result;
  const EntrySignature &entry = *llvm::find_if(
      interface.front().entries,
      [](const EntrySignature &candidate) { return candidate.name == "run"; });
  int64_t gap = numRuns++ % 2 * 3;
  std::deque<Argument> tensors;
  SmallVector<void *> arguments;
  for (const TensorSignature &feed : entry.feeds) {
    const Array &array = feeds.at(feed.name.str());
    tensors.emplace_back(graph.get(feed.name), feed, array.shape, gap)
        .write(array);
    arguments.push_back(tensors.back().get());
  }

  std::deque<Point> shapes;
  SmallVector<void *> query = arguments;
  for (const TensorSignature &output : entry.outputs)
    if (Point &shape = shapes.emplace_back(output.type.getRank());
        !shape.empty())
      query.push_back(shape.data());
  if (!check("run_shapes", query, result))
    return result;
  std::vector<StringRef> names = graph.getFetches();
  for (auto [name, output, shape] :
       llvm::zip_equal(names, entry.outputs, shapes))
    arguments.push_back(
        tensors.emplace_back(graph.get(name), output, shape, gap).get());
  if (state)
    arguments.push_back(state);
  auto start = std::chrono::steady_clock::now();
  if (!check("run", arguments, result))
    return result;
  result.time = std::chrono::steady_clock::now() - start;

  Arrays outputs;
  for (auto [name, tensor] :
       llvm::zip_equal(names, llvm::drop_begin(tensors, entry.feeds.size()))) {
    std::optional<Array> array = tensor.read();
    if (!array)
      return {std::nullopt, Status::Success,
              "internal error: a call wrote between the rows of an output"};
    outputs[name.str()] = *array;
  }
  result.outputs = outputs;
  return result;
}

Subject openLibrary(const Graph &graph, ModuleOp module,
                    const SessionOptions &options) {
  return [library = std::make_shared<Library>(graph, module, options)](
             const Arrays &feeds) { return library->run(feeds); };
}

} // namespace mlir::weft::fuzz
