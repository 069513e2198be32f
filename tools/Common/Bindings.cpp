//===- Bindings.cpp - Nodes and values on a command line ------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Common/Bindings.h"

#include "IO/Literal.h"
#include "IO/TensorFile.h"
#include "llvm/Support/FileSystem.h"

using namespace mlir;
using namespace mlir::weft;

std::pair<StringRef, StringRef> weft::splitBinding(StringRef argument,
                                                   CompiledGraph &graph) {
  for (size_t end = argument.size(); end != StringRef::npos;
       end = argument.rfind('=', end)) {
    StringRef name = argument.take_front(end);
    if (graph.hasNode(name) || (name.consume_front("@") && graph.hasNode(name)))
      return {name, argument.substr(end + 1)};
  }
  return argument.split('=');
}

std::optional<DeclaredEntry> weft::findEntry(CompiledGraph &graph,
                                             StringRef name) {
  std::vector<DeclaredEntry> entries = graph.getEntries();
  for (const DeclaredEntry &entry : entries)
    if (name.empty() ? entries.size() == 1 || entry.isDefault
                     : entry.name == name)
      return entry;

  InFlightDiagnostic diag = emitError(graph.getLoc());
  if (name.empty())
    diag << "a step has nothing to run; give it --fetch or --entry";
  else
    diag << "the graph '" << graph.getName() << "' has no node '" << name
         << "' that is an entry";
  for (const DeclaredEntry &entry : entries)
    diag.attachNote(entry.loc)
        << "the graph has the entry '" << entry.name << "'";
  if (entries.empty())
    diag.attachNote() << "the graph has no entries; --list shows what to fetch";
  return std::nullopt;
}

bool weft::isLiteral(StringRef text) {
  // A file may be called `[old] cat.png`, but `1` is always a number.
  return looksLikeLiteral(text) &&
         !(text.starts_with("[") && llvm::sys::fs::exists(text));
}

llvm::Expected<Tensor> weft::readValue(StringRef text, const Endpoint &node,
                                       PictureTraits *pictures) {
  if (!isLiteral(text))
    return readTensorFile(text, *node.element, node.shape, pictures);
  // For a node of unknown rank, one value is a scalar.
  return parseLiteral(text, *node.element,
                      node.shape.value_or(ArrayRef<int64_t>()));
}
