//===- Functions.cpp - Inlining of functions ------------------------------===//
//
// Part of Weft, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Functions.h"
#include "OpTable.h"
#include "Registry.h"
#include "Tensors.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

using namespace mlir;
using namespace mlir::weft::tensorflow;
using llvm::SaturatingAdd;
using llvm::SaturatingMultiplyAdd;

/// Calls within calls can multiply a small file beyond all bounds.
constexpr uint64_t maxNames = 1 << 22, maxBytes = uint64_t(1) << 32;
constexpr unsigned maxDepth = 100;

namespace {
/// What inlining adds.
struct Growth {
  /// Adds the nodes of a function, whose names all get `prefix` more bytes.
  void add(Growth other, uint64_t prefix) {
    names = SaturatingAdd(names, other.names);
    bytes = SaturatingMultiplyAdd(other.names, prefix,
                                  SaturatingAdd(bytes, other.bytes));
  }

  /// One for each node, and one for each input.
  uint64_t names = 0;
  uint64_t bytes = 0;
};

/// The outputs of an inlined function, and the control inputs that end it.
struct Results {
  SmallVector<std::string> values, controls;
};

class Inliner {
public:
  Inliner(GraphFile &file, MLIRContext *context);
  CallDefects run();

private:
  SmallVector<StringRef, 2> getCallees(const proto::NodeDef &node) const;
  Growth measureCall(const proto::NodeDef &node, unsigned depth);
  Growth measure(const proto::FunctionDef &function, unsigned depth);

  std::string getFreeName(const Twine &wanted);
  proto::NodeDef &addNode(const proto::NodeDef &call, StringRef part,
                          StringRef op, ArrayRef<std::string> inputs);
  std::string findOutput(const proto::NodeDef &node, StringRef output) const;
  Results copyBody(const proto::FunctionDef &function, const Twine &prefix,
                   ArrayRef<std::string> arguments, const std::string &start);
  Results copyBranches(const proto::NodeDef &call,
                       ArrayRef<const proto::FunctionDef *> branches,
                       ArrayRef<std::string> inputs, const std::string &start);
  std::string expandLoop(proto::NodeDef &call, ArrayRef<std::string> inputs,
                         ArrayRef<std::string> controls);
  std::string expand(proto::NodeDef &call);

  GraphFile &file;
  proto::GraphDef &graph;
  MLIRContext *context;
  llvm::StringMap<const proto::FunctionDef *> functions;
  DenseMap<const proto::FunctionDef *, Growth> growths;
  /// Each name in the graph, and how many others wanted it.
  llvm::StringMap<unsigned> names;
};
} // namespace

Inliner::Inliner(GraphFile &file, MLIRContext *context)
    : file(file), graph(*file.meta.mutable_graph_def()), context(context) {
  for (const proto::FunctionDef &function : graph.library().function())
    functions[function.signature().name()] = &function;
}

static bool isBranch(StringRef op) { return op == "If" || op == "StatelessIf"; }
static bool isLoop(StringRef op) {
  return op == "While" || op == "StatelessWhile";
}

/// The names of the functions that a node calls, if any.
SmallVector<StringRef, 2>
Inliner::getCallees(const proto::NodeDef &node) const {
  auto getName = [&](StringRef key) {
    const proto::AttrValue *attr = findOwnAttr(node, key);
    return attr ? StringRef(attr->func().name()) : StringRef();
  };
  if (node.op() == "PartitionedCall" || node.op() == "StatefulPartitionedCall")
    return {getName("f")};
  if (isBranch(node.op()))
    return {getName("else_branch"), getName("then_branch")};
  if (isLoop(node.op()))
    return {getName("cond"), getName("body")};
  if (functions.contains(node.op()) && !findRegisteredOp(node.op()))
    return {node.op()};
  return {};
}

//===----------------------------------------------------------------------===//
// Limits
//===----------------------------------------------------------------------===//

Growth Inliner::measureCall(const proto::NodeDef &node, unsigned depth) {
  Growth growth;
  for (StringRef callee : getCallees(node))
    if (const proto::FunctionDef *function = functions.lookup(callee))
      growth.add(measure(*function, depth + 1), node.name().size() + 1);
  return growth;
}

