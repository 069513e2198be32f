//===- GraphVerifier.cpp - Checks what nodes say of each other ------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The graph checks the names in its nodes, rather than each op its own, because
// order matters: the type of a read or a pad is only known once its own source
// has been checked.
//
//===----------------------------------------------------------------------===//

#include "Dialect/Graph/Nodes.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::weft::graph;

static bool isRunnable(Operation *node) {
  return Nodes::isTensor(node) ||
         isa<GroupOp, InitializerOp, RequireOp, RepeatOp>(node);
}

namespace {

/// What a name may refer to, where it stands.
struct Role {
  llvm::StringLiteral description;
  bool (*accepts)(Operation *);
  bool acceptsLastRead = false;
};

constexpr Role tensorRole = {"a tensor node", Nodes::isTensor};
constexpr Role feedRole = {"a tensor node", Nodes::isTensor, true};
constexpr Role afterRole = {"a tensor node or a group", isRunnable};
constexpr Role fetchRole = {"a tensor node or a group", isRunnable, true};
constexpr Role stageRole = {"a stage or a pad", Nodes::isStage};
constexpr Role updatedRole = {"a stage",
                              [](Operation *op) { return isa<StageOp>(op); }};
constexpr Role computeRole = {
    "a compute, a call or an iteration",
    [](Operation *op) { return isa<TupleOpInterface>(op); }};
constexpr Role loopRole = {"a loop",
                           [](Operation *op) { return isa<LoopOp>(op); }};
constexpr Role carryRole = {"a carry",
                            [](Operation *op) { return isa<CarryOp>(op); }};
constexpr Role repeatRole = {"a repeat",
                             [](Operation *op) { return isa<RepeatOp>(op); }};
constexpr Role variableRole = {
    "a variable", [](Operation *op) { return isa<VariableOp>(op); }};
constexpr Role readRole = {
    "a tensor node, a stage or a pad",
    [](Operation *op) { return Nodes::isTensor(op) || Nodes::isStage(op); }};
constexpr Role parameterRole = {
    "a placeholder", [](Operation *op) {
      return isa<PlaceholderOp, AliasOp, LoopOp, CarryOp>(op);
    }};

class GraphVerifier {
public:
  explicit GraphVerifier(GraphOp graph) : nodes(graph) {}

  /// Checks the names through which `node` gets its own type.
  LogicalResult verifyTypeSource(Operation *node);

  /// Checks all other names in `node`.
  LogicalResult verifyUses(Operation *node);

  /// Checks that a loop or a carry has its repeat. This comes last.
  LogicalResult verifyIsRepeated(Operation *node) const;

private:
  /// The node called `name`, or null after an error at `user`.
  Operation *resolve(Operation *user, FlatSymbolRefAttr name, const Role &role);
  LogicalResult resolveAll(Operation *user, ArrayAttr names, const Role &role);

  LogicalResult verifyFits(Operation *user, FlatSymbolRefAttr valueName,
                           Operation *destination);
  LogicalResult verifyAccess(Operation *user, Operation *target, size_t rank,
                             TypeRange types);
  LogicalResult verifyDimension(Operation *user, FlatSymbolRefAttr name,
                                uint64_t dimension);
  LogicalResult verifyAtom(Operation *user, ExtentAtomAttr atom);
  LogicalResult verifyExtent(Operation *user, ExtentAttr extent);
  LogicalResult verifyExtents(Operation *user, ArrayAttr extents);
  LogicalResult verifyBody(Block &body);

  LogicalResult verify(InitializerOp initializer);
  LogicalResult verify(StageOp stage);
  LogicalResult verify(UpdateOp update);
  LogicalResult verify(PadOp pad);
  LogicalResult verify(RealizeOp realize);
  LogicalResult verify(ComputeOp compute);
  LogicalResult verify(ResultOp result);
  LogicalResult verify(GradientOp gradient);
  LogicalResult verify(EntryOp entry);
  LogicalResult verify(AtOp read);
  LogicalResult verify(IterateOp iterate);
  LogicalResult verify(CarryOp carry);
  LogicalResult verify(RepeatOp repeat);
  LogicalResult verify(FinalOp final);

  Nodes nodes;
  /// The loops and the carries that a repeat names.
  DenseSet<Attribute> repeated;
};

} // namespace

