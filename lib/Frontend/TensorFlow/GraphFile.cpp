//===- GraphFile.cpp - Parses the files that hold a GraphDef --------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "GraphFile.h"
#include "Support/Suggestions.h"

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

/// Rewords protobuf's complaint about a field, which names Weft's own messages.
static LogicalResult reportUnknownField(Location loc, StringRef complaint) {
  if (!complaint.consume_front("Message type \""))
    return failure();
  auto [type, field] = complaint.split("\" has no field named \"");
  const protobuf::Descriptor *message =
      protobuf::DescriptorPool::generated_pool()->FindMessageTypeByName(
          type.str());
  if (!message || !field.consume_back("\""))
    return failure();
  SmallVector<StringRef> fields;
  for (int i : llvm::seq(message->field_count()))
    fields.push_back(message->field(i)->name());
  for (int i : llvm::seq(message->reserved_name_count()))
    fields.push_back(message->reserved_name(i));
  InFlightDiagnostic error = emitError(loc) << "TensorFlow has no field '"
                                            << field << "' here";
  weft::suggestNames(error, field, fields, "fields");
  return success();
}

namespace {
/// Reports the first error; the others follow from it.
struct FirstError final : protobuf::io::ErrorCollector {
  explicit FirstError(StringAttr path) : path(path) {}

  void AddError(int line, int column, const std::string &message) override {
    if (std::exchange(isReported, true))
      return;
    StringRef text = StringRef(message).rtrim('.');
    Location loc = locate(path, line, column);
    if (failed(reportUnknownField(loc, text)))
      emitError(loc) << text.take_front().lower() << text.substr(1);
  }

  StringAttr path;
  bool isReported = false;
};

/// A message, and where its parts lie in the text.
struct Located {
  const protobuf::FieldDescriptor *getField(const char *name) const {
    return type->FindFieldByName(name);
  }
  Located enter(const char *name, int index = -1) const {
    return {getField(name)->message_type(),
            positions->GetTreeForNested(getField(name), index)};
  }

  const protobuf::Descriptor *type;
  const Positions *positions;
};
} // namespace

static void
recordPositions(const protobuf::RepeatedPtrField<proto::NodeDef> &nodes,
                Located parent, const char *field, StringAttr path,
                GraphFile &result) {
  // The nodes of a list, `node: [{...}, {...}]`, have no position of their own.
  for (int i : llvm::seq(nodes.size())) {
    Located node = parent.enter(field, i);
    auto start = node.positions->GetLocation(node.getField("name"), -1);
    if (start.line < 0)
      start = parent.positions->GetLocation(parent.getField(field), i);
    result.positions[&nodes[i]] = locate(path, start.line, start.column);
  }
}

static LogicalResult parseText(StringRef text, StringAttr path,
                               GraphFile &result) {
  // Only a line feed ends a comment for protobuf.
  std::string withLineFeeds;
  if (text.contains('\r')) {
    withLineFeeds = text;
    for (auto [position, letter] : llvm::enumerate(withLineFeeds))
      if (letter == '\r' && !text.substr(position).starts_with("\r\n"))
        letter = '\n';
    text = withLineFeeds;
  }

  FirstError errors(path);
  Positions root;
  protobuf::TextFormat::Parser parser;
  parser.SetRecursionLimit(maxNesting);
  parser.RecordErrorsTo(&errors);
  parser.WriteLocationsTo(&root);
  protobuf::io::ArrayInputStream stream(text.data(), int(text.size()));
  proto::TextFile file;
  if (!parser.Parse(&stream, &file) || errors.isReported)
    return failure();

  bool isGraphDef = !file.node().empty() || file.has_library();
  if (isGraphDef + file.has_graph_def() + !file.meta_graphs().empty() > 1)
    return emitUnreadable(path) << "it may have only one of the fields 'node', "
                                   "'graph_def' and 'meta_graphs'";
  Located place = {proto::TextFile::descriptor(), &root};
  proto::MetaGraphDef &meta = result.meta;
  if (!file.meta_graphs().empty() && file.meta_graphs(0).has_graph_def()) {
    warnOfOtherGraphs(path, file.meta_graphs_size());
    result.kind = GraphFile::Kind::SavedModel;
    meta.Swap(file.mutable_meta_graphs(0));
    place = place.enter("meta_graphs", 0).enter("graph_def");
  } else if (file.has_graph_def()) {
    result.kind = GraphFile::Kind::MetaGraph;
    meta.mutable_graph_def()->Swap(file.mutable_graph_def());
    meta.mutable_saver_def()->Swap(file.mutable_saver_def());
    meta.mutable_signature_def()->Swap(file.mutable_signature_def());
    place = place.enter("graph_def");
  } else {
    proto::GraphDef &graph = *meta.mutable_graph_def();
    graph.mutable_node()->Swap(file.mutable_node());
    graph.mutable_library()->Swap(file.mutable_library());
    graph.mutable_versions()->Swap(file.mutable_versions());
  }

  recordPositions(result.getGraph().node(), place, "node", path, result);
  for (auto [i, function] :
       llvm::enumerate(result.getGraph().library().function()))
    recordPositions(function.node_def(),
                    place.enter("library").enter("function", int(i)),
                    "node_def", path, result);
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
                                 GraphFile &result) {
  auto parse = [&](protobuf::Message &message) {
    return message.ParseFromArray(bytes.data(), int(bytes.size()));
  };
  if (proto::SavedModel model; parse(model) && !model.meta_graphs().empty() &&
                               holdsGraph(model.meta_graphs(0))) {
    warnOfOtherGraphs(path, model.meta_graphs_size());
    result.kind = GraphFile::Kind::SavedModel;
    result.meta.Swap(model.mutable_meta_graphs(0));
    return success();
  }
  if (proto::MetaGraphDef meta; parse(meta) && holdsGraph(meta)) {
    result.kind = GraphFile::Kind::MetaGraph;
    result.meta.Swap(&meta);
    return success();
  }
  if (parse(*result.meta.mutable_graph_def()))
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

  GraphFile result;
  if (failed(isText(bytes) ? parseText(bytes, path, result)
                           : parseBinary(bytes, path, result)))
    return failure();
  if (result.getGraph().node().empty())
    return emitUnreadable(path) << "it holds no TensorFlow nodes";
  return result;
}