Growth Inliner::measure(const proto::FunctionDef &function, unsigned depth) {
  // A recursive call finds this value.
  auto [known, isNew] =
      growths.try_emplace(&function, Growth{UINT64_MAX, UINT64_MAX});
  if (!isNew || depth > maxDepth)
    return known->second;
  const proto::OpDef &signature = function.signature();
  Growth growth = {1 + uint64_t(signature.input_arg_size()) +
                       uint64_t(signature.output_arg_size()),
                   function.ByteSizeLong()};
  for (const proto::NodeDef &node : function.node_def()) {
    growth.add({1 + uint64_t(node.input_size()), 0}, 0);
    growth.add(measureCall(node, depth), 0);
  }
  return growths[&function] = growth;
}

//===----------------------------------------------------------------------===//
// Copying
//===----------------------------------------------------------------------===//

std::string Inliner::getFreeName(const Twine &wanted) {
  std::string name = wanted.str();
  while (!names.try_emplace(name).second)
    name = (wanted + "_" + Twine(++names[wanted.str()])).str();
  return name;
}

static proto::AttrValue &addTypeAttr(proto::NodeDef &node) {
  proto::NodeDef::Attr &attr = *node.add_attr();
  attr.set_key("T");
  return *attr.mutable_value();
}

/// Makes `node` pass on its first inputs, which have `types`.
static void makeIdentity(proto::NodeDef &node,
                         ArrayRef<proto::DataType> types) {
  node.set_op(types.empty() ? "NoOp" : "IdentityN");
  node.clear_attr();
  if (!types.empty())
    addTypeAttr(node).mutable_list()->mutable_type()->Add(types.begin(),
                                                          types.end());
}

static void addInputs(proto::NodeDef &node, ArrayRef<std::string> inputs) {
  node.mutable_input()->Add(inputs.begin(), inputs.end());
}

proto::NodeDef &Inliner::addNode(const proto::NodeDef &call, StringRef part,
                                 StringRef op, ArrayRef<std::string> inputs) {
  proto::NodeDef &node = *graph.add_node();
  node.set_name(getFreeName(call.name() + "/" + part));
  node.set_op(op.str());
  addInputs(node, inputs);
  if (LocationAttr position = file.positions.lookup(&call))
    file.positions[&node] = position;
  return node;
}

/// In a function, an output is "NAME:INDEX". Returns it as a graph spells it.
std::string Inliner::findOutput(const proto::NodeDef &node,
                                StringRef output) const {
  auto [name, number] = output.split(':');
  unsigned index = 0;
  if (!number.empty() && number.getAsInteger(10, index))
    return output.str();
  const proto::OpDef *declared = findRegisteredOp(node.op());
  if (const proto::FunctionDef *callee = functions.lookup(node.op());
      callee && !declared)
    declared = &callee->signature();
  if (!declared)
    return std::to_string(index);
  for (auto [position, argument] : llvm::enumerate(declared->output_arg()))
    if (argument.name() == name)
      return std::to_string(position + index);
  return output.str();
}

/// A function runs such a node even if no result depends on it.
static bool hasEffect(const proto::NodeDef &node) {
  const OpDefinition *definition = OpTable::get().lookup(node.op());
  return definition &&
         llvm::is_contained({Role::Assign, Role::AssignAdd, Role::AssignSub,
                             Role::Update, Role::Assert},
                            definition->role);
}

