//===- FindTensorParts.cpp - Group ops on tensors -------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// One sweep goes from consumers to producers. A part runs where its last op is,
// and an op sinks to the first part that uses it, unless the host uses it
// sooner. So no op of the host moves, and producers meet their consumers.
//
//===----------------------------------------------------------------------===//

#include "Parts.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"

using namespace mlir;
using namespace mlir::weft;

static bool hasTensor(TypeRange types) {
  return llvm::any_of(types, llvm::IsaPred<TensorType>);
}

static bool usesTensors(Operation *op) {
  return hasTensor(op->getOperandTypes()) || hasTensor(op->getResultTypes());
}

/// Whether `op` costs nothing to repeat in each part that needs it.
static bool isCheap(Operation *op) {
  while (isa_and_present<linalg::FillOp>(op) && op->getNumResults() == 1)
    op = op->getOperand(1).getDefiningOp();
  if (!op || op->getNumResults() != 1)
    return false;
  if (op->hasTrait<OpTrait::ConstantLike>() ||
      isa<tensor::EmptyOp, tensor::SplatOp, tensor::DimOp>(op))
    return true;
  // Shapes keep their formulas.
  return op->getResult(0).getType().isIndex() && op->getNumRegions() == 0 &&
         isa_and_present<arith::ArithDialect, affine::AffineDialect>(
             op->getDialect()) &&
         isMemoryEffectFree(op) &&
         llvm::all_of(op->getOperandTypes(), llvm::IsaPred<IndexType>);
}

/// Whether `op` takes a piece out of a destination, or puts one back. That
/// costs the host nothing, where Weft would go over the whole tensor.
static bool movesPiece(Operation *op) {
  if (isa<tensor::InsertSliceOp, tensor::InsertOp>(op)) {
    while (isa_and_present<tensor::InsertSliceOp, tensor::InsertOp>(op))
      op = op->getOperand(1).getDefiningOp();
    return !isCheap(op);
  }
  return isa<tensor::ExtractSliceOp>(op) &&
         !isCheap(op->getOperand(0).getDefiningOp()) &&
         llvm::any_of(op->getUses(), [](OpOperand &use) {
           auto user = dyn_cast<DestinationStyleOpInterface>(use.getOwner());
           return user && user.isDpsInit(&use);
         });
}

bool weft::isBetterInHost(Operation *op) {
  return isa<scf::ForallOp>(op) || movesPiece(op);
}

/// A callee is compiled by itself.
static bool staysInSilence(Operation *op) {
  if (isa_and_present<bufferization::BufferizationDialect>(op->getDialect()) ||
      op->hasTrait<OpTrait::IsTerminator>() || isBetterInHost(op))
    return true;
  return op
      ->walk([](Operation *inner) {
        return WalkResult(
            failure(isa<scf::ForallOp>(inner) ||
                    (isa<CallOpInterface>(inner) && usesTensors(inner))));
      })
      .wasInterrupted();
}

static bool hasViewsOfMemory(func::FuncOp function) {
  using namespace bufferization;
  return function
      .walk([](Operation *op) {
        return WalkResult(
            failure(isa<ToTensorOp, ToBufferOp, DeallocTensorOp>(op)));
      })
      .wasInterrupted();
}

namespace {
enum class Role : uint8_t {
  /// It stays with the host.
  Foreign,
  /// Each part that needs it has a copy.
  Cheap,
  /// It is worth taking only into the one part that uses it.
  Follower,
  Member,
};

struct Place {
  llvm::SmallSetVector<Part *, 2> parts;
  bool stays = false;
};

class Finder {
public:
  Finder(func::FuncOp function, OpFilter isChosen, PartImporter &importer)
      : function(function), isChosen(isChosen), importer(importer),
        viewsMemory(hasViewsOfMemory(function)) {}

  void run(std::deque<Part> &found);

private:
  Role getRole(Operation *op) const;
  bool isTaken(Operation *op, bool explains);
  const Place &getPlace(Operation *user) const;
  Place getUsers(Operation *op) const;
  Part *findHome(Operation *op, const SetVector<Part *> &open) const;
  void sweep(Operation *parent);
  void sweep(Block &block);
  void finish(Part &part);

  func::FuncOp function;
  OpFilter isChosen;
  PartImporter &importer;
  /// Then a store could change a tensor, and so no op may pass one.
  bool viewsMemory;
  DenseMap<Operation *, bool> verdicts;
  /// No part spans one of these ops and an earlier one.
  DenseSet<Operation *> cuts;
  DenseMap<Operation *, Place> places;
  std::deque<Part> parts;
  Place host{{}, true};
};
} // namespace

Role Finder::getRole(Operation *op) const {
  if (op->use_empty())
    return Role::Foreign;
  if (isCheap(op))
    return Role::Cheap;
  // An integer may become a size, which must not depend on a part's own data.
  if (!hasTensor(op->getResultTypes()))
    return op->getNumRegions() == 0 && isMemoryEffectFree(op) &&
                   llvm::all_of(op->getResultTypes(), llvm::IsaPred<FloatType>)
               ? Role::Follower
               : Role::Foreign;
  if (staysInSilence(op))
    return Role::Foreign;
  if (isa<tensor::ExtractSliceOp, tensor::ExpandShapeOp,
          tensor::CollapseShapeOp, tensor::ReshapeOp, tensor::CastOp,
          tensor::FromElementsOp, UnrealizedConversionCastOp>(op))
    return Role::Follower;
  if (isChosen(op))
    return Role::Member;
  return isa<linalg::FillOp>(op) ||
                 isa_and_present<tensor::TensorDialect>(op->getDialect())
             ? Role::Follower
             : Role::Foreign;
}

