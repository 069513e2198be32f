//===- Listing.cpp - What --list prints -----------------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Listing.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::weft;
using Kind = Endpoint::Kind;

/// Prints a name as it is typed, unless it could upset a terminal.
static void printName(StringRef name, raw_ostream &os) {
  if (llvm::any_of(name.bytes(), [](uint8_t byte) { return byte < ' '; }))
    llvm::printEscapedString(name, os);
  else
    os << name;
}

static void printType(const Endpoint &node, raw_ostream &os) {
  if (node.kind == Kind::Action)
    return;
  if (!node.element) {
    os << " : unsupported";
    return;
  }
  os << " : tensor<" << (node.shape ? "" : "*x");
  for (int64_t extent : node.shape.value_or(ArrayRef<int64_t>()))
    os << (ShapedType::isDynamic(extent) ? "?" : std::to_string(extent)) << "x";
  os << node.element->str() << ">";
}

static void printNodes(StringRef role, ArrayRef<Endpoint> nodes,
                       function_ref<bool(const Endpoint &)> hasRole,
                       raw_ostream &os) {
  for (const Endpoint &node : llvm::make_filter_range(nodes, hasRole)) {
    printName(node.name, os << role << " ");
    printType(node, os);
    os << "\n";
  }
}

static void printNames(StringRef label, ArrayRef<StringRef> names,
                       raw_ostream &os) {
  if (names.empty())
    return;
  os << " " << label << " ";
  llvm::interleaveComma(names, os,
                        [&](StringRef name) { printName(name, os); });
}

void weft::printListing(CompiledGraph &graph, raw_ostream &os) {
  std::vector<Endpoint> nodes = graph.getEndpoints();
  auto is = [](Kind kind, bool onlyOutputs) {
    return [=](const Endpoint &node) {
      return node.kind == kind && (node.isOutput || !onlyOutputs);
    };
  };
  printNodes("placeholder", nodes, is(Kind::Placeholder, /*onlyOutputs=*/false),
             os);
  printNodes("variable", nodes, is(Kind::Variable, /*onlyOutputs=*/false), os);
  printNodes("output", nodes, is(Kind::OtherTensor, /*onlyOutputs=*/true), os);
  printNodes("action", nodes, is(Kind::Action, /*onlyOutputs=*/true), os);

  for (const DeclaredEntry &entry : graph.getEntries()) {
    printName(entry.name, os << "entry ");
    printNames("feeds", entry.feeds, os);
    printNames("fetches", entry.fetches, os);
    os << "\n";
  }
}
