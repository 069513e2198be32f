//===- GraphFile.cpp - Parses the files that hold a GraphDef --------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "GraphFile.h"

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/Diagnostics.h"
#include "llvm/ADT/StringExtras.h"

#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <google/protobuf/text_format.h>

using namespace mlir;
using namespace mlir::weft::tensorflow;
namespace protobuf = google::protobuf;
using Positions = protobuf::TextFormat::ParseInfoTree;

/// The limit that protobuf itself sets for binary files.
constexpr int maxNesting = 100;

static InFlightDiagnostic emitUnreadable(StringAttr path) {
  return emitError(UnknownLoc::get(path.getContext()))
         << "cannot read '" << path.getValue() << "': ";
}

static void warnOfOtherGraphs(StringAttr path, int count) {
  if (count > 1)
    emitWarning(UnknownLoc::get(path.getContext()))
        << "'" << path.getValue() << "' holds " << count
        << " graphs; only the first is read";
}

//===----------------------------------------------------------------------===//
// Text
//===----------------------------------------------------------------------===//

/// Protobuf counts lines and columns from 0.
static Location locate(StringAttr path, int line, int column) {
  if (line < 0)
    return UnknownLoc::get(path.getContext());
  return FileLineColLoc::get(path, line + 1, column + 1);
}

namespace {
/// Reports the first error; the others follow from it.
struct FirstError final : protobuf::io::ErrorCollector {
  explicit FirstError(StringAttr path) : path(path) {}

  void AddError(int line, int column, const std::string &message) override {
    if (std::exchange(isReported, true))
      return;
    StringRef text = StringRef(message).rtrim('.');
    emitError(locate(path, line, column))
        << text.take_front().lower() << text.substr(1);
  }

  StringAttr path;
  bool isReported = false;
};
} // namespace

template <typename Message>
static const protobuf::FieldDescriptor *getField(const char *name) {
  return Message::descriptor()->FindFieldByName(name);
}

static LogicalResult parseText(StringRef text, StringAttr path,
                               GraphFile &result) {
  FirstError errors(path);
  Positions root;
  protobuf::TextFormat::Parser parser;
  parser.AllowUnknownField(true);
  parser.SetRecursionLimit(maxNesting);
  parser.RecordErrorsTo(&errors);
  parser.WriteLocationsTo(&root);
  protobuf::io::ArrayInputStream stream(text.data(), int(text.size()));
  proto::TextFile file;
  if (!parser.Parse(&stream, &file) || errors.isReported)
    return failure();

  const Positions *positions = &root;
  const auto *nodeField = getField<proto::GraphDef>("node");
  if (!file.meta_graphs().empty() && file.meta_graphs(0).has_graph_def()) {
    warnOfOtherGraphs(path, file.meta_graphs_size());
    result.graph.Swap(file.mutable_meta_graphs(0)->mutable_graph_def());
    positions =
        root.GetTreeForNested(getField<proto::TextFile>("meta_graphs"), 0)
            ->GetTreeForNested(getField<proto::MetaGraphDef>("graph_def"), -1);
  } else if (file.has_graph_def()) {
    result.graph.Swap(file.mutable_graph_def());
    positions =
        root.GetTreeForNested(getField<proto::TextFile>("graph_def"), -1);
  } else {
    result.graph.mutable_node()->Swap(file.mutable_node());
    result.graph.mutable_versions()->Swap(file.mutable_versions());
    nodeField = getField<proto::TextFile>("node");
  }

  // The nodes of a list, `node: [{...}, {...}]`, have no position of their own.
  for (int i = 0; i < result.graph.node_size(); ++i) {
    auto start = positions->GetTreeForNested(nodeField, i)
                     ->GetLocation(getField<proto::NodeDef>("name"), -1);
    if (start.line < 0)
      start = positions->GetLocation(nodeField, i);
    result.positions.push_back(locate(path, start.line, start.column));
  }
  return success();
}

//===----------------------------------------------------------------------===//
// Binary
//===----------------------------------------------------------------------===//

/// One message may parse as another, but then no node has an op.
static bool holdsGraph(const proto::MetaGraphDef &meta) {
  const proto::GraphDef &graph = meta.graph_def();
  return !graph.node().empty() && !graph.node(0).op().empty();
}

static LogicalResult parseBinary(StringRef bytes, StringAttr path,
                                 proto::GraphDef &graph) {
  auto parse = [&](protobuf::Message &message) {
    return message.ParseFromArray(bytes.data(), int(bytes.size()));
  };
  if (proto::SavedModel model; parse(model) && !model.meta_graphs().empty() &&
                               holdsGraph(model.meta_graphs(0))) {
    warnOfOtherGraphs(path, model.meta_graphs_size());
    graph.Swap(model.mutable_meta_graphs(0)->mutable_graph_def());
    return success();
  }
  if (proto::MetaGraphDef meta; parse(meta) && holdsGraph(meta)) {
    graph.Swap(meta.mutable_graph_def());
    return success();
  }
  if (parse(graph))
    return success();
  return emitUnreadable(path)
         << "it is truncated or corrupt, or is no TensorFlow graph";
}

/// The tags and lengths that start a binary file include control characters.
static bool isText(StringRef bytes) {
  return llvm::none_of(bytes.take_front(256), [](unsigned char byte) {
    return byte < ' ' && !llvm::isSpace(char(byte));
  });
}

FailureOr<GraphFile>
weft::tensorflow::parseGraphFile(llvm::MemoryBufferRef file,
                                 MLIRContext &context) {
  auto path = StringAttr::get(&context, file.getBufferIdentifier());
  StringRef bytes = file.getBuffer();
  if (bytes.size() > size_t(std::numeric_limits<int>::max()))
    return emitUnreadable(path) << "a graph cannot be larger than 2 GiB";
  bytes.consume_front("\xEF\xBB\xBF");

  GraphFile result;
  if (failed(isText(bytes) ? parseText(bytes, path, result)
                           : parseBinary(bytes, path, result.graph)))
    return failure();
  if (result.graph.node().empty())
    return emitUnreadable(path) << "it holds no TensorFlow nodes";
  return result;
}