/// Starts an error at `user` that begins with the name of `other`, and has a
/// note on it.
static InFlightDiagnostic emitErrorAbout(Operation *user, Operation *other) {
  StringRef name = Nodes::getName(other);
  InFlightDiagnostic error = emitError(user->getLoc());
  error << "'" << name << "' ";
  error.attachNote(other->getLoc()) << "'" << name << "' is declared here";
  return error;
}

//===----------------------------------------------------------------------===//
// Names, shapes and types
//===----------------------------------------------------------------------===//

Operation *GraphVerifier::resolve(Operation *user, FlatSymbolRefAttr name,
                                  const Role &role) {
  Operation *node =
      nodes.resolve(name.getValue(), user->getLoc()).value_or(nullptr);
  if (!node)
    return nullptr;
  if (!role.accepts(node)) {
    InFlightDiagnostic error = emitErrorAbout(user, node);
    error << "is a '" << node->getName() << "', but " << role.description
          << " is needed here";
    if (Nodes::isStage(node) && role.acceptsLastRead)
      error.attachNote() << "'graph.realize' makes a tensor of a stage";
    return nullptr;
  }
  auto read = dyn_cast<ReadOp>(node);
  if (read && read.getLast() && !role.acceptsLastRead) {
    emitErrorAbout(user, node) << "is a 'last' read, which can only be fetched";
    return nullptr;
  }
  return node;
}

LogicalResult GraphVerifier::resolveAll(Operation *user, ArrayAttr names,
                                        const Role &role) {
  if (names)
    for (auto name : names.getAsRange<FlatSymbolRefAttr>())
      if (!resolve(user, name, role))
        return failure();
  return success();
}

/// Checks that the tensor node `destination` can take the named value, if any.
LogicalResult GraphVerifier::verifyFits(Operation *user,
                                        FlatSymbolRefAttr valueName,
                                        Operation *destination) {
  if (!valueName)
    return success();
  Operation *value = resolve(user, valueName, tensorRole);
  if (!value)
    return failure();
  RankedTensorType actual = nodes.getTensorType(value);
  RankedTensorType expected = nodes.getTensorType(destination);
  bool sameElements =
      nodes.getResultTypes(value) == nodes.getResultTypes(destination);
  if (sameElements && succeeded(verifyCompatibleShape(actual, expected)))
    return success();
  return emitErrorAbout(user, value)
         << "has the wrong " << (sameElements ? "shape" : "element type")
         << ": it is " << actual << ", but '"
         << Nodes::getName(destination).getValue() << "' is " << expected;
}

LogicalResult GraphVerifier::verifyAccess(Operation *user, Operation *target,
                                          size_t rank, TypeRange types) {
  if (rank != nodes.getRank(target))
    return emitErrorAbout(user, target)
           << "has rank " << nodes.getRank(target)
           << ", but is used with a shape of rank " << rank;
  SmallVector<Type> expected = nodes.getResultTypes(target);
  if (!llvm::equal(types, expected))
    return emitErrorAbout(user, target)
           << "has the type (" << expected << "), but is used as (" << types
           << ")";
  return success();
}

LogicalResult GraphVerifier::verifyDimension(Operation *user,
                                             FlatSymbolRefAttr name,
                                             uint64_t dimension) {
  Operation *tensor = resolve(user, name, tensorRole);
  if (!tensor)
    return failure();
  if (dimension >= nodes.getRank(tensor))
    return emitErrorAbout(user, tensor)
           << "has rank " << nodes.getRank(tensor)
           << ", so its shape has no dimension " << dimension;
  return success();
}

LogicalResult GraphVerifier::verifyAtom(Operation *user, ExtentAtomAttr atom) {
  if (std::optional<unsigned> dimension = atom.getDimension())
    return verifyDimension(user, atom.getNode(), *dimension);
  Operation *parameter = resolve(user, atom.getNode(), parameterRole);
  if (!parameter)
    return failure();
  RankedTensorType type = nodes.getTensorType(parameter);
  if (type.getRank() != 0 || !type.getElementType().isInteger())
    return emitErrorAbout(user, parameter)
           << "has the type " << type
           << ", but 'value' needs an integer of rank 0";
  return success();
}

