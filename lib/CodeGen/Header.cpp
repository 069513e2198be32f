//===- Header.cpp - A library's C header ----------------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/Header.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/xxhash.h"

using namespace mlir;
using namespace mlir::weft;

static constexpr StringLiteral statusAndTensor = R"(
typedef enum weft_status {
  WEFT_OK = 0,
  // A tensor has the wrong rank, extents or innermost stride.
  WEFT_WRONG_SHAPE = 1,
  // The graph would read outside a tensor.
  WEFT_OUT_OF_BOUNDS = 2,
  // A variable is read before anything has set it.
  WEFT_UNINITIALIZED = 3,
  // A size overflows, or an allocation failed.
  WEFT_TOO_LARGE = 4,
  // A size breaks a promise of the schedule.
  WEFT_BROKEN_PROMISE = 5,
  // The library has no code that this processor can run.
  WEFT_UNSUPPORTED_CPU = 6,
  // A null or misaligned pointer, a wrong element type, an output that
  // overlaps, an unknown variable, or GPU memory that the CPU would touch.
  WEFT_BAD_ARGUMENT = 7,
  // NVIDIA's driver cannot be loaded.
  WEFT_NO_GPU_DRIVER = 8,
  // The driver finds no GPU.
  WEFT_NO_GPU = 9,
  // The GPU or its driver is too old for the kernels.
  WEFT_UNSUPPORTED_GPU = 10,
  // The GPU's memory is full.
  WEFT_GPU_OUT_OF_MEMORY = 11,
  // A kernel or another call of the driver failed.
  WEFT_GPU_FAILED = 12
} weft_status;

// A view of the caller's memory. No function keeps it, or writes to a feed.
typedef struct weft_tensor {
  // The element whose subscripts are all zero, aligned to its size.
  void *data;
  weft_type type;
  int32_t rank;
  // The extents, outermost first. Unused at rank 0.
  const int64_t *shape;
  // In elements, or NULL for a dense tensor. The innermost stride is 1. The
  // others are free, so a crop needs no copy.
  const int64_t *strides;
} weft_tensor;
)";

static void printSharedTypes(raw_ostream &os) {
  os << "#ifndef WEFT_LIBRARY_TYPES\n#define WEFT_LIBRARY_TYPES\n\n"
        "// WEFT_I1 is a byte that holds 0 or 1.\n"
        "typedef enum weft_type {\n";
  llvm::interleave(
      llvm::enumerate(elementTypeNames), os,
      [&](auto type) {
        os << "  WEFT_" << type.value().upper() << " = " << type.index() + 1;
      },
      ",\n");
  os << "\n} weft_type;\n"
     << statusAndTensor
     << "\n// A call that fails says why here, unless it is given NULL.\n"
        "typedef struct weft_error {\n  char message["
     << messageBytes << "];\n} weft_error;\n\n#endif // WEFT_LIBRARY_TYPES\n";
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

  void addTensors(StringRef prefix, ArrayRef<TensorSignature> tensors) {
    for (const TensorSignature &tensor : tensors)
      add("const weft_tensor *", prefix, tensor);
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
     << "\n// Returns a state in which no variable is initialized, or NULL if "
        "there is\n// no memory.\n"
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
  os << "\n// Runs the entry " << quote(entry.name) << ".\n";
  Prototype run(os);
  run.addTensors("feed_", entry.feeds);
  run.addTensors("fetch_", entry.outputs);
  if (!graph.variables.empty())
    run.add(graph.getCName("state") + " *state");
  run.declare(graph.getCName(entry.name));

  os << "\n// Finds the shapes of that entry's outputs. Only a feed of rank 0 "
        "needs data.\n";
  Prototype shapes(os);
  shapes.addTensors("feed_", entry.feeds);
  for (const TensorSignature &output : entry.outputs)
    if (int64_t rank = output.type.getRank())
      shapes.add("int64_t ", "shape_", output, "[" + Twine(rank) + "]");
  shapes.declare(graph.getCName(entry.name, "_shapes"));
}

static void printGpuPart(raw_ostream &os, const GraphSignature &graph) {
  os << R"(
// Kernels run on the first CUDA device, in its primary context and its default
// stream, and have finished when a call returns. A feed or an output that only
// kernels touch may lie in that device's memory, and is then used in place.
// Any other, and any that a _shapes function reads, must be in the host's.
// Link a static library with -ldl and -lpthread as well.
//
// From now on, each run of kernels on this thread stores in `milliseconds` the
// time that they take, without copies. NULL ends that.
void )"
     << graph.getCName("time_kernels") << "(double *milliseconds);\n";
}

std::string weft::buildHeader(const Interface &interface,
                              ArrayRef<std::string> processors) {
  std::string declarations;
  llvm::raw_string_ostream os(declarations);
  for (const GraphSignature &graph : interface) {
    os << "\n// ---- The graph " << quote(graph.name) << " ----\n"
       << "\n// Returns the processor whose code runs here, or NULL if none "
          "can.\nconst char *"
       << graph.getCName("cpu") << "(void);\n";
    if (graph.usesGpu)
      printGpuPart(os, graph);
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
// Link a static library with -lm and -fopenmp.

)" << "#ifndef "
        << guard << "\n#define " << guard
        << "\n\n#include <stdint.h>\n\n"
           "#ifdef __cplusplus\nextern \"C\" {\n#endif\n\n";
  printSharedTypes(whole);
  whole << declarations << "\n#ifdef __cplusplus\n}\n#endif\n\n#endif // "
        << guard << "\n";
  return header;
}
