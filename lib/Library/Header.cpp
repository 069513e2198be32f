//===- Header.cpp - A library's C header ----------------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Library/Header.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/xxhash.h"

using namespace mlir;
using namespace mlir::weft;

static constexpr uint8_t typesHeader[] = {
#include "Types.inc"
};
static constexpr uint8_t hostHeader[] = {
#include "Host.inc"
};

static StringRef skipFileComment(ArrayRef<uint8_t> header) {
  StringRef text = llvm::toStringRef(header);
  return text.substr(text.find("#ifndef"));
}

/// Returns a C string literal that is also safe in a comment.
static std::string quote(StringRef name) {
  std::string literal = "\"";
  llvm::raw_string_ostream os(literal);
  for (char c : name) {
    if (llvm::isPrint(c) && !StringRef("\"\\?*").contains(c))
      os << c;
    else
      os << llvm::format("\\%03o", uint8_t(c));
  }
  return literal + '"';
}

static void printTensor(raw_ostream &os, const TensorSignature &tensor) {
  os << quote(tensor.name) << ", WEFT_"
     << elementTypeNames[tensor.getTypeCode() - 1].upper() << " [";
  llvm::interleaveComma(tensor.type.getShape(), os, [&](int64_t extent) {
    os << (ShapedType::isDynamic(extent) ? "any" : std::to_string(extent));
  });
  os << "]\n";
}

namespace {
/// Documents parameters as they are added, and then declares their function.
class Prototype {
public:
  explicit Prototype(raw_ostream &os) : os(os) {}

  void add(const Twine &parameter) { parameters.push_back(parameter.str()); }

  /// The prefix keeps the name from being a keyword or a macro.
  void add(StringRef type, StringRef prefix, const TensorSignature &tensor,
           const Twine &suffix = "") {
    std::string stem = prefix.str() + toIdentifier(tensor.name), name = stem;
    for (unsigned count = 2; !names.insert(name).second; ++count)
      name = stem + std::to_string(count);
    printTensor(os << "//   " << name << ": ", tensor);
    add(type + name + suffix);
  }

  void addTensors(StringRef prefix, ArrayRef<TensorSignature> tensors,
                  bool areParts = false) {
    for (const TensorSignature &tensor : tensors)
      add(areParts ? "const weft_part *" : "const weft_tensor *", prefix,
          tensor);
  }

  void declare(StringRef name) {
    add("weft_error *error");
    os << "weft_status " << name << "(\n    "
       << llvm::join(parameters, ",\n    ") << ");\n";
  }

private:
  raw_ostream &os;
  SmallVector<std::string> parameters;
  llvm::StringSet<> names;
};
} // namespace

static void printState(raw_ostream &os, const GraphSignature &graph) {
  std::string state = graph.getCName("state");
  os << "\n// Holds the graph's variables, for all of its entries:\n";
  for (const VariableSignature &variable : graph.variables)
    printTensor(os << "//   ", variable);
  os << "typedef struct " << state << " " << state << ";\n"
     << "\n// Returns a state in which "
     << (graph.findPresetEntry() ? "the variables have their presets"
                                 : "no variable is initialized")
     << ", or NULL if there is\n// no memory.\n"
     << state << " *" << state << "_create(void);\n"
     << "\n// Frees a state. NULL is allowed.\n"
     << "void " << state << "_destroy(" << state << " *state);\n";

  auto printAccessor = [&](StringRef suffix, StringRef qualifier) {
    Prototype accessor(os);
    accessor.add(qualifier + state + " *state");
    accessor.add("const char *name");
    accessor.add("const weft_tensor *value");
    accessor.declare(graph.getCName("state", suffix));
  };
  os << "\n// Copies the named variable to `value`.\n";
  printAccessor("_get", "const ");
  os << "\n// Copies `value` to the named variable, which initializes it.\n";
  printAccessor("_set", "");
}