LogicalResult GraphVerifier::verifyExtent(Operation *user, ExtentAttr extent) {
  return success(llvm::all_of(extent.getLeaves(), [&](ExtentAtomAttr atom) {
    return succeeded(verifyAtom(user, atom));
  }));
}

LogicalResult GraphVerifier::verifyExtents(Operation *user, ArrayAttr extents) {
  return success(llvm::all_of(extents, [&](Attribute extent) {
    return succeeded(verifyExtent(user, cast<ExtentAttr>(extent)));
  }));
}

//===----------------------------------------------------------------------===//
// Ops
//===----------------------------------------------------------------------===//

LogicalResult GraphVerifier::verify(AtOp read) {
  Operation *source = resolve(read, read.getSourceAttr(),
                              read.getFill() ? tensorRole : readRole);
  if (!source)
    return failure();
  return verifyAccess(read, source, read.getMap().getNumResults(),
                      read.getResultTypes());
}

LogicalResult GraphVerifier::verifyBody(Block &body) {
  WalkResult walk = body.walk([&](Operation *op) -> WalkResult {
    if (auto read = dyn_cast<AtOp>(op))
      return verify(read);
    if (auto dim = dyn_cast<DimOp>(op))
      return verifyDimension(dim, dim.getSourceAttr(), dim.getDimension());
    return WalkResult::advance();
  });
  return failure(walk.wasInterrupted());
}

LogicalResult GraphVerifier::verify(InitializerOp initializer) {
  ArrayAttr names = initializer.getVariablesAttr();
  if (!names)
    return success();
  DenseSet<Operation *> listed;
  for (auto name : names.getAsRange<FlatSymbolRefAttr>()) {
    Operation *variable = resolve(initializer, name, variableRole);
    if (!variable)
      return failure();
    if (!cast<VariableOp>(variable).getInitialValue())
      return emitErrorAbout(initializer, variable) << "has no initial value";
    if (!listed.insert(variable).second)
      return emitErrorAbout(initializer, variable) << "is listed twice";
  }
  return success();
}

LogicalResult GraphVerifier::verify(StageOp stage) {
  if (stage->hasAttr(shapeAttrName)) {
    ArrayAttr shape = getShapeAttr(stage);
    if (!shape || shape.size() != nodes.getRank(stage) ||
        !llvm::all_of(shape, llvm::IsaPred<ExtentAttr>))
      return emitError(stage.getLoc(), "'graph.shape' must list a "
                                       "#graph.extent for each dimension");
    if (failed(verifyExtents(stage, shape)))
      return failure();
  }
  return verifyBody(*stage.getBody());
}

LogicalResult GraphVerifier::verify(UpdateOp update) {
  Operation *stage = resolve(update, update.getStageAttr(), updatedRole);
  if (!stage || failed(verifyExtents(update, update.getLowerBounds())) ||
      failed(verifyExtents(update, update.getUpperBounds())) ||
      failed(verifyBody(*update.getBody())))
    return failure();
  if (getExtern(stage))
    return emitError(update.getLoc(),
                     "an extern stage cannot be updated; update a copy of it");
  StoreOp store = update.getStore();
  return verifyAccess(store, stage, store.getMap().getNumResults(),
                      store.getValues().getTypes());
}

LogicalResult GraphVerifier::verify(PadOp pad) {
  Operation *source = nodes.lookup(pad.getSourceAttr());
  TypedAttr fill = pad.getFillAttr();
  Type type = fill ? getSignlessType(fill.getType())
                   : nodes.getResultTypes(source).front();
  return verifyAccess(pad, source, pad.getLoopNames().size(), type);
}

LogicalResult GraphVerifier::verify(RealizeOp realize) {
  Operation *stage = resolve(realize, realize.getStageAttr(), stageRole);
  if (!stage || failed(verifyExtents(realize, realize.getExtents())))
    return failure();
  if (nodes.getResultTypes(stage).size() != 1)
    return emitErrorAbout(realize, stage)
           << "has a tuple type; realize a stage that reads one of its values";
  return verifyAccess(realize, stage, nodes.getRank(realize),
                      nodes.getResultTypes(realize));
}

