//===- Fuzzer.cpp - A libFuzzer target for the importer -------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Any bytes must give an error, or else a graph that verifies. A `.meta`
// file may be followed by its checkpoint's index and shard, each after `mark`.
//
//===----------------------------------------------------------------------===//

#include "Frontend/TensorFlow.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Verifier.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/VirtualFileSystem.h"

#include <random>

using namespace mlir;
using namespace mlir::weft;

constexpr StringRef mark = "<next file>";

static void checkVerifies(OwningOpRef<graph::GraphOp> graph) {
  if (!graph)
    return;
  OwningOpRef<ModuleOp> module = ModuleOp::create(graph->getLoc());
  module->push_back(graph.release());
  ScopedDiagnosticHandler stop(module->getContext(), [](Diagnostic &error) {
    llvm::report_fatal_error("the import is invalid: " + Twine(error.str()));
  });
  std::ignore = verify(*module);
}

/// The numbers, names and types after the colons of a text file.
static SmallVector<StringRef> findValues(StringRef text) {
  SmallVector<StringRef> values;
  while (!(text = text.split(": ").second).empty())
    values.push_back(text.take_until(llvm::isSpace));
  return values;
}

// NOLINTBEGIN(readability-identifier-naming): libFuzzer chooses these names.

extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  MLIRContext context(MLIRContext::Threading::DISABLED);
  context.getDiagEngine().registerHandler([](Diagnostic &) {});
  auto [model, checkpoint] = StringRef(data, size).split(mark);
  auto [index, shard] = checkpoint.split(mark);
  llvm::vfs::InMemoryFileSystem files;
  files.addFile("/fuzz.index", 0, llvm::MemoryBuffer::getMemBufferCopy(index));
  files.addFile("/fuzz.data-00000-of-00001", 0,
                llvm::MemoryBuffer::getMemBufferCopy(shard));
  auto graph = tensorflow::Graph::parse({model, "/fuzz.meta"}, context,
                                        index.empty() ? nullptr : &files);
  if (!graph)
    return 0;
  checkVerifies(graph->translate({}));

  tensorflow::Entry entry = {"run", {}, {}};
  for (const tensorflow::Endpoint &endpoint : graph->getEndpoints())
    if (endpoint.isOutput)
      entry.fetches.push_back(endpoint.name.str());
  for (const tensorflow::Signature &signature : graph->getSignatures())
    entry.fetches.assign(signature.outputs.begin(), signature.outputs.end());
  checkVerifies(graph->translate(entry));
  return 0;
}

extern "C" size_t LLVMFuzzerMutate(char *data, size_t size, size_t maxSize);

/// Few changes of bytes get past the parser, so most here replace one value of
/// a text file by another of its kind.
extern "C" size_t LLVMFuzzerCustomMutator(char *data, size_t size,
                                          size_t maxSize, unsigned seed) {
  std::minstd_rand random(seed);
  SmallVector<StringRef> values =
      findValues(StringRef(data, size).split(mark).first);
  // Half of the changes to a model with a checkpoint are to its index.
  StringRef index = StringRef(data, size).split(mark).second.split(mark).first;
  if (!index.empty() && random() % 2 == 0) {
    LLVMFuzzerMutate(data + (index.data() - data), index.size(), index.size());
    return size;
  }
  if (values.empty() || random() % 4 == 0)
    return LLVMFuzzerMutate(data, size, maxSize);

  StringRef old = values[random() % values.size()];
  llvm::append_values(values, "0", "1", "-1", "-2", "65537", "2147483647",
                      "-2147483648", "9223372036854775807",
                      "-9223372036854775808", "DT_BOOL", "DT_UINT8", "DT_HALF");
  auto getKind = [](StringRef value) {
    return value.find_first_not_of("-0123456789") ? '0' : value.front();
  };
  llvm::erase_if(
      values, [&](StringRef value) { return getKind(value) != getKind(old); });
  std::string text(data, size);
  text.replace(old.data() - data, old.size(),
               values[random() % values.size()].str());
  return text.copy(data, maxSize);
}

// NOLINTEND(readability-identifier-naming)
