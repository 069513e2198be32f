//===- Importer.h - Imports the nodes that one run needs --------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// TensorFlow's edges carry more than values. An output may be a reference to a
// variable, which is read only where something computes with it; it may come
// after assigns; and it may exist only under a condition. The importer tracks
// all three, and so an Identity, a Switch or a control edge needs no op of its
// own.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_FRONTEND_TENSORFLOW_IMPORTER_H
#define WEFT_LIB_FRONTEND_TENSORFLOW_IMPORTER_H

#include "ConstantFolder.h"

#include <map>

namespace mlir::weft::tensorflow {

/// A scalar `i1` node, and the value that it must have.
using Literal = std::pair<FlatSymbolRefAttr, bool>;

/// When a node runs, or an output exists.
struct Flow {
  /// The assigns, or groups of them, that come before.
  SmallVector<Attribute> writes;
  /// All of these hold.
  SmallVector<Literal> condition;
  /// It is in a branch that is known not to be taken.
  bool isDead = false;

  /// Makes this come after `other` too.
  void join(const Flow &other);
};

struct Output {
  /// For a reference, it has the value as of `flow`, and may be null.
  FlatSymbolRefAttr symbol;
  RankedTensorType type;
  Flow flow;
  /// Set for a reference or a handle.
  std::optional<unsigned> variable = std::nullopt;
  /// Set if `symbol` only repeats this other node.
  FlatSymbolRefAttr original = nullptr;
  /// Whether `symbol` was made for this output, and comes after its writes.
  bool isOwn = true;
  /// Set for a list whose first write will decide the shape of its items. Until
  /// then they are scalars. Gives the list with items of that shape.
  std::function<FlatSymbolRefAttr(RankedTensorType)> reshape = nullptr;

  /// Settles such a list, if `like` has its length and its element type.
  void settle(RankedTensorType like);
};

class Importer {
public:
  enum class Mode : uint8_t {
    /// What an entry needs.
    Run,
    /// The same, but it makes up the feeds and the shapes that are not given.
    Translate,
    /// Like `Translate`, for any run: every node has a symbol that may be fed,
    /// and none is known to run with another.
    TranslateAll,
  };

  Importer(const NodeTable &table, GraphBuilder &builder, Mode mode)
      : table(table), builder(builder), mode(mode), folder(builder) {}

  /// An importer is good for one call of either of these.
  LogicalResult importEntry(const Entry &entry, graph::EntryOp op);
  LogicalResult importAll(ArrayRef<Feed> feeds);

  /// Returns null if the output cannot be imported without feeds.
  static RankedTensorType inferType(const NodeTable &table, Port port);

private:
  class NodeInputs;

  // Entries.cpp
  LogicalResult addFeeds(ArrayRef<Feed> feeds);
  LogicalResult addFeed(Port port, const Feed &feed);
  LogicalResult importAncestors(ArrayRef<Port> roots);
  FailureOr<FlatSymbolRefAttr> fetch(Port port);
  /// Returns a node like the fetch `symbol` that also runs `effects`.
  FlatSymbolRefAttr followEffects(Port port, FlatSymbolRefAttr symbol);

  // Importer.cpp
  LogicalResult import(const Node &node);
  LogicalResult importConstant(const Node &node, const Flow &flow);
  LogicalResult importPlaceholder(const Node &node);
  LogicalResult importDefault(const Node &node, const Flow &flow);
  void importIdentity(const Node &node, const Flow &flow);
  void importNoOp(const Node &node, Flow &flow);
  /// Leaves a fed output as it is.
  void define(const Node &node, unsigned position, Output output);
  Output getInput(const Node &node, unsigned position) const {
    return outputs.at(node.inputs[position]);
  }

  // Computes.cpp
  LogicalResult importCompute(const Node &node, const Flow &flow);
  FailureOr<SmallVector<Output>> buildCompute(const Node &node,
                                              const Flow &flow,
                                              const Twine &name, NameKind kind);
  /// `output` under the name that the file gives to `port`.
  Output copy(const Output &output, Port port);