LogicalResult GraphVerifier::verify(ComputeOp compute) {
  for (auto [name, argument] :
       llvm::zip(compute.getInputs().getAsRange<FlatSymbolRefAttr>(),
                 compute.getBody()->getArguments())) {
    Operation *input = resolve(compute, name, tensorRole);
    if (!input)
      return failure();
    RankedTensorType actual = nodes.getTensorType(input);
    auto expected = cast<RankedTensorType>(argument.getType());
    bool sameElements = getSignlessType(actual.getElementType()) ==
                        getSignlessType(expected.getElementType());
    if (!sameElements || failed(verifyCompatibleShape(actual, expected)))
      return emitErrorAbout(compute, input)
             << "has the wrong " << (sameElements ? "shape" : "element type")
             << ": it is " << actual << ", but is used as " << expected;
  }
  return success();
}

LogicalResult GraphVerifier::verify(ResultOp result) {
  Operation *compute = resolve(result, result.getComputeAttr(), computeRole);
  if (!compute)
    return failure();
  size_t count = cast<TupleOpInterface>(compute).getValueTypes().size();
  if (result.getPosition() >= count)
    return emitErrorAbout(result, compute)
           << "has no result " << result.getPosition() << "; its last is "
           << count - 1;
  return success();
}

LogicalResult GraphVerifier::verify(GradientOp gradient) {
  for (FlatSymbolRefAttr name :
       {gradient.getOutputAttr(), gradient.getInputAttr()}) {
    Operation *node = resolve(gradient, name, tensorRole);
    if (!node)
      return failure();
    if (Type type = nodes.getTensorType(node).getElementType(); !type.isFloat())
      return emitErrorAbout(gradient, node)
             << "has elements of " << type
             << ", and only floats have gradients";
  }
  Operation *output = nodes.lookup(gradient.getOutputAttr());
  if (!gradient.getCotangent() && nodes.getRank(output) != 0)
    return emitErrorAbout(gradient, output)
           << "is no scalar; sum it, or give the gradient a cotangent";
  return failure(
      failed(verifyFits(gradient, gradient.getInputAttr(), gradient)) ||
      failed(verifyFits(gradient, gradient.getCotangentAttr(), output)));
}

LogicalResult GraphVerifier::verify(EntryOp entry) {
  if (failed(resolveAll(entry, entry.getFeedsAttr(), feedRole)) ||
      failed(resolveAll(entry, entry.getFetches(), fetchRole)))
    return failure();
  if (ArrayAttr commits = entry.getCommitsAttr())
    for (auto commit : commits.getAsRange<CommitAttr>()) {
      Operation *variable = resolve(entry, commit.getVariable(), variableRole);
      if (!variable || failed(verifyFits(entry, commit.getValue(), variable)))
        return failure();
    }
  return success();
}

LogicalResult GraphVerifier::verify(IterateOp iterate) {
  ExtentAttr steps = iterate.getStepsAttr();
  return failure(failed(resolveAll(iterate, iterate.getInputs(), tensorRole)) ||
                 failed(resolveAll(iterate, iterate.getStarts(), tensorRole)) ||
                 (steps && failed(verifyExtent(iterate, steps))));
}

LogicalResult GraphVerifier::verify(CarryOp carry) {
  return failure(!resolve(carry, carry.getLoopAttr(), loopRole) ||
                 failed(verifyFits(carry, carry.getStartAttr(), carry)));
}

LogicalResult GraphVerifier::verify(RepeatOp repeat) {
  Operation *loop = resolve(repeat, repeat.getLoopAttr(), loopRole);
  if (!loop)
    return failure();
  if (!repeated.insert(repeat.getLoopAttr()).second)
    return emitErrorAbout(repeat, loop) << "has a repeat already";
  for (auto [name, next] :
       llvm::zip(repeat.getCarries().getAsRange<FlatSymbolRefAttr>(),
                 repeat.getNexts().getAsRange<FlatSymbolRefAttr>())) {
    Operation *carry = resolve(repeat, name, carryRole);
    if (!carry || failed(verifyFits(repeat, next, carry)))
      return failure();
    if (cast<CarryOp>(carry).getLoopAttr() != repeat.getLoopAttr() ||
        !repeated.insert(name).second)
      return emitErrorAbout(repeat, carry)
             << "is listed twice, or belongs to another loop";
  }
  if (!repeat.getUntil())
    return success();
  Operation *until = resolve(repeat, repeat.getUntilAttr(), tensorRole);
  if (!until)
    return failure();
  if (RankedTensorType type = nodes.getTensorType(until);
      type.getRank() != 0 || !type.getElementType().isInteger(1))
    return emitErrorAbout(repeat, until)
           << "has the type " << type << ", but 'until' needs a tensor<i1>";
  return success();
}

