//===- SessionSubject.cpp - A program in a session ------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Session/Session.h"
#include "Subject.h"

namespace mlir::weft::fuzz {

Tensor toTensor(const Node &node, const Array &array) {
  using Kind = ElementType::Kind;
  ScalarType type = node.types[0];
  Kind kind = node.isUnsigned ? Kind::Unsigned : Kind::Signed;
  if (type == ScalarType::I1)
    kind = Kind::Bool;
  else if (isFloat(type))
    kind = type == ScalarType::BF16 ? Kind::BFloat : Kind::Float;
  Tensor tensor = llvm::cantFail(Tensor::allocate(
      *ElementType::get(kind, llvm::divideCeil(getWidth(type), 8)),
      array.shape));
  for (auto [position, bits] : llvm::enumerate(array.elements))
    tensor.setBits(static_cast<int64_t>(position), bits);
  return tensor;
}

static RunResult run(Session &session, const Graph &graph, const Arrays &feeds,
                     std::optional<Random> &windows, bool feedsDevice) {
  std::vector<Tensor> tensors;
  tensors.reserve(feeds.size());
  std::vector<Feed> fed;
  for (const auto &[name, array] : feeds)
    fed.push_back(
        {name, &tensors.emplace_back(toTensor(graph.get(name), array))});

  std::vector<StringRef> names = graph.getFetches();
  std::vector<std::string> assigns = graph.getAssigns();
  llvm::append_range(names, assigns);
  std::list<Tensor> uploaded;
  if (feedsDevice && failed(session.upload(fed, names, uploaded)))
    return {std::nullopt, session.getLastStatus(), ""};
  std::string fault;
  FailureOr<Fetched> fetched =
      windows ? runInWindows(session, fed, names, *windows, fault)
              : session.run(fed, names);
  if (failed(fetched))
    return {std::nullopt,
            fault.empty() ? session.getLastStatus() : Status::Success, fault};
  Arrays outputs;
  for (auto [name, tensor] : llvm::zip_equal(names, *fetched)) {
    if (!tensor)
      continue;
    if (tensor->getDevice())
      tensor = llvm::cantFail(
          copyTo(/*toDevice=*/false, session.getLastStream(), *tensor));
    Array &array = outputs[name.str()];
    array.shape = Point(tensor->getShape());
    for (int64_t i = 0; i < tensor->getNumElements(); ++i)
      array.elements.push_back(tensor->getBits(i));
  }
  return {outputs, Status::Success, "", session.getLastRunTime()};
}

/// See `Opcode::Extern`.
static int pickCorners(const weft_part *inputs, const weft_part *outputs) {
  const weft_tensor &from = inputs->tensor, &to = outputs->tensor;
  StringRef type = elementTypeNames[to.type - 1];
  unsigned bits = 0;
  std::ignore = type.ltrim("bfiu").getAsInteger(10, bits);
  int64_t bytes = llvm::divideCeil(bits, 8);
  ArrayRef<int64_t> shape(to.shape, to.rank);
  for (int64_t position : llvm::seq(countElements(shape))) {
    Point point = delinearize(position, shape);
    bool isOdd = (outputs->origin[to.rank - 1] + point.back()) % 2 != 0;
    int64_t source = 0;
    for (auto [dim, coordinate] : llvm::enumerate(point))
      source += (coordinate + (isOdd ? 0 : from.shape[dim] - shape[dim])) *
                from.strides[dim];
    std::copy_n(static_cast<char *>(from.data) + source * bytes, bytes,
                static_cast<char *>(to.data) + position * bytes);
  }
  return 0;
}

Subject openSession(const Graph &graph, ModuleOp module,
                    const SessionOptions &options,
                    std::optional<unsigned> windowSeed) {
  SessionOptions linked = options;
  linked.findExtern = [](StringRef) { return &pickCorners; };
  std::shared_ptr<Session> session = Session::create(module, linked);
  std::optional<Random> windows;
  if (windowSeed)
    windows.emplace(*windowSeed, 0);
  if (!session)
    return nullptr;
  bool feedsDevice = !windows && options.usesGpu() && options.seed % 2 != 0;
  return
      [&graph, session, windows, feedsDevice, isFresh = graph.hasVariables()](
          const Arrays &feeds) mutable -> RunResult {
        if (isFresh && failed(session->run({}, {"init"})))
          return {};
        isFresh = false;
        return run(*session, graph, feeds, windows, feedsDevice);
      };
}

} // namespace mlir::weft::fuzz