  // State.cpp
  LogicalResult importVariable(const Node &node, const Flow &flow);
  void importRead(const Node &node, const Flow &flow);
  void importIsInitialized(const Node &node, const Flow &flow);
  LogicalResult importAssign(const Node &node, Flow &flow);
  LogicalResult importUpdate(const Node &node, Flow &flow);
  FailureOr<unsigned> getTarget(const Node &node, unsigned position,
                                const Flow &flow);
  /// A tensor with the value that `user` sees. Reads a reference.
  Output getValue(const Output &output, const Node &user, const Flow &flow);
  Output read(unsigned variable, const Node &user, const Flow &flow,
              const Twine &name, NameKind kind);
  template <typename AssignOp>
  FlatSymbolRefAttr assign(unsigned variable, FlatSymbolRefAttr value,
                           Location loc, Flow flow, const Twine &name,
                           NameKind kind);
  /// Two updates of a variable that the file leaves unordered must both count.
  void followLastAssign(Flow &flow, unsigned variable) const;
  /// Returns the number of earlier runs, and the assign that counts this one.
  std::pair<Output, FlatSymbolRefAttr> countRun(const Node &node);

  // Conditions.cpp
  LogicalResult importSwitch(const Node &node, const Flow &flow);
  LogicalResult importMerge(const Node &node, Flow &flow);
  LogicalResult importAssert(const Node &node, const Flow &flow);
  /// Keeps what can fail in `compute` from doing so in a branch not taken.
  void guardChecks(ComputeBuilder &compute, const Flow &flow);
  /// A node that is true unless `goesOn` is and `flow` holds.
  FlatSymbolRefAttr buildUntil(const Node &test, FlatSymbolRefAttr goesOn,
                               const Flow &flow);
  /// Fails the run unless `holds` does, or `flow` does not.
  void require(Location loc, const Twine &name, FlatSymbolRefAttr holds,
               const Flow &flow, const Twine &message);
  /// Fails the run if `flow` holds and the variable is uninitialized.
  void requireInitialized(unsigned variable, const Node &user,
                          const Flow &flow);

  // Loops.cpp
  struct Loop {
    FlatSymbolRefAttr counter, repeat;
    Flow flow;
    /// The carry of each `Merge` that needs one.
    llvm::MapVector<const Node *, graph::CarryOp> carries;
    /// The `Merge`s of lists whose items had no shape at the start.
    SmallVector<const Node *> lists;
    SetVector<Attribute> effects;
  };
  Loop &getLoop(const Frame *frame);
  FlatSymbolRefAttr getCarry(const Node &merge, const Output &start);
  void importLoopMerge(const Node &node, Flow &flow);
  LogicalResult closeLoop(const Frame *frame);
  LogicalResult importExit(const Node &node, const Flow &flow);
  /// Keeps the graph valid, if some loop has been left out in part.
  void abandonOpenLoops();
  /// A list of zeros, for a node whose items have no known shape.
  void leaveItemsOpen(const Node &node, Output &list);

  const NodeTable &table;
  GraphBuilder &builder;
  const Mode mode;
  ConstantFolder folder;

  DenseMap<Port, Output> outputs;
  /// What a control edge from each imported node carries.
  DenseMap<const Node *, Flow> flows;
  DenseSet<Port> fed;
  SmallVector<Attribute> placeholders;
  DenseMap<unsigned, FlatSymbolRefAttr> lastAssigns;
  /// The nodes that write or can fail, and so run even if no value is needed.
  SetVector<Attribute> effects;
  std::map<const Frame *, Loop> loops;
};

} // namespace mlir::weft::tensorflow

#endif // WEFT_LIB_FRONTEND_TENSORFLOW_IMPORTER_H