LogicalResult GraphVerifier::verify(FinalOp final) {
  Operation *carry = resolve(final, final.getCarryAttr(), carryRole);
  Operation *repeat =
      carry ? resolve(final, final.getRepeatAttr(), repeatRole) : nullptr;
  if (!repeat)
    return failure();
  if (cast<CarryOp>(carry).getLoop() != cast<RepeatOp>(repeat).getLoop())
    return emitErrorAbout(final, carry) << "belongs to another loop";
  return success();
}

LogicalResult GraphVerifier::verifyIsRepeated(Operation *node) const {
  if (!isa<LoopOp, CarryOp>(node) || repeated.contains(Nodes::getRef(node)))
    return success();
  return emitError(node->getLoc(), "no 'graph.repeat' names '")
         << Nodes::getName(node).getValue() << "'";
}

LogicalResult GraphVerifier::verifyTypeSource(Operation *node) {
  return TypeSwitch<Operation *, LogicalResult>(node)
      .Case<ResultOp, FinalOp>([&](auto op) { return verify(op); })
      .Case<ReadOp, IsInitializedOp, AssignOpInterface>([&](auto op) {
        return success(resolve(op, op.getVariableAttr(), variableRole) !=
                       nullptr);
      })
      .Case([&](PadOp op) {
        return success(resolve(op, op.getSourceAttr(), tensorRole) != nullptr);
      })
      .Default(success());
}

LogicalResult GraphVerifier::verifyUses(Operation *node) {
  auto *dialect = cast<GraphDialect>(node->getDialect());
  if (failed(resolveAll(node, getAfterList(node), afterRole)))
    return failure();
  if (FlatSymbolRefAttr original = dialect->getCopyOfAttrHelper().getAttr(node))
    if (!resolve(node, Nodes::getRef(node), tensorRole) ||
        failed(verifyFits(node, original, node)))
      return failure();

  return TypeSwitch<Operation *, LogicalResult>(node)
      .Case([&](PlaceholderOp op) {
        return verifyFits(op, op.getDefaultValueAttr(), op);
      })
      .Case([&](VariableOp op) {
        return verifyFits(op, op.getInitialValueAttr(), op);
      })
      .Case([&](AliasOp op) { return verifyFits(op, op.getSourceAttr(), op); })
      .Case([&](AssignOpInterface op) {
        return verifyFits(op, op.getValueAttr(),
                          nodes.lookup(op.getVariableAttr()));
      })
      .Case([&](RequireOp op) { return verifyExtents(op, op.getExtents()); })
      .Case(
          [&](CallOp op) { return resolveAll(op, op.getInputs(), tensorRole); })
      .Case([&](LoopOp op) {
        return op.getSteps() ? verifyExtent(op, op.getStepsAttr()) : success();
      })
      .Case<InitializerOp, StageOp, UpdateOp, PadOp, RealizeOp, ComputeOp,
            GradientOp, EntryOp, IterateOp, CarryOp, RepeatOp>(
          [&](auto op) { return verify(op); })
      .Default(success());
}

LogicalResult GraphOp::verifyRegions() {
  for (Operation &op : getOps()) {
    if (!isa_and_present<GraphDialect>(op.getDialect()))
      return mlir::emitError(op.getLoc())
             << "a graph holds only nodes, not '" << op.getName() << "'";
    if (Nodes::getName(&op).empty())
      return mlir::emitError(op.getLoc(), "a node's name cannot be empty");
  }
  if (failed(verifySpelling(*this)))
    return failure();

  GraphVerifier verifier(*this);
  for (Operation &node : getOps())
    if (failed(verifier.verifyTypeSource(&node)))
      return failure();
  for (Operation &node : getOps())
    if (failed(verifier.verifyUses(&node)))
      return failure();
  for (Operation &node : getOps())
    if (failed(verifier.verifyIsRepeated(&node)))
      return failure();
  return success();
}