/// The copies come after the node `start`. An input that the function does not
/// define is left dangling, for the graph's own check to find.
Results Inliner::copyBody(const proto::FunctionDef &function,
                          const Twine &prefix, ArrayRef<std::string> arguments,
                          const std::string &start) {
  llvm::StringMap<StringRef> parameters;
  for (auto [parameter, argument] :
       llvm::zip_equal(function.signature().input_arg(), arguments))
    parameters[parameter.name()] = argument;
  llvm::StringMap<std::pair<const proto::NodeDef *, std::string>> copies;
  for (const proto::NodeDef &node : function.node_def())
    copies[node.name()] = {&node, getFreeName(prefix + "/" + node.name())};

  bool followsCopy = false;
  auto translate = [&](StringRef input) -> std::string {
    std::string mark = input.consume_front("^") ? "^" : "";
    auto [name, output] = input.split(':');
    if (parameters.contains(name) && output.empty())
      return mark.empty() ? parameters.at(name).str() : mark + start;
    auto copy = copies.find(name);
    if (copy == copies.end() || (mark.empty() && output.empty()))
      return mark + getFreeName(prefix + "/" + input);
    followsCopy = true;
    auto &[source, own] = copy->second;
    return mark.empty() ? own + ":" + findOutput(*source, output) : mark + own;
  };

  Results results;
  results.controls.push_back("^" + start);
  for (const proto::NodeDef &source : function.node_def()) {
    proto::NodeDef &copy = *graph.add_node() = source;
    copy.set_name(copies.at(source.name()).second);
    if (LocationAttr position = file.positions.lookup(&source))
      file.positions[&copy] = position;
    followsCopy = false;
    for (std::string &input : *copy.mutable_input())
      input = translate(input);
    if (!followsCopy)
      copy.add_input("^" + start);
    // Old functions list no controls.
    if (hasEffect(source) ||
        (function.control_ret().empty() && !getCallees(source).empty()))
      results.controls.push_back("^" + copy.name());
  }

  llvm::StringMap<StringRef> returned;
  for (const proto::FunctionDef::Result &result : function.ret())
    returned[result.key()] = result.value();
  for (const proto::OpDef::Arg &output : function.signature().output_arg())
    results.values.push_back(translate(returned.lookup(output.name())));
  for (const proto::FunctionDef::Result &control : function.control_ret())
    results.controls.push_back(translate("^" + control.value()));
  return results;
}

static SmallVector<proto::DataType>
getResultTypes(const proto::FunctionDef &function) {
  return llvm::map_to_vector(function.signature().output_arg(),
                             std::mem_fn(&proto::OpDef::Arg::type));
}

/// The first of `inputs` is the predicate, and the first branch is for false.
Results Inliner::copyBranches(const proto::NodeDef &call,
                              ArrayRef<const proto::FunctionDef *> branches,
                              ArrayRef<std::string> inputs,
                              const std::string &start) {
  proto::NodeDef &fork =
      addNode(call, "switch", "Switch", {inputs[0], inputs[0], "^" + start});
  addTypeAttr(fork).set_type(proto::DT_BOOL);

  // A branch gives its predicate too, so that it ends even without results.
  SmallVector<proto::DataType> types = getResultTypes(*branches.front());
  types.push_back(proto::DT_BOOL);
  SmallVector<std::string, 2> ends;
  for (auto [side, branch] : llvm::enumerate(branches)) {
    std::string part = side ? "then" : "else";
    proto::NodeDef &pivot =
        addNode(call, part, "", fork.name() + ":" + std::to_string(side));
    makeIdentity(pivot, proto::DT_BOOL);
    Results own =
        copyBody(*branch, pivot.name(), inputs.drop_front(), pivot.name());
    own.values.push_back(pivot.name());
    proto::NodeDef &end = addNode(call, part + "/return", "", own.values);
    addInputs(end, own.controls);
    makeIdentity(end, types);
    ends.push_back(end.name());
  }

  Results results;
  for (auto [position, type] : llvm::enumerate(types)) {
    std::string output = ":" + std::to_string(position);
    proto::NodeDef &merge =
        addNode(call, "merge", "Merge", {ends[0] + output, ends[1] + output});
    addTypeAttr(merge).set_type(type);
    results.values.push_back(merge.name());
  }
  results.controls.push_back("^" + results.values.pop_back_val());
  return results;
}

