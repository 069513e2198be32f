//===- Decomposer.h - The stages behind tensor ops --------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_CONVERSION_TENSORTOGRAPH_DECOMPOSER_H
#define WEFT_LIB_CONVERSION_TENSORTOGRAPH_DECOMPOSER_H

#include "Dialect/Graph/Nodes.h"
#include "Transforms/Graph/UniqueNames.h"
#include "Transforms/Utils/Sizes.h"
#include "mlir/IR/Builders.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

#include <deque>
#include <variant>

namespace mlir::weft {

class BodyBuilder;

/// Where the elements of a tensor-typed value come from.
struct TensorValue {
  SmallVector<Size> extents;
  /// A type that a stage can yield.
  Type element;
  /// A stage, and a position in its tuple.
  graph::StageOp stage;
  unsigned position = 0;
  /// A tensor node. With a stage as well, it is that stage's realization.
  FlatSymbolRefAttr tensor;
  /// With neither, all elements are this scalar or attribute, or else zero.
  OpFoldResult splat;
  /// The elements of a constant.
  DenseElementsAttr elements;

  unsigned getRank() const { return extents.size(); }
};

/// The type in which stages and tensors hold elements of `type`, or null.
Type getStoredType(Type type);

/// The type of a tensor node for `value`.
RankedTensorType getNodeType(const TensorValue &value);

/// Whether `type` is a tensor that stages can stand for.
bool isSupportedTensor(Type type);

/// Creates the nodes that do the work of the ops in one graph's computes. Every
/// function that can fail has reported why.
class Decomposer {
public:
  explicit Decomposer(graph::GraphOp graph);

  /// New nodes go in front of `compute`. Its arguments must be bound next.
  void start(graph::ComputeOp compute, bool mayRegroup);
  LogicalResult decompose(Block &block);
  /// The nodes that check the compute that was started last.
  ArrayRef<Attribute> getRequirements() const {
    return requirements.getArrayRef();
  }

  TensorValue &lookup(Value tensor) { return *tensors.at(tensor); }
  /// Requires the static extents of the type of `tensor`.
  void bind(Value tensor, TensorValue value, Location loc);
  TensorValue describeNode(Operation *node, RankedTensorType type);
  /// What holds a scalar that a loop carries or gives, or null for any other.
  TensorValue *findStored(Value scalar) const { return tensors.lookup(scalar); }

  /// The type of a placeholder whose value a size has.
  Type getParameterType(FlatSymbolRefAttr name) const {
    return parameters.at(name);
  }

  /// Creates a stage, and binds `result` to it. `body` returns the element, or
  /// null after an error. By default the loops are named as the op asks.
  LogicalResult defineStage(OpResult result, ArrayRef<Size> extents,
                            function_ref<Value(BodyBuilder &)> body,
                            ArrayAttr loops = nullptr);
  TensorValue createConstant(Location loc, const Twine &name,
                             ElementsAttr elements);
  graph::StageOp createStage(Location loc, const Twine &name, ArrayAttr loops,
                             TypeRange types);
  /// The reduction variables run from 0 to `extents`.
  graph::UpdateOp createUpdate(graph::StageOp stage, ArrayAttr loops,
                               ArrayRef<Size> extents);
  /// All stages and updates that were created, in no order.
  SmallVector<Operation *> getDefinitions() const;
  /// Gives `value` a stage that yields nothing else, if it has none.
  LogicalResult ensureOwnStage(TensorValue &value, Location loc,
                               const Twine &name);
  /// Gives `value` a tensor node, if it has none.
  LogicalResult ensureTensor(TensorValue &value, Location loc);
  /// Makes all reads of `value` go to a tensor node, and so share one copy.
  LogicalResult store(TensorValue &value, Location loc);
  /// Lets `stage` be computed beyond the tensors behind it, where its values
  /// are then arbitrary.
  void tolerateOverrun(graph::StageOp stage);

  /// The value of an integer scalar, or null if it depends on data. Requires
  /// the arithmetic behind it not to wrap.
  Size findSize(OpFoldResult scalar);
  /// Likewise, but reports that at `user`, and requires it not to be negative.
  FailureOr<SmallVector<Size>> getExtents(Operation *user,
                                          ArrayRef<OpFoldResult> scalars);
  /// Element `position` of a small integer tensor, or null as above.
  Size findElementSize(Value tensor, int64_t position);

  /// Fails the run unless `slack` is at least 0, or the current op is in a
  /// branch that is not taken.
  using Piece = std::variant<std::string, Size>;
  void require(Location loc, Size slack, ArrayRef<Piece> message);
  /// `what` completes "the shapes do not fit: ...".
  void requireEqual(Location loc, Size actual, Size expected,
                    const Twine &what);
  void requireExtents(OpOperand &operand, ArrayRef<Size> expected);
  /// Fails the run unless `holds` is true at every point within `extents`,
  /// or `op` is in a branch that is not taken. `claim` says that in words.
  LogicalResult requireOfData(Operation *op, const Twine &claim,
                              ArrayRef<Size> extents,
                              function_ref<Value(BodyBuilder &)> holds);