/// Tries `op` alone.
bool Finder::isTaken(Operation *op, bool explains) {
  auto [verdict, isNew] = verdicts.try_emplace(op, true);
  if (!isNew || op->hasTrait<OpTrait::ConstantLike>())
    return verdict->second;
  Part trial;
  trial.position = op;
  op->walk([&](tosa::TosaOp inner) {
    for (Value operand : inner->getOperands())
      if (Operation *source = operand.getDefiningOp();
          source && !op->isAncestor(source) &&
          source->hasTrait<OpTrait::ConstantLike>())
        trial.ops.insert(source);
  });
  trial.ops.insert(op);
  trial.findInputs();
  llvm::append_range(trial.results, op->getResults());
  verdict->second = succeeded(importer.import(trial, explains ? op : nullptr));
  return verdict->second;
}

const Place &Finder::getPlace(Operation *user) const {
  for (; user != function; user = user->getParentOp())
    if (auto found = places.find(user); found != places.end())
      return found->second;
  return host;
}

Place Finder::getUsers(Operation *op) const {
  Place all;
  for (Operation *user : op->getUsers()) {
    const Place &place = getPlace(user);
    all.parts.insert_range(place.parts);
    all.stays |= place.stays;
  }
  return all;
}

/// The part of the first user, or else the next one if that comes before any.
Part *Finder::findHome(Operation *op, const SetVector<Part *> &open) const {
  Operation *deadline = nullptr;
  Part *first = nullptr;
  auto meet = [&](Operation *user, Part *part) {
    user = op->getBlock()->findAncestorOpInBlock(*user);
    if (user && (!deadline || user->isBeforeInBlock(deadline))) {
      deadline = user;
      first = part;
    }
  };
  for (Operation *user : op->getUsers()) {
    const Place &place = getPlace(user);
    for (Part *part : place.parts)
      meet(part->position, part);
    if (place.stays)
      meet(user, nullptr);
  }
  if (open.contains(first))
    return first;
  return !open.empty() &&
                 (!deadline || open.back()->position->isBeforeInBlock(deadline))
             ? open.back()
             : nullptr;
}

void Finder::sweep(Operation *parent) {
  for (Region &region : llvm::reverse(parent->getRegions()))
    for (Block &block : llvm::reverse(region))
      sweep(block);
}

void Finder::sweep(Block &block) {
  SetVector<Part *> open;
  for (Operation &op : llvm::reverse(block)) {
    Role role = getRole(&op);
    Place users = role == Role::Foreign ? host : getUsers(&op), place = host;
    if (role == Role::Member && isTaken(&op, /*explains=*/true)) {
      Part *home = findHome(&op, open);
      if (!home) {
        home = &parts.emplace_back();
        home->position = &op;
        open.insert(home);
      }
      place = {};
      place.parts.insert(home);
    } else if (role == Role::Cheap ? !users.parts.empty()
                                   : role == Role::Follower && !users.stays &&
                                         users.parts.size() == 1 &&
                                         open.contains(users.parts.front())) {
      if (isTaken(&op, /*explains=*/false))
        place = users;
    } else if (op.getNumResults() == 0 && usesTensors(&op) && isChosen(&op) &&
               !staysInSilence(&op)) {
      importer.blame(&op);
    }
    for (Part *part : place.parts)
      part->ops.insert(&op);
    places[&op] = place;

    if (place.parts.empty() && mayHoldParts(&op))
      sweep(&op);
    if (cuts.contains(&op) ||
        (viewsMemory && place.parts.empty() && !isMemoryEffectFree(&op)))
      open.clear();
  }
}

void Finder::finish(Part &part) {
  part.ops = {llvm::from_range, llvm::reverse(part.ops.takeVector())};
  // The host gives the extents of a tensor that the part needs for nothing
  // else.
  auto isInPart = [&](Operation *user) {
    return getPlace(user).parts.contains(&part);
  };
  DenseSet<Operation *> evicted;
  for (Operation *op : part.ops)
    if (auto dim = dyn_cast<tensor::DimOp>(op);
        dim && dim.getConstantIndex() &&
        getPlace(dim.getSource().getDefiningOp()
                     ? dim.getSource().getDefiningOp()
                     : function)
            .parts.empty() &&
        llvm::all_of(dim.getSource().getUsers(), [&](Operation *user) {
          return isa<tensor::DimOp>(user) || !isInPart(user);
        }))
      evicted.insert(op);
  part.ops.set_subtract(evicted);

  part.findInputs();
  for (Operation *op : part.ops)
    for (Value result : op->getResults())
      if (!isCheap(op) && llvm::any_of(result.getUsers(), [&](Operation *user) {
            const Place &place = getPlace(user);
            return place.stays || place.parts.size() != 1 || !isInPart(user);
          }))
        part.results.push_back(result);
}

void Finder::run(std::deque<Part> &found) {
  // Ops that Weft takes one by one may be too much together.
  for (bool isDone = false; !std::exchange(isDone, true);) {
    places.clear();
    parts.clear();
    sweep(function);
    for (Part &part : parts) {
      finish(part);
      auto own = llvm::filter_to_vector(part.ops, std::not_fn(isCheap));
      if (succeeded(importer.import(part, own.size() == 1 ? own[0] : nullptr)))
        continue;
      if (own.size() == 1 || !cuts.insert(own[own.size() / 2]).second)
        verdicts[own.back()] = false;
      isDone = false;
    }
  }
  std::move(parts.rbegin(), parts.rend(), std::back_inserter(found));
}

void weft::findTensorParts(func::FuncOp function, OpFilter isChosen,
                           PartImporter &importer, std::deque<Part> &parts) {
  Finder(function, isChosen, importer).run(parts);
}
