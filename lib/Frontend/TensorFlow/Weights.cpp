//===- Weights.cpp - The saved values of variables ------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Bundle.h"
#include "NodeTable.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace mlir::weft::tensorflow;

namespace {
/// Where a checkpoint has the value of a variable.
struct Source {
  StringRef key, slice;
};
} // namespace

/// The string at `position` in a constant input, or else an empty one.
static StringRef getString(const Node &node, unsigned input,
                           unsigned position) {
  const proto::Tensor *strings =
      skipIdentities(node.inputs[input]).first->getStrings();
  if (!strings || strings->string_val().empty())
    return "";
  // The last value repeats.
  return strings->string_val(
      std::min<int>(int(position), strings->string_val_size() - 1));
}

/// Finds the assigns of restored tensors among the ancestors of `restoreAll`.
/// A variable's key is empty if the saver sets it in some other way.
static std::map<unsigned, Source> traceSaver(const Node &restoreAll) {
  std::map<unsigned, Source> sources;
  SetVector<const Node *> ancestors;
  ancestors.insert(&restoreAll);
  for (size_t i = 0; i < ancestors.size(); ++i) {
    const Node &node = *ancestors[i];
    ancestors.insert_range(node.getPredecessors());
    if (!node.is(Role::Assign) || node.inputs.size() != 2)
      continue;
    const Node &target = *skipIdentities(node.inputs[0]).first;
    if (!target.isVariable() || !target.variable)
      continue;
    Source &source = sources[*target.variable];
    auto [restore, position] = skipIdentities(node.inputs[1]);
    if (restore->getOp() == "RestoreV2" && restore->inputs.size() == 3)
      source = {getString(*restore, 1, position),
                getString(*restore, 2, position)};
  }
  return sources;
}

LogicalResult NodeTable::readWeights(StringRef path,
                                     llvm::vfs::FileSystem *files) {
  if (file.kind == GraphFile::Kind::GraphDef)
    return success();
  SmallString<128> prefix = path;
  if (file.kind == GraphFile::Kind::SavedModel) {
    llvm::sys::path::remove_filename(prefix);
    llvm::sys::path::append(prefix, "variables", "variables");
  } else {
    llvm::sys::path::replace_extension(prefix, "");
  }

  // Without a saver, TensorFlow makes one that goes by the variables' names.
  std::map<unsigned, Source> sources;
  if (const Node *saver = lookup(file.meta.saver_def().restore_op_name()).first)
    sources = traceSaver(*saver);
  else
    for (auto [position, variable] : llvm::enumerate(variables))
      if (!variable.isCounter)
        sources[position] = {variable.name, ""};

  std::optional<Bundle> bundle;
  if (files)
    bundle.emplace(*files, prefix);
  for (auto [position, source] : sources) {
    Variable &variable = variables[position];
    if (!bundle) {
      variable.whyUnsaved = "weights are read only for a model on disk";
      continue;
    }
    if (source.key.empty()) {
      variable.whyUnsaved =
          ("the saver does not take it straight from '" + prefix + ".index'")
              .str();
      continue;
    }
    llvm::Error error =
        llvm::handleErrors(bundle->read(source.key, source.slice, variable.type)
                               .moveInto(variable.saved),
                           [&](const MissingError &missing) {
                             variable.whyUnsaved = missing.getMessage();
                           });
    if (error)
      return emitError(getLoc(), toString(std::move(error)));
  }
  if (bundle)
    llvm::append_range(weightFiles, bundle->getPaths());
  return success();
}
