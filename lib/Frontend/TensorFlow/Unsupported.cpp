//===- Unsupported.cpp - Reports the nodes that cannot be imported --------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Unsupported.h"

#include "llvm/ADT/StringExtras.h"

#include <map>

using namespace mlir;
using namespace mlir::weft;
using namespace mlir::weft::tensorflow;

std::string tensorflow::findUnsupported(const Node &node) {
  StringRef op = node.getOp();
  if (!node.definition)
    return node.defect.empty() ? op.str()
                               : (op + " (" + node.defect + ")").str();
  bool passesHandles =
      llvm::is_contained({Role::Identity, Role::Switch, Role::Merge,
                          Role::Enter, Role::NextIteration, Role::Exit},
                         node.definition->role);
  for (auto [position, type] : llvm::enumerate(node.outputTypes))
    if (!node.getElementType(position) && node.defect.empty() &&
        !(passesHandles &&
          (type == proto::DT_RESOURCE || type == proto::DT_VARIANT)))
      return (op + " of the type " + getTypeName(type)).str();
  return "";
}

LogicalResult tensorflow::checkSupported(ArrayRef<const Node *> nodes) {
  std::map<std::string, SmallVector<const Node *>> groups;
  for (const Node *node : nodes)
    if (std::string what = findUnsupported(*node); !what.empty())
      groups[what].push_back(node);
  if (groups.empty())
    return success();

  InFlightDiagnostic error =
      emitError(UnknownLoc::get(nodes[0]->loc.getContext()));
  error << "the run needs ops that are not supported: "
        << llvm::join(llvm::make_first_range(groups), ", ");
  constexpr size_t maxListed = 5;
  for (const auto &[what, users] : groups) {
    Diagnostic &note = error.attachNote(users.front()->loc);
    note << what << " is the op of ";
    llvm::interleaveComma(
        ArrayRef(users).take_front(maxListed), note,
        [&](const Node *node) { note << "'" << node->name << "'"; });
    if (users.size() > maxListed)
      note << " and " << users.size() - maxListed << " more";
  }
  return error;
}
