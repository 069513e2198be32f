//===- OpContext.h - What the import of one op sees -------------*- C++ -*-===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_FRONTEND_TENSORFLOW_OPCONTEXT_H
#define WEFT_LIB_FRONTEND_TENSORFLOW_OPCONTEXT_H

#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/BuiltinTypes.h"

#include <optional>

namespace mlir::weft::tensorflow {

struct Node;

/// Builds the body of one node's `graph.compute`, at that node's location.
///
/// Every tensor has a static shape, and its integers are signless. The number
/// of inputs fits the op's definition; nothing else about them is checked. The
/// node fails if any error is reported through this class, even if the import
/// function goes on to succeed.
class OpContext : public ImplicitLocOpBuilder {
public:
  /// The importer's side of a node's inputs.
  class Inputs {
  public:
    virtual ~Inputs() = default;
    /// Unsigned types are still unsigned.
    virtual RankedTensorType getType(unsigned position) = 0;
    virtual Value getValue(unsigned position) = 0;
    virtual FailureOr<DenseElementsAttr> getConstant(unsigned position) = 0;
    virtual Value getRunCount() = 0;
    virtual bool isConstant(unsigned position) = 0;
    virtual bool settleList(unsigned position,
                            std::optional<ArrayRef<int64_t>> shape) = 0;
  };

  OpContext(const Node &node, Inputs &inputs, Block &body);

  /// The op, such as "MatMul", and the node's own name.
  StringRef getOpName() const;
  StringRef getNodeName() const;

  /// Starts an error that names the op and the node.
  InFlightDiagnostic emitError();
  bool hasFailed() const { return hasError; }

  //===--------------------------------------------------------------------===//
  // Inputs, without the control inputs
  //===--------------------------------------------------------------------===//

  unsigned getNumInputs() const;

  /// An input whose value is never asked for costs nothing at run time.
  Value getInput(unsigned position);
  SmallVector<Value> getInputs();
  RankedTensorType getInputType(unsigned position);
  ArrayRef<int64_t> getInputShape(unsigned position) {
    return getInputType(position).getShape();
  }
  bool isInputUnsigned(unsigned position);

  /// Whether `getConstantInput` would succeed.
  bool isInputConstant(unsigned position) {
    return inputs.isConstant(position);
  }

  /// The value of an input that decides a shape or an axis. It is an error if
  /// that cannot be known before the run.
  FailureOr<DenseElementsAttr> getConstantInput(unsigned position);
  /// The same, for integers of any rank in row-major order, and for just one.
  FailureOr<SmallVector<int64_t>> getIntsInput(unsigned position);
  FailureOr<int64_t> getIntInput(unsigned position);

  /// Gives `shape` to a list whose items have none yet, and returns whether
  /// they have one now. This must come before its value is asked for.
  bool settleList(unsigned position, std::optional<ArrayRef<int64_t>> shape) {
    return inputs.settleList(position, shape);
  }

  /// For an op that is `random()`: a `tensor<i64>` with the number of earlier
  /// runs of this node in the session.
  Value getRunCount() { return inputs.getRunCount(); }

  //===--------------------------------------------------------------------===//
  // Attributes
  //===--------------------------------------------------------------------===//

  bool hasAttr(StringRef name) const;

  /// The node's value, or else TensorFlow's default. Its kind has been checked.
  /// An attribute that the op does not take is false, zero or empty.
  bool getBool(StringRef name) const;
  int64_t getInt(StringRef name) const;
  float getFloat(StringRef name) const;
  StringRef getString(StringRef name) const;
  SmallVector<int64_t> getInts(StringRef name) const;
  /// Nothing if the rank is unknown.
  std::optional<SmallVector<int64_t>> getShape(StringRef name) const;

  //===--------------------------------------------------------------------===//
  // Results
  //===--------------------------------------------------------------------===//

  /// The number of outputs and their element types, as the op's definition and
  /// the node's attributes declare them. Each type is supported.
  unsigned getNumResults() const;
  Type getResultElementType(unsigned position = 0);
  bool isResultUnsigned(unsigned position = 0) const;

  /// Reports an error unless a tensor may have this shape: no negative extent,
  /// and neither an absurd rank nor an absurd size.
  LogicalResult checkShape(ArrayRef<int64_t> shape);

  /// The results are lists of zeros, whose first write decides their items'
  /// shape.
  bool leavesItemsOpen = false;

  /// Ends the import, as in `return op.setResults(sum)`. Fails if the values
  /// are not what the definition declares, or if one is null.
  LogicalResult setResults(ValueRange values);
  ArrayRef<Value> getResults() const { return results; }

private:
  const Node &node;
  Inputs &inputs;
  SmallVector<Value> results;
  bool hasError = false;
};

} // namespace mlir::weft::tensorflow

#endif // WEFT_LIB_FRONTEND_TENSORFLOW_OPCONTEXT_H
