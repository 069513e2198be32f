//===- OpTable.cpp - The TensorFlow ops that can be imported --------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "OpTable.h"
#include "Registry.h"

using namespace mlir;
using namespace mlir::weft::tensorflow;

static void addPlumbing(OpTable &table) {
  table.add("Const", 0, Role::Constant);
  table.add("Placeholder", 0, Role::Placeholder);
  table.add("PlaceholderV2", 0, Role::Placeholder);
  table.add("PlaceholderWithDefault", 1, Role::PlaceholderWithDefault);
  table.add("NoOp", 0, Role::NoOp);
  table.add("IdentityN", Arity::atLeast(1), Role::Identity);
  for (StringRef name :
       {"Identity", "RefIdentity", "StopGradient", "PreventGradient"})
    table.add(name, 1, Role::Identity);
  table.add("Snapshot", 1, Role::Read);
  for (std::string prefix : {"", "Ref"}) {
    table.add(prefix + "Switch", 2, Role::Switch);
    table.add(prefix + "Merge", Arity::atLeast(1), Role::Merge);
    table.add(prefix + "Enter", 1, Role::Enter);
    table.add(prefix + "NextIteration", 1, Role::NextIteration);
    table.add(prefix + "Exit", 1, Role::Exit);
  }
  table.add("LoopCond", 1, Role::LoopCond);
  table.add("TensorArrayCloseV3", 1, Role::NoOp);
  table.add("Assert", 1, Role::Assert);
}

static void addVariableOps(OpTable &table) {
  for (StringRef name : {"Variable", "VariableV2"})
    table.add(name, 0, Role::RefVariable);
  table.add("IsVariableInitialized", 1, Role::IsInitialized);
  table.add("Assign", 2, Role::Assign);
  table.add("AssignAdd", 2, Role::AssignAdd);
  table.add("AssignSub", 2, Role::AssignSub);

  table.add("VarHandleOp", 0, Role::Handle);
  table.add("VarIsInitializedOp", 1, Role::IsInitialized);
  table.add("ReadVariableOp", 1, Role::Read);
  table.add("AssignVariableOp", 2, Role::Assign);
  table.add("AssignAddVariableOp", 2, Role::AssignAdd);
  table.add("AssignSubVariableOp", 2, Role::AssignSub);

  // Any op reads a variable that it is given.
  table.add("VariableShape", 1, table.lookup("Shape")->import);
  table.add("ResourceGather", 2, table.lookup("Gather")->import);
}

const OpTable &OpTable::get() {
  static const OpTable table = [] {
    OpTable all;
    addStatelessOps(all);
    addPlumbing(all);
    addVariableOps(all);
    addOptimizerOps(all);
    return all;
  }();
  return table;
}

const OpDefinition *OpTable::lookup(StringRef name) const {
  auto found = definitions.find(name);
  return found == definitions.end() ? nullptr : &found->second;
}

OpDefinition &OpTable::add(StringRef name, Arity arity,
                           OpDefinition::Import import) {
  assert(!lookup(name) && "the op is defined twice");
  OpDefinition definition = {arity, std::move(import), findRegisteredOp(name)};
  assert(definition.registered && "run utils/tensorflow-registry.py on the op");
  return definitions.try_emplace(name, std::move(definition)).first->second;
}

OpDefinition &OpTable::add(StringRef name, Arity arity, Role role) {
  OpDefinition &definition = add(name, arity, nullptr);
  definition.role = role;
  return definition;
}