/// Like `expand`. The functions exist, and take `inputs`.
std::string Inliner::expandLoop(proto::NodeDef &call,
                                ArrayRef<std::string> inputs,
                                ArrayRef<std::string> controls) {
  const proto::FunctionDef &test = *functions.at(getCallees(call)[0]),
                           &body = *functions.at(getCallees(call)[1]);
  SmallVector<proto::DataType> types = getResultTypes(body);
  if (inputs.empty() || types.size() != inputs.size())
    return "its body must give one result for each input";
  if (getResultTypes(test) != ArrayRef(proto::DT_BOOL))
    return "its condition must give one bool";

  // Adds one node for each variable, and returns their names.
  SmallVector<proto::NodeDef *> added;
  auto addAll = [&](StringRef op, ArrayRef<std::string> firsts,
                    ArrayRef<std::string> others) {
    SmallVector<std::string> names;
    added.clear();
    for (auto [first, type] : llvm::zip_equal(firsts, types)) {
      proto::NodeDef &node =
          *added.emplace_back(&addNode(call, op.lower(), op, first));
      addInputs(node, others);
      addTypeAttr(node).set_type(type);
      names.push_back(node.name());
    }
    return names;
  };
  auto addPivot = [&](StringRef part, const std::string &value) {
    return addNode(call, part, "NoOp", "^" + value).name();
  };
  proto::NodeDef &start = addNode(call, "start", "", inputs);
  addInputs(start, controls);
  makeIdentity(start, types);
  SmallVector<std::string> values = addAll("Enter", inputs, "^" + start.name());
  for (proto::NodeDef *enter : added) {
    proto::NodeDef::Attr &frame = *enter->add_attr();
    frame.set_key("frame_name");
    frame.mutable_value()->set_s(start.name());
  }
  values = addAll("Merge", values, {});
  SmallVector<proto::NodeDef *> merges = added;

  std::string pivot = addPivot("cond", values.front());
  Results goesOn = copyBody(test, pivot, values, pivot);
  proto::NodeDef &fork = addNode(call, "LoopCond", "LoopCond", goesOn.values);
  addInputs(fork, goesOn.controls);
  values = addAll("Switch", values, fork.name());
  SmallVector<std::string> exits = addAll("Exit", values, {});

  pivot = addPivot("body", values.front());
  for (std::string &value : values)
    value += ":1";
  Results nexts = copyBody(body, pivot, values, pivot);
  for (auto [merge, next] : llvm::zip_equal(
           merges, addAll("NextIteration", nexts.values, nexts.controls)))
    merge->add_input(next);
  call.clear_input();
  addInputs(call, exits);
  makeIdentity(call, types);
  return "";
}

/// Returns any defect, and then leaves the call as it is.
std::string Inliner::expand(proto::NodeDef &call) {
  SmallVector<std::string> inputs, controls;
  for (const std::string &input : call.input())
    (StringRef(input).starts_with("^") ? controls : inputs).push_back(input);
  size_t numPredicates = isBranch(call.op());

  SmallVector<const proto::FunctionDef *, 2> callees;
  for (StringRef name : getCallees(call)) {
    const proto::FunctionDef *callee = functions.lookup(name);
    if (!callee)
      return "the file has no function '" + name.str() + "'";
    callees.push_back(callee);
    if (callee->signature().input_arg_size() + numPredicates != inputs.size())
      return "its inputs do not fit the function '" + name.str() + "'";
    if (numPredicates &&
        getResultTypes(*callee) != getResultTypes(*callees.front()))
      return "its branches give different types";
  }
  if (isLoop(call.op()))
    return expandLoop(call, inputs, controls);

  // A function starts once it has its tensors.
  ArrayRef<std::string> arguments = ArrayRef(inputs).drop_front(numPredicates);
  SmallVector<std::string> tensors;
  SmallVector<proto::DataType> types;
  for (auto [argument, parameter] :
       llvm::zip_equal(arguments, callees.front()->signature().input_arg())) {
    if (!convertType(parameter.type(), context))
      continue;
    tensors.push_back(argument);
    types.push_back(parameter.type());
  }
  proto::NodeDef &start = addNode(call, "start", "", tensors);
  addInputs(start, controls);
  makeIdentity(start, types);

  Results results =
      numPredicates
          ? copyBranches(call, callees, inputs, start.name())
          : copyBody(*callees.front(), call.name(), arguments, start.name());
  call.clear_input();
  addInputs(call, results.values);
  addInputs(call, results.controls);
  makeIdentity(call, getResultTypes(*callees.front()));
  return "";
}

CallDefects Inliner::run() {
  for (const proto::NodeDef &node : graph.node())
    names.try_emplace(node.name());

  CallDefects defects;
  Growth total;
  // The copies join the list, and their calls have been measured already.
  for (int i = 0, numOwn = graph.node_size(); i < graph.node_size(); ++i) {
    proto::NodeDef &node = *graph.mutable_node(i);
    if (getCallees(node).empty())
      continue;
    Growth next = total;
    if (i < numOwn)
      next.add(measureCall(node, 0), 0);
    if (next.names > maxNames || next.bytes > maxBytes) {
      defects[&node] = ("its calls are recursive, more than " +
                        Twine(maxDepth) + " deep, or too large to inline")
                           .str();
      continue;
    }
    total = next;
    if (std::string defect = expand(node); !defect.empty())
      defects[&node] = defect;
  }
  return defects;
}

CallDefects weft::tensorflow::inlineFunctions(GraphFile &file,
                                              MLIRContext *context) {
  return Inliner(file, context).run();
}