  Sizes sizes;
  UniqueNames names;
  OpBuilder builder;
  /// Whether reductions may be regrouped.
  bool mayRegroup = false;
  /// The op that is being decomposed.
  Operation *current = nullptr;
  /// Whether the current branch has required something that may not hold, since
  /// it is computed even if it is not taken. Any read may then lie outside.
  bool isDoubtful = false;
  /// The loops that are nodes, and not part of a body.
  DenseSet<Operation *> graphLoops;

  /// Whether `insertion` can revise its `destination` in place, with an update.
  bool canPatch(Operation *insertion, Value destination);
  /// The stage for that update. It is bound to the result of `insertion`.
  FailureOr<graph::StageOp> startPatch(Operation *insertion, Value destination);

private:
  struct Scalar {
    Size size;
    /// If not null, `size` is right only where this is at least 0.
    Size slack = nullptr;
    SmallVector<OpFoldResult, 2> inputs = {};
  };

  LogicalResult decompose(Operation *op);
  LogicalResult decomposeConstant(arith::ConstantOp op);
  LogicalResult decomposeElementwise(Operation *op);
  LogicalResult decomposeBranch(Operation *op);
  LogicalResult decomposeAssertion(Operation *op);
  LogicalResult decomposeLoop(LoopLikeOpInterface op);
  LogicalResult decomposeScalarLoop(Operation *op);
  FailureOr<FlatSymbolRefAttr> defineUntil(Operation *op, Value goesOn);
  /// A tensor or a scalar, in a tensor node.
  FailureOr<TensorValue> toNode(Value value);
  void bindNode(Value value, const TensorValue &node);
  SmallVector<Size> clampExtents(ArrayRef<Size> extents);
  LogicalResult requireOfData(Operation *op, Location loc, const Twine &message,
                              ArrayRef<Size> extents,
                              function_ref<Value(BodyBuilder &)> holds);
  /// Like `findSize`, but requires nothing.
  Size evaluate(OpFoldResult scalar);
  OpFoldResult findElement(Value tensor, int64_t position);
  Scalar computeScalar(Operation *op);

  std::deque<TensorValue> storage;
  DenseMap<Value, TensorValue *> tensors;
  DenseMap<Value, Scalar> scalars;
  /// The scalars whose slack has been required, and under which guard.
  DenseSet<std::pair<Value, Size>> exact;
  /// Each stage and its update, by the stage's name.
  DenseMap<Attribute, SmallVector<Operation *, 2>> definitions;
  DenseMap<Attribute, Type> parameters;
  DenseSet<Attribute> tolerant, carries, patches;
  DenseMap<Attribute, FlatSymbolRefAttr> knownRequirements;
  SetVector<Attribute> requirements;
  /// True where the current ops run, as far as that depends on sizes.
  Size guard;
  /// Whether that depends on data too.
  bool dependsOnData = false;
  /// Whether any branch has been doubtful, and so an extent may be negative.
  bool hasDoubts = false;
  /// The results of refused ops, unless zeros can stand in for them.
  DenseSet<Value> lost;
  /// Whether a requirement could not be built.
  bool hasFailed = false;
};

/// Each returns nothing if `op` is none of its kind.
std::optional<LogicalResult> decomposeLinalgOp(Decomposer &decomposer,
                                               Operation *op);
std::optional<LogicalResult> decomposeTensorOp(Decomposer &decomposer,
                                               Operation *op);
std::optional<LogicalResult> decomposeReshape(Decomposer &decomposer,
                                              Operation *op);
std::optional<LogicalResult> decomposeGather(Decomposer &decomposer,
                                             Operation *op);
std::optional<LogicalResult> decomposeTiling(Decomposer &decomposer,
                                             Operation *op);
std::optional<LogicalResult> decomposeTMTensorOp(Decomposer &decomposer,
                                                 Operation *op);
std::optional<LogicalResult> decomposeWinograd(Decomposer &decomposer,
                                               Operation *op);

/// Whether `loop` only computes scalars, and so fits the body of a stage.
bool isScalarLoop(Operation *loop);

/// Leaves `scf.for` and `scf.while` in the forms that a `Decomposer` takes.
LogicalResult normalizeLoops(graph::ComputeOp compute);

/// Reports that Weft cannot take `op`.
InFlightDiagnostic refuse(Operation *op);

} // namespace mlir::weft

#endif // WEFT_LIB_CONVERSION_TENSORTOGRAPH_DECOMPOSER_H