static void printEntry(raw_ostream &os, const GraphSignature &graph,
                       const EntrySignature &entry) {
  os << "\n// Runs the entry " << quote(entry.name)
     << (entry.windows ? ", for the boxes that its outputs cover.\n" : ".\n");
  Prototype run(os);
  run.addTensors("feed_", entry.feeds, entry.windows);
  run.addTensors("fetch_", entry.outputs, entry.windows);
  if (!graph.variables.empty())
    run.add(graph.getCName("state") + " *state");
  run.declare(graph.getCName(entry.name));

  os << "\n// Finds the shapes of that entry's outputs. Only a feed of rank 0 "
        "needs data.\n";
  Prototype shapes(os);
  shapes.addTensors("feed_", entry.feeds, entry.windows);
  for (const TensorSignature &output : entry.outputs)
    if (int64_t rank = output.type.getRank())
      shapes.add("int64_t ", "shape_", output, "[" + Twine(rank) + "]");
  shapes.declare(graph.getCName(entry.name, "_shapes"));
  if (!entry.windows)
    return;

  os << "\n// Finds the box of each feed that a run needs. Only a feed of rank "
        "0 needs data.\n";
  Prototype needs(os);
  needs.addTensors("feed_", entry.feeds, /*areParts=*/true);
  needs.addTensors("fetch_", entry.outputs, /*areParts=*/true);
  for (const TensorSignature &feed : entry.feeds)
    if (int64_t rank = feed.type.getRank())
      for (StringRef prefix : {"origin_", "shape_"})
        needs.add("int64_t ", prefix, feed, "[" + Twine(rank) + "]");
  needs.declare(graph.getCName(entry.name, "_needs"));
}

static void printGpuPart(raw_ostream &os, const GraphSignature &graph) {
  os << R"(
// By default, kernels run on the first CUDA device, in its primary context and
// its default stream, and have finished when a call returns. A feed or an output
// that only kernels touch may lie in that device's memory, and is then used in
// place. One there that the CPU needs is refused.
// Link a static library with -ldl as well.
//
// From now on, each run of kernels on this thread stores in `milliseconds` the
// time that they take, without copies. NULL ends that.
void )"
     << graph.getCName("time_kernels") << R"((double *milliseconds);

// From now on, this thread's runs work on that device and in that stream, and may
// return before their kernels have finished. NULL ends that.
void )"
     << graph.getCName("use_stream") << "(const weft_stream *stream);\n";
}

std::string weft::buildHeader(const Interface &interface,
                              ArrayRef<std::string> processors) {
  std::string declarations;
  llvm::raw_string_ostream os(declarations);
  for (const GraphSignature &graph : interface) {
    os << "\n// ---- The graph " << quote(graph.name) << " ----\n"
       << "\n// Returns the processor whose code runs here, or NULL if none "
          "can.\nconst char *"
       << graph.getCName("cpu") << "(void);\n"
       << "\n// Gives all graphs of this library the host's threads or memory, "
          "or "
          "with NULL\n// Weft's own again. The struct is copied. No call may "
          "be "
          "running.\nvoid "
       << graph.getCName("set_host") << "(const weft_host *host);\n";
    if (graph.usesGpu)
      printGpuPart(os, graph);
    if (!graph.externs.empty())
      os << "\n// The host defines the functions of extern stages.\n";
    for (StringRef name : graph.externs)
      os << "weft_extern " << name << ";\n";
    if (!graph.variables.empty())
      printState(os, graph);
    for (const EntrySignature &entry : graph.entries)
      printEntry(os, graph, entry);
  }

  // Two headers may well have the same file name.
  std::string guard =
      "WEFT_LIBRARY_" + llvm::utohexstr(llvm::xxh3_64bits(declarations));
  std::string header;
  llvm::raw_string_ostream whole(header);
  whole << "// Generated by weft-compile for " << llvm::join(processors, ", ")
        << R"(. Do not edit.
//
// The caller allocates all tensors. An output must overlap no other argument.
// A call that fails changes no variable, but may have written to its outputs.
// Any number of threads may call at once, if they share no output and no state.
// Parallel loops use as many threads as OMP_NUM_THREADS says.
// Link a static library with -lm and -pthread.

)" << "#ifndef "
        << guard << "\n#define " << guard << "\n\n"
        << skipFileComment(typesHeader) << "\n"
        << skipFileComment(hostHeader)
        << "\n#ifdef __cplusplus\nextern \"C\" {\n#endif\n";
  whole << declarations << "\n#ifdef __cplusplus\n}\n#endif\n\n#endif // "
        << guard << "\n";
  return header;
}
